//===- Barriers.cpp - Barrier instructions, and the end of a wave ---------===//

#include "Builder.h"
#include "Races/Ordering.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;

static void completeIfDue(Workgroup &group, unsigned number) {
  Barrier &barrier = group.barriers[number];
  if (!barrier.signals || barrier.signals < barrier.members)
    return;
  barrier.signals = 0;
  SmallVector<const Wave *, 32> released;
  for (Wave *wave : group.waves) {
    if (number && wave->barriers.joined != number)
      continue;
    wave->barriers.completions[number != 0] = true;
    released.push_back(wave);
  }
  group.ordering->completeBarrier(released, number);
}

static void signalBarrier(Wave &wave, unsigned number) {
  Barrier &barrier = wave.group.barriers[number];
  ++barrier.signals;
  wave.group.ordering->signalBarrier(wave, number);
  completeIfDue(wave.group, number);
}

static void leaveBarrier(Wave &wave, unsigned number) {
  Barrier &barrier = wave.group.barriers[number];
  barrier.members -= barrier.members != 0;
  completeIfDue(wave.group, number);
}

namespace {
/// A barrier, and the number of members that M0 gives it, if any.
struct Choice {
  unsigned number, members;
};

class BarrierOperand {
public:
  explicit BarrierOperand(Builder &builder) {
    bool isInM0 = builder.name.ends_with("_M0");
    operand = isInM0 ? builder.reads(Operand::scalar(slot::m0))
              : builder.getNumOperands()
                  ? builder.get(builder.getNumOperands() - 1, Field::Src0)
                  : Operand::constant(workgroup);
    auto number = int16_t(operand.value);
    if (!isInM0 && number != workgroup && number < 0)
      builder.lacks("the trap and cluster barriers");
    else if (number != workgroup && !builder.chip.hasGfx1250Insts)
      builder.lacks("named barriers on " + builder.chip.name);
  }

  /// Nothing for number 0, which stands for no barrier.
  std::optional<Choice> read(Wave &wave) const {
    uint64_t bits = wave.readDefined(operand, "a barrier");
    if (!operand.isRegister() && int16_t(bits) == workgroup)
      return Choice{0, 0};
    Choice choice = {unsigned(bits & 31),
                     operand.isRegister() ? unsigned(bits >> 16 & 127) : 0};
    if (choice.number >= wave.group.barriers.size())
      wave.fail(FaultKind::IllegalInstruction,
                "there is no barrier " + Twine(choice.number));
    if (!choice.number || wave.hasFailed())
      return std::nullopt;
    return choice;
  }

private:
  static constexpr int workgroup = -1;
  Operand operand;
};
} // namespace

/// s_barrier both signals and waits.
static void buildSignalOrWait(Builder &builder) {
  StringRef name = builder.name;
  bool signals = name != "S_BARRIER_WAIT", waits = !name.contains("SIGNAL");
  builder.instruction.timing.sync =
      (signals ? Timing::Signals : 0) | (waits ? Timing::Awaits : 0);
  Operand isFirst;
  if (name.contains("ISFIRST"))
    isFirst = builder.writes(Operand::scalar(slot::scc));
  builder.instruction.execute = [=, operand =
                                        BarrierOperand(builder)](Wave &wave) {
    std::optional<Choice> choice = operand.read(wave);
    wave.writeScalar(isFirst,
                     {choice && !wave.group.barriers[choice->number].signals});
    // The hardware ignores barriers in a workgroup of one wave.
    if (!choice || wave.group.waves.size() == 1)
      return;
    // The cycle model follows only the workgroup's barrier.
    wave.step.synchronizes = !choice->number;
    if (choice->members)
      wave.group.barriers[choice->number].members = choice->members;
    if (signals)
      signalBarrier(wave, choice->number);
    if (waits) {
      wave.barriers.waitsForNamed = choice->number != 0;
      wave.state = Wave::State::AtBarrier;
    }
  };
}

bool gcn::sim::buildBarrier(Builder &builder) {
  StringRef name = builder.name;
  std::function<void(Wave &)> &execute = builder.instruction.execute;
  if (name == "S_ENDPGM") {
    execute = [](Wave &wave) {
      wave.state = Wave::State::Ended;
      // The hardware waits for all counters first, so what the wave has done
      // precedes the barriers that its end completes.
      for (unsigned i = 0; i < numCounters; ++i)
        wave.counters.wait(Counter(i), 0);
      wave.group.ordering->noteWait(wave);
      wave.group.ordering->signalBarrier(wave, 0);
      leaveBarrier(wave, 0);
    };
  } else if (name == "S_BARRIER" || name == "S_BARRIER_WAIT" ||
             name.starts_with("S_BARRIER_SIGNAL")) {
    buildSignalOrWait(builder);
  } else if (name == "S_BARRIER_INIT_M0") {
    execute = [operand = BarrierOperand(builder)](Wave &wave) {
      if (std::optional<Choice> choice = operand.read(wave))
        wave.group.barriers[choice->number] = {choice->members};
    };
  } else if (name.starts_with("S_BARRIER_JOIN")) {
    execute = [operand = BarrierOperand(builder)](Wave &wave) {
      wave.barriers.joined = operand.read(wave).value_or(Choice()).number;
      wave.barriers.completions[1] = false;
    };
  } else if (name == "S_BARRIER_LEAVE") {
    Operand scc = builder.writes(Operand::scalar(slot::scc));
    execute = [=](Wave &wave) {
      unsigned number = std::exchange(wave.barriers.joined, 0);
      if (number)
        leaveBarrier(wave, number);
      wave.writeScalar(scc, {number && !wave.group.barriers[number].members});
    };
  } else {
    return false;
  }
  return true;
}
