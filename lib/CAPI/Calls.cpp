//===- Calls.cpp - Compiling and simulating from C ------------------------===//

#include "Result.h"
#include "gcn/Sim/Simulator.h"

using namespace llvm;
using namespace gcn;

static GcnResult *refuse(const Twine &cause) {
  return new GcnResult(GcnStatusError, cause);
}

static bool isSet(const int *flag) {
  return __atomic_load_n(flag, __ATOMIC_RELAXED);
}

const char *gcnGetVersion() { return GCN_VERSION; }

GcnResult *gcnCompile(const char *name, const void *input, size_t size,
                      const GcnOption *options, size_t numOptions) {
  return gcnCompileCancellable(name, input, size, options, numOptions, nullptr);
}

GcnResult *gcnCompileCancellable(const char *name, const void *input,
                                 size_t size, const GcnOption *options,
                                 size_t numOptions, const int *cancelled) {
  if ((size && !input) || (numOptions && !options))
    return refuse("an array that is not empty is null");
  CompileOptions settings;
  if (cancelled)
    settings.isCancelled = [cancelled] { return isSet(cancelled); };
  for (const GcnOption &option : ArrayRef(options, numOptions)) {
    if (!option.name || !option.value)
      return refuse("the name or the value of an option is null");
    if (Error error = settings.set(option.name, option.value))
      return refuse(toString(std::move(error)));
  }
  if (Error error = settings.check())
    return refuse(toString(std::move(error)));
  // The readers of binary formats need their input aligned.
  std::string copy(StringRef(static_cast<const char *>(input), size));
  return new GcnResult(compile({copy, name ? name : "<input>"}, settings));
}

static std::optional<sim::Argument> convert(const GcnArgument &argument) {
  if (argument.kind == GcnArgumentNull)
    return sim::Argument::null();
  if (argument.size && !argument.data)
    return std::nullopt;
  MutableArrayRef bytes(static_cast<uint8_t *>(argument.data), argument.size);
  if (argument.kind == GcnArgumentBuffer)
    return sim::Argument::buffer(bytes);
  if (argument.kind == GcnArgumentValue)
    return sim::Argument::bytes(bytes);
  return std::nullopt;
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
       ArrayRef(launch->arguments, launch->numArguments)) {
    std::optional<sim::Argument> converted = convert(argument);
    if (!converted)
      return refuse("argument " + Twine(own.arguments.size()) +
                    " has no data, or an unknown kind");
    own.arguments.push_back(std::move(*converted));
  }
  sim::Options options;
  options.modelCycles = stats;
  if (cancelled)
    options.onProgress = [cancelled](const sim::Progress &) {
      return !isSet(cancelled);
    };
  if (launch->maxSteps)
    options.maxSteps = launch->maxSteps;
  Expected<sim::Outcome> outcome =
      sim::simulate({static_cast<const uint8_t *>(object), size}, own, options);
  if (!outcome)
    return refuse(toString(outcome.takeError()));
  if (outcome->fault)
    return reportFault(*outcome->fault);
  if (stats)
    *stats = {outcome->stats.instructions, outcome->stats.cycles};
  return new GcnResult(CompileResult{/*succeeded=*/true});
}
