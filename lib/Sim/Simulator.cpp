//===- Simulator.cpp - Run a code object without a GPU --------------------===//

#include "gcn/Sim/Simulator.h"

#include "Scheduler.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace llvm;
using namespace gcn::sim;

Error Options::set(StringRef name, StringRef value) {
  bool isSwitch = value == "true" || value == "false", isTaken = false;
  if (name == "max-steps")
    isTaken = to_integer(value, maxSteps, 10);
  else if (name == "stack-bytes")
    isTaken = to_integer(value, dynamicStackBytes, 10);
  else if (name == "j")
    isTaken = to_integer(value, threads, 10);
  else if (name != "ignore-races" && name != "ignore-hazards")
    return createStringError("unknown option '" + name +
                             "'; there are max-steps, stack-bytes, j, "
                             "ignore-races and ignore-hazards");
  else if ((isTaken = isSwitch))
    (name == "ignore-races" ? findRaces : findHazards) = value == "false";
  return isTaken ? Error::success()
                 : createStringError("'" + value + "' is no value for " + name);
}

StringRef gcn::sim::getSpelling(FaultKind kind) {
  static constexpr StringLiteral spellings[] = {"missing-wait",
                                                "bad-access",
                                                "unallocated-register",
                                                "never-written",
                                                "early-clobber",
                                                "dropped-vgpr-msb",
                                                "deadlock",
                                                "step-limit",
                                                "trap",
                                                "illegal-instruction",
                                                "race",
                                                "hazard",
                                                "unsupported"};
  return spellings[unsigned(kind)];
}

void Fault::print(raw_ostream &os) const {
  os << getSpelling(kind) << ": " << message << "\n  at "
     << format_hex(address, 0) << (instruction.empty() ? "" : ": ")
     << instruction << "\n  in wave " << wave << " (workgroup " << workgroup[0]
     << ", " << workgroup[1] << ", " << workgroup[2] << "), ";
  if (lane)
    os << "lane " << *lane << '\n';
  else
    os << "all lanes\n";
  if (!sourceLocation.empty())
    os << "  from " << sourceLocation << '\n';
  if (!earlier)
    return;
  os << "  after " << format_hex(earlier->address, 0) << ": "
     << earlier->instruction << "\n  in wave " << earlier->wave << '\n';
  if (!earlier->sourceLocation.empty())
    os << "  from " << earlier->sourceLocation << '\n';
}

/// Copies the object's variables out of its image, or back.
static void moveVariables(Kernel &kernel, std::vector<uint8_t> &variables,
                          bool isSaving) {
  ArrayRef<uint8_t> saved = variables;
  if (isSaving)
    variables.clear();
  for (const Segment &segment : kernel.segments) {
    if (!segment.writable)
      continue;
    MutableArrayRef<uint8_t> bytes =
        kernel.image.slice(segment.begin, segment.end - segment.begin);
    if (isSaving) {
      append_range(variables, bytes);
    } else if (saved.size() >= bytes.size()) {
      copy(saved.take_front(bytes.size()), bytes.begin());
      saved = saved.drop_front(bytes.size());
    }
  }
}

Expected<Outcome> gcn::sim::simulate(ArrayRef<uint8_t> object,
                                     const Launch &launch,
                                     const Options &options) {
  Expected<Kernel> kernel = loadKernel(object, launch.kernel);
  if (!kernel)
    return kernel.takeError();
  GlobalMemory memory(*kernel);
  Dispatch dispatch(*kernel, launch);
  if (Error error = dispatch.prepare(options, memory))
    return error;

  if (launch.variables)
    moveVariables(*kernel, *launch.variables, /*isSaving=*/false);
  std::unique_ptr<Runner> runner = runWorkgroups(dispatch, options, memory);
  if (launch.variables)
    moveVariables(*kernel, *launch.variables, /*isSaving=*/true);
  if (!runner)
    return createStringError(std::errc::operation_canceled,
                             "the run was cancelled");

  Outcome &outcome = runner->outcome;
  runner->clock.finish(outcome);
  if (outcome.fault)
    outcome.fault->sourceLocation =
        findSourceLocations(object, outcome.fault->address)[0];
  for (Fault &fault : outcome.racesAndHazards) {
    fault.instruction = runner->disassemble(fault.address);
    fault.sourceLocation = findSourceLocations(object, fault.address)[0];
    if (std::optional<Fault::Earlier> &earlier = fault.earlier) {
      earlier->instruction = runner->disassemble(earlier->address);
      earlier->sourceLocation =
          findSourceLocations(object, earlier->address)[0];
    }
  }
  if (options.recordsTimeline)
    for (auto [entry, location] :
         zip_equal(outcome.profile,
                   findSourceLocations(
                       object, to_vector(make_first_range(outcome.profile))))) {
      entry.second.text = runner->disassemble(entry.first);
      entry.second.sourceLocation = location;
    }
  outcome.isComplete = !outcome.fault;
  if (outcome.isComplete && !outcome.racesAndHazards.empty())
    outcome.fault = outcome.racesAndHazards.front();
  return std::move(outcome);
}
