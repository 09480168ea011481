//===- Pairing.cpp - Bringing dual-issue partners together ----------------===//
//
// LLVM merges two vector instructions into one only where they are adjacent.
// Whether they can merge depends on their registers, so this follows
// assignment. A wrong guess costs nothing but the move.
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

static DualIssueHalf describe(const Program &program, const Node &node) {
  DualIssueHalf half;
  auto getVGPR = [&](Access access) {
    const Variable &variable = program.variables[access.variable];
    half.scalars += variable.isScalar();
    return variable.getFile() == VGPR ? (variable.place + access.offset) /
                                            int(program.vectorUnitsPerWord)
                                      : -1;
  };
  if (node.part > Node::Handover || node.isWholeWave || node.accesses.empty() ||
      node.kind > Node::Constant || !node.accesses[0].isWrite ||
      node.accesses[0].size != program.vectorUnitsPerWord ||
      (half.result = getVGPR(node.accesses[0])) < 0)
    return {};
  if (node.kind == Node::Constant && !mayBeInlineConstant(node.constant))
    half.literal = node.constant;
  if (node.kind == Node::Copy &&
      (program.variables[node.accesses[1].variable].getFile() > VGPR ||
       (half.sources[0] = getVGPR(node.accesses[1])) == half.result))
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
      int source = getVGPR(*access);
      if (name == OperandName::src0 || name == OperandName::src1)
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
  if (half.sources[1] < 0 && findOperand(node.opcode, OperandName::src1))
    std::swap(half.sources[0], half.sources[1]);
  return half;
}

static bool dependsOn(const Program &program, const Node &later,
                      const Node &earlier) {
  for (const Access &a : later.accesses)
    for (const Access &b : earlier.accesses) {
      const Variable &x = program.variables[a.variable];
      const Variable &y = program.variables[b.variable];
      if ((a.isWrite || b.isWrite) && x.getFile() == y.getFile() &&
          Span{unsigned(x.place + a.offset), a.size}.overlaps(
              {unsigned(y.place + b.offset), b.size}))
        return true;
    }
  return false;
}

void alloc::pairForDualIssue(Program &program) {
  if (getDualIssueSlots(*program.chip, opcode::V_MOV_B32_e32) ==
      DualIssueSlots::None)
    return;
  for (BasicBlock &block : program.blocks) {
    std::vector<Node> &nodes = block.nodes;
    std::vector<DualIssueHalf> halves;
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
        if (!canIssueTogether(*program.chip, halves[first], halves[second]) ||
            llvm::any_of(llvm::seq(top, second), [&](unsigned other) {
              return dependsOn(program, node, nodes[other]);
            }))
          continue;
        ++first;
        std::rotate(&nodes[first], &nodes[second], &nodes[second] + 1);
        std::rotate(&halves[first], &halves[second], &halves[second] + 1);
        break;
      }
    }
  }
}
