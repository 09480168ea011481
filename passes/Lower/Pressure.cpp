//===- Pressure.cpp - Liveness and pressure of selected code --------------===//

#include "gcn/Passes/Pressure.h"

#include "Builder.h"
#include "gcn/Passes/Analysis/Liveness.h"

using namespace gcn;
using namespace gcn::alloc;
using namespace mlir;

struct PressureAnalysis::State {
  explicit State(FuncOp func) : builder(func, /*usesAGPRs=*/false, refusal) {}

  Refusal refusal;
  ProgramBuilder builder;
  Program program;
  std::optional<Liveness> liveness;
  DenseMap<Block *, unsigned> blocks;
  DenseMap<Operation *, Pressure> pressures;
  Pressure peak;
};

static void raise(Pressure &peak, UnitPressure units, unsigned step) {
  peak.sgprs = std::max<unsigned>(peak.sgprs, units[SGPR]);
  peak.vgprs =
      std::max<unsigned>(peak.vgprs, llvm::divideCeil(units[VGPR], step));
  peak.agprs =
      std::max<unsigned>(peak.agprs, llvm::divideCeil(units[AGPR], step));
}

PressureAnalysis::PressureAnalysis(Operation *op)
    : state(std::make_unique<State>(cast<FuncOp>(op))) {
  state->program.chip = &cast<FuncOp>(op).getTarget();
  FailureOr<Program> built = state->builder.run();
  if (failed(built)) {
    if (!state->refusal)
      state->refusal.reason = "a pin is invalid";
    return;
  }
  const Program &program = state->program = std::move(*built);
  for (auto [index, block] : llvm::enumerate(program.blocks))
    state->blocks[block.source] = index;
  state->liveness.emplace(program).forEachPressure(
      [&](unsigned, const Node &node, UnitPressure pressure,
          ArrayRef<UnitMask>) {
        raise(state->peak, pressure, program.vectorUnitsPerWord);
        if (node.kind == Node::Inst || node.part == Node::Body)
          raise(state->pressures[node.origin], pressure,
                program.vectorUnitsPerWord);
      });
}

PressureAnalysis::PressureAnalysis(PressureAnalysis &&) = default;
PressureAnalysis::~PressureAnalysis() = default;

StringRef PressureAnalysis::getProblem() const { return state->refusal.reason; }

uint32_t PressureAnalysis::getLiveInWords(Value value, Block *block) const {
  Access access = state->builder.lookup(value);
  if (!access.size || !state->blocks.contains(block))
    return 0;
  const Program &program = state->program;
  unsigned step =
      program.getUnitsPerWord(program.variables[access.variable].getFile());
  uint32_t words = 0;
  forEachUnit(
      state->liveness->getLiveIn(state->blocks.lookup(block), access.variable) &
          access.getMask(),
      [&](unsigned at) { words |= 1u << (at - access.offset) / step; });
  return words;
}

std::optional<Pressure> PressureAnalysis::getPressureAt(Operation *op) const {
  auto found = state->pressures.find(op);
  if (found == state->pressures.end())
    return std::nullopt;
  return found->second;
}

Pressure PressureAnalysis::getPeak() const { return state->peak; }

Occupancy PressureAnalysis::getOccupancy() const {
  const Chip &chip = *state->program.chip;
  Pressure peak = state->peak;
  return gcn::getOccupancy(chip, {peak.sgprs + chip.getExtraSGPRs(true, true),
                                  peak.vgprs, peak.agprs});
}
