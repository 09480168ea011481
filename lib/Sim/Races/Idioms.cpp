//===- Idioms.cpp - Loads that race on purpose ----------------------------===//

#include "Idioms.h"

#include "../Builder.h"
#include "../Decoder.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;

/// Enough for an unoptimised loop with a floating-point division in it.
static constexpr unsigned maxSteps = 512;

namespace {
/// The registers whose values depend on something.
class Dependents {
public:
  bool contains(RegisterRange range) const {
    return any_of(seq<unsigned>(range.firstSlot, range.endSlot()),
                  [&](unsigned slot) { return slots.contains(slot); });
  }
  void set(RegisterRange range, bool depends) {
    for (unsigned slot = range.firstSlot; slot < range.endSlot(); ++slot)
      if (depends)
        slots.insert(slot);
      else
        slots.erase(slot);
  }
  /// EXEC chooses a vector instruction's lanes, and not their values.
  bool reach(const sim::Instruction &instruction) const;
  /// What is loaded from memory depends on it if `loadsDepend` says so.
  void step(const sim::Instruction &instruction, bool loadsDepend) {
    bool depends = reach(instruction);
    for (RegisterRange range : instruction.writes)
      set(range, depends);
    set(instruction.loads, loadsDepend);
  }

private:
  SmallDenseSet<unsigned, 8> slots;
};

/// The end of a shortest path from the load.
struct PathStep {
  uint64_t address;
  const sim::Instruction *instruction;
  unsigned previous;
  /// On the loaded value, after the instruction.
  Dependents dependents;
};
} // namespace

static StringRef getName(const sim::Instruction &instruction) {
  return getBaseName(
      getOpcodeName(getUnencodedOpcode(instruction.encoded.getOpcode())));
}

bool Dependents::reach(const sim::Instruction &instruction) const {
  bool isScalar = getName(instruction).starts_with("S_");
  return any_of(instruction.reads, [&](RegisterRange range) {
    return (isScalar || range.firstSlot != slot::exec) && contains(range);
  });
}

/// Neither idiom spans a barrier or a call.
static SmallVector<uint64_t, 2> getSuccessors(const PathStep &step) {
  const MCInst &encoded = step.instruction->encoded;
  StringRef name = getName(*step.instruction);
  if (!encoded.getOpcode() || name.starts_with("S_BARRIER") ||
      is_contained({"S_ENDPGM", "S_CODE_END", "S_SETPC_B64", "S_SWAPPC_B64",
                    "S_CALL_B64", "S_ADD_PC_I64"},
                   name))
    return {};
  uint64_t next = step.address + step.instruction->size;
  bool isJump = name == "S_BRANCH";
  if ((!isJump && !name.starts_with("S_CBRANCH_")) ||
      !encoded.getNumOperands() || !encoded.getOperand(0).isImm())
    return {next};
  uint64_t target = next + 4 * int16_t(encoded.getOperand(0).getImm());
  if (isJump)
    return {target};
  return {next, target};
}

/// `steps[last]` leads back to the load, which is `steps[0]`.
static void examineLoop(ArrayRef<PathStep> steps, unsigned last, Idiom &idiom) {
  SmallVector<const sim::Instruction *> body;
  bool decidesBranch = false, invalidates = false;
  for (unsigned i = last; i; i = steps[i].previous) {
    const sim::Instruction &instruction = *steps[i].instruction;
    StringRef name = getName(instruction);
    body.push_back(&instruction);
    decidesBranch |= name.starts_with("S_CBRANCH_") &&
                     steps[i].dependents.reach(instruction);
    invalidates |= name.ends_with("INV");
  }

  // A register varies if the loop writes it, unless from ones that do not.
  const sim::Instruction &load = *steps[0].instruction;
  Dependents varying;
  varying.set(load.loads, true);
  for (const sim::Instruction *instruction : body) {
    varying.set(instruction->loads, true);
    for (RegisterRange range : instruction->writes)
      varying.set(range, true);
  }
  for (const sim::Instruction *instruction : reverse(body))
    varying.step(*instruction, /*loadsDepend=*/true);
  if (!decidesBranch || varying.reach(load))
    return;
  idiom.polls = true;
  idiom.invalidates |= invalidates;
}

Idiom Idioms::get(uint64_t address) {
  auto [entry, isNew] = known.try_emplace(address);
  Idiom &idiom = entry->second;
  const sim::Instruction *load = decoder.get(address, /*offsets=*/0);
  if (!isNew || !load->loads.count)
    return idiom;

  std::vector<PathStep> steps = {{address, load, 0, {}}};
  steps[0].dependents.set(load->loads, true);
  DenseSet<uint64_t> seen = {address};
  for (unsigned i = 0; i < steps.size() && i < maxSteps; ++i) {
    for (uint64_t next : getSuccessors(steps[i])) {
      if (next == address)
        examineLoop(steps, i, idiom);
      const sim::Instruction *instruction = decoder.get(next, /*offsets=*/0);
      if (!instruction || !seen.insert(next).second)
        continue;
      PathStep step = {next, instruction, i, steps[i].dependents};
      idiom.guesses |= step.dependents.contains(instruction->compares);
      step.dependents.step(*instruction, /*loadsDepend=*/false);
      steps.push_back(std::move(step));
    }
  }
  return idiom;
}
