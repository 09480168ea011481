//===- Pairing.cpp - Bringing dual-issue partners together ----------------===//
//
// LLVM merges two vector instructions into one only where they are adjacent.
// Whether they can merge depends on their registers. So pairs are formed before
// assignment, which then tries to suit them, and again from what it chose. A
// wrong guess costs nothing but the move.
//
//===----------------------------------------------------------------------===//

#include "Scheduler.h"

#include "gcn/Machine/Forms.h"
#include "gcn/Machine/Instructions.h"

using namespace gcn;
using namespace gcn::alloc;

/// Partners further apart than this are rare, and the search is quadratic in
/// it.
static constexpr unsigned window = 16;

namespace {
struct Half : DualIssueHalf {
  /// The result and the two sources, where they are VGPRs.
  std::array<std::optional<Access>, 3> accesses;
};
} // namespace

/// Until it has a place, a unit is taken to have a register of its own.
static unsigned locate(const Program &program, Access access) {
  constexpr unsigned beyondAllPlaces = 1 << 16;
  const Variable &variable = program.variables[access.variable];
  int place = variable.isFixed() ? variable.constraint.fixed : variable.place;
  return place != Constraint::anywhere
             ? place + access.offset
             : beyondAllPlaces + program.getFirstUnit(access);
}

static Half describe(const Program &program, const Node &node) {
  Half half;
  auto getVGPR = [&](Access access, std::optional<unsigned> role) -> int {
    const Variable &variable = program.variables[access.variable];
    half.scalars += variable.isScalar();
    if (variable.getFile() != VGPR)
      return -1;
    if (role)
      half.accesses[*role] = access;
    return locate(program, access) / program.vectorUnitsPerWord;
  };
  if (node.part > Node::Handover || node.isWholeWave || node.accesses.empty() ||
      node.kind > Node::Constant || !node.accesses[0].isWrite ||
      node.accesses[0].size != program.vectorUnitsPerWord ||
      (half.result = getVGPR(node.accesses[0], 0)) < 0)
    return {};
  if (node.kind == Node::Constant && !mayBeInlineConstant(node.constant))
    half.literal = node.constant;
  if (node.kind == Node::Copy &&
      (program.variables[node.accesses[1].variable].getFile() > VGPR ||
       (half.sources[0] = getVGPR(node.accesses[1], 1)) == half.result))
    return {};
  half.slots = getDualIssueSlots(*program.chip, node.kind == Node::Inst
                                                    ? node.opcode
                                                    : opcode::V_MOV_B32_e32);
  if (node.kind != Node::Inst || half.slots == DualIssueSlots::None)
    return half;

  const Access *access = node.accesses.begin() + 1;
  for (auto [position, operand] :
       llvm::drop_begin(llvm::enumerate(node.form->operands))) {
    OperandName name = getOperandName(node.opcode, position);
    if (operand.getKind() == Operand::Use) {
      bool hasBank = name == OperandName::src0 || name == OperandName::src1;
      int source = getVGPR(
          *access, hasBank ? std::optional(1 + (name == OperandName::src1))
                           : std::nullopt);
      if (hasBank)
        half.sources[name == OperandName::src1] = source;
      else if (source < 0 && !hasWideDualIssue(*program.chip) &&
               program.variables[access->variable].place != vccNumber)
        return {};
      ++access;
    } else if (!operand.isImmediate()) {
      return {};
    } else if (!isALUSource(node.opcode, position)) {
      if (operand.getImmediate() && !hasWideDualIssue(*program.chip))
        return {};
    } else if (!mayBeInlineConstant(operand.getImmediate())) {
      half.literal = operand.getImmediate();
    }
  }
  // The short encoding has its VGPR last.
  if (half.sources[1] < 0 && findOperand(node.opcode, OperandName::src1)) {
    std::swap(half.sources[0], half.sources[1]);
    std::swap(half.accesses[1], half.accesses[2]);
  }
  return half;
}

static bool dependsOn(const Program &program, const Node &later,
                      const Node &earlier) {
  for (const Access &a : later.accesses)
    for (const Access &b : earlier.accesses) {
      const Variable &x = program.variables[a.variable];
      const Variable &y = program.variables[b.variable];
      if ((a.isWrite || b.isWrite) && x.getFile() == y.getFile() &&
          Span{locate(program, a), a.size}.overlaps(
              {locate(program, b), b.size}))
        return true;
    }
  return false;
}

/// Whether the two could issue together in the best registers that they may
/// get.
static bool mayPair(const Program &program, const Half &first, Half second) {
  int *numbers[] = {&second.result, &second.sources[0], &second.sources[1]};
  int others[] = {first.result, first.sources[0], first.sources[1]};
  for (auto [number, other, own, its] :
       llvm::zip_equal(numbers, others, second.accesses, first.accesses))
    if (own && its && own->variable != its->variable &&
        program.variables[own->variable].place == Constraint::anywhere)
      *number = other + 1;
  return canIssueTogether(*program.chip, first, second);
}

void alloc::pairForDualIssue(Program &program) {
  program.bankRivals.clear();
  if (getDualIssueSlots(*program.chip, opcode::V_MOV_B32_e32) ==
      DualIssueSlots::None)
    return;
  for (BasicBlock &block : program.blocks) {
    std::vector<Node> &nodes = block.nodes;
    std::vector<Half> halves;
    for (const Node &node : nodes)
      halves.push_back(describe(program, node));
    for (unsigned first = 0; first < nodes.size() && !block.keepsOrder;
         ++first) {
      if (halves[first].slots == DualIssueSlots::None)
        continue;
      unsigned end = std::min<size_t>(first + window, nodes.size());
      for (unsigned second = first + 1; second < end; ++second) {
        const Node &node = nodes[second];
        if (node.kind == Node::Inst &&
            (node.part != Node::Body || isBoundary(node)))
          break;
        // A value that was computed just above would not be ready.
        unsigned top =
            second == first + 1 ? first : first - std::min(first, 3u);
        if (halves[second].slots == DualIssueSlots::None ||
            !mayPair(program, halves[first], halves[second]) ||
            llvm::any_of(llvm::seq(top, second), [&](unsigned other) {
              return dependsOn(program, node, nodes[other]);
            }))
          continue;
        for (unsigned role : {0, 1, 2})
          if (auto a = halves[first].accesses[role],
              b = halves[second].accesses[role];
              a && b && a->variable != b->variable)
            program.bankRivals.push_back({*a, *b, role ? 4u : 2u});
        ++first;
        std::rotate(&nodes[first], &nodes[second], &nodes[second] + 1);
        std::rotate(&halves[first], &halves[second], &halves[second] + 1);
        break;
      }
    }
  }
}
