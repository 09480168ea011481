//===- Calls.cpp - Compiling and simulating from C ------------------------===//

#include "Result.h"
#include "gcn/Sim/Simulator.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace gcn;

static GcnResult *refuse(const Twine &cause) {
  return new GcnResult(GcnStatusError, cause);
}

static bool isSet(const int *flag) {
  return __atomic_load_n(flag, __ATOMIC_RELAXED);
}

template <typename Settings>
static Error apply(const GcnOption *options, size_t count, Settings &settings) {
  if (count && !options)
    return createStringError("an array that is not empty is null");
  for (const GcnOption &option : ArrayRef(options, count)) {
    if (!option.name || !option.value)
      return createStringError("the name or the value of an option is null");
    if (Error error = settings.set(option.name, option.value))
      return error;
  }
  return Error::success();
}

const char *gcnGetVersion() { return GCN_VERSION; }

GcnResult *gcnCompile(const char *name, const void *input, size_t size,
                      const GcnOption *options, size_t numOptions) {
  return gcnCompileCancellable(name, input, size, options, numOptions, nullptr);
}

GcnResult *gcnCompileCancellable(const char *name, const void *input,
                                 size_t size, const GcnOption *options,
                                 size_t numOptions, const int *cancelled) {
  if (size && !input)
    return refuse("an array that is not empty is null");
  CompileOptions settings;
  if (cancelled)
    settings.isCancelled = [cancelled] { return isSet(cancelled); };
  if (Error error = apply(options, numOptions, settings))
    return refuse(toString(std::move(error)));
  if (Error error = settings.check())
    return refuse(toString(std::move(error)));
  // The readers of binary formats need their input aligned.
  std::string copy(StringRef(static_cast<const char *>(input), size));
  return new GcnResult(compile({copy, name ? name : "<input>"}, settings));
}

/// False if it has no data, or an unknown kind.
static bool add(const GcnArgument &argument, sim::Launch &launch) {
  auto address = reinterpret_cast<uintptr_t>(argument.data);
  if (argument.kind == GcnArgumentNull || argument.kind == GcnArgumentPointer) {
    launch.arguments.push_back(
        sim::Argument::pointer(argument.kind == GcnArgumentNull ? 0 : address));
    return true;
  }
  if (argument.size && !argument.data)
    return false;
  MutableArrayRef bytes(static_cast<uint8_t *>(argument.data), argument.size);
  if (argument.kind == GcnArgumentBuffer)
    launch.arguments.push_back(sim::Argument::buffer(bytes));
  else if (argument.kind == GcnArgumentValue)
    launch.arguments.push_back(sim::Argument::bytes(bytes));
  else if (argument.kind == GcnArgumentHostMemory)
    launch.hostMemory.push_back({bytes, "host memory"});
  else
    return false;
  return true;
}

/// Calls host memory after the first argument that points into it.
static void nameHostMemory(sim::Launch &launch) {
  for (sim::Memory &memory : launch.hostMemory) {
    auto first = find_if(launch.arguments, [&](const sim::Argument &one) {
      return one.kind == sim::Argument::Kind::Pointer &&
             support::endian::read64le(one.contents.data()) -
                     reinterpret_cast<uintptr_t>(memory.bytes.data()) <
                 memory.bytes.size();
    });
    if (first != launch.arguments.end())
      memory.name =
          "the memory of argument " + utostr(first - launch.arguments.begin());
  }
}

static GcnResult *reportFault(const sim::Fault &fault) {
  std::string text;
  raw_string_ostream out(text);
  fault.print(out);
  // Code that the simulator cannot run has not been shown to be wrong.
  return new GcnResult(fault.kind == sim::FaultKind::Unsupported
                           ? GcnStatusError
                           : GcnStatusFault,
                       StringRef(text).rtrim());
}

GcnResult *gcnSimulate(const void *object, size_t size, const GcnLaunch *launch,
                       GcnRunStats *stats) {
  return gcnSimulateCancellable(object, size, launch, stats, nullptr);
}

GcnResult *gcnSimulateCancellable(const void *object, size_t size,
                                  const GcnLaunch *launch, GcnRunStats *stats,
                                  const int *cancelled) {
  return gcnSimulateWithOptions(object, size, launch, nullptr, 0, stats,
                                cancelled);
}

GcnResult *gcnSimulateWithOptions(const void *object, size_t size,
                                  const GcnLaunch *launch,
                                  const GcnOption *settings, size_t numSettings,
                                  GcnRunStats *stats, const int *cancelled) {
  if (!object || !launch || !launch->kernel ||
      (launch->numArguments && !launch->arguments))
    return refuse(
        "the object, the launch, its kernel or its arguments is null");
  sim::Launch own;
  own.kernel = launch->kernel;
  copy(launch->grid, own.grid.begin());
  copy(launch->block, own.block.begin());
  own.dynamicLds = launch->dynamicLDS;
  for (const GcnArgument &argument :
       ArrayRef(launch->arguments, launch->numArguments))
    if (!add(argument, own))
      return refuse("argument " + Twine(&argument - launch->arguments) +
                    " has no data, or an unknown kind");
  nameHostMemory(own);
  sim::Options options;
  options.modelCycles = stats;
  if (cancelled)
    options.onProgress = [cancelled](const sim::Progress &) {
      return !isSet(cancelled);
    };
  if (launch->maxSteps)
    options.maxSteps = launch->maxSteps;
  if (Error error = apply(settings, numSettings, options))
    return refuse(toString(std::move(error)));
  Expected<sim::Outcome> outcome =
      sim::simulate({static_cast<const uint8_t *>(object), size}, own, options);
  if (!outcome)
    return refuse(toString(outcome.takeError()));
  GcnResult *result = outcome->fault
                          ? reportFault(*outcome->fault)
                          : new GcnResult(CompileResult{/*succeeded=*/true});
  if (stats && !outcome->fault)
    *stats = {outcome->stats.instructions, outcome->stats.cycles};
  result->printed = std::move(outcome->printed);
  return result;
}
