//===- Probe.h - A kernel that a rule may match -----------------*- C++ -*-===//

#ifndef GCN_TOOLS_GCN_FUZZ_REWRITES_PROBE_H
#define GCN_TOOLS_GCN_FUZZ_REWRITES_PROBE_H

#include "Table.h"

namespace gcn {
struct Term;
} // namespace gcn

namespace gcn::fuzz {

struct Probe {
  /// Writes a rule's left side as LLVM IR. What the term leaves open is drawn:
  /// types, constants, and which variables are uniform. Gives nothing if what
  /// was drawn does not fit together, or if an op is no pure computation.
  static std::unique_ptr<Probe> draw(const Term &left, const Target &target,
                                     llvm::LLVMContext &context,
                                     Random &random);
  /// Whether the term is of ops that `draw` knows.
  static bool canDraw(const Term &left, llvm::LLVMContext &context);

  Case test;
  Table table;
  /// The term's instructions, and the value of each of the table's inputs.
  std::vector<llvm::Instruction *> expression;
  std::vector<llvm::Value *> variables;
};

} // namespace gcn::fuzz

#endif // GCN_TOOLS_GCN_FUZZ_REWRITES_PROBE_H
