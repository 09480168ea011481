//===- Prepare.h - Checking a user's patterns -------------------*- C++ -*-===//

#ifndef GCN_PASSES_PDL_PREPARE_H
#define GCN_PASSES_PDL_PREPARE_H

#include "mlir/IR/BuiltinOps.h"

namespace gcn {

/// The instructions that a pattern wants. No opcode stands for any value.
struct OpTree {
  std::optional<unsigned> opcode;
  std::vector<OpTree> operands;
};

struct PatternOutline {
  std::string name;
  OpTree root;
  /// All that it matches.
  llvm::SmallVector<unsigned> opcodes;
};

/// A constraint on each op that a pattern matches. It takes the op, the
/// pattern's name, and an array of the operand names that the pattern asks for.
inline constexpr llvm::StringLiteral guardName = "gcn.guard";
/// A rewrite that starts each pattern's own. It takes the pattern's name.
inline constexpr llvm::StringLiteral announcementName = "gcn.announce";

/// Refuses names and arguments that do not exist, which PDL's interpreter does
/// not check, and adds the two calls above. Returns the patterns' names.
mlir::FailureOr<llvm::SmallVector<PatternOutline>>
preparePatterns(mlir::ModuleOp patterns, llvm::StringRef defaultName);

} // namespace gcn

#endif // GCN_PASSES_PDL_PREPARE_H
