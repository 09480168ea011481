//===- Constraints.h - What a pattern can ask of machine code ---*- C++ -*-===//

#ifndef GCN_PASSES_PDL_CONSTRAINTS_H
#define GCN_PASSES_PDL_CONSTRAINTS_H

#include "gcn/Dialect/Inst.h"

#include "mlir/IR/PatternMatch.h"

namespace gcn {

/// One of the constraints that gcn/Patterns.pdll declares.
struct Constraint {
  enum Parameter {
    None,
    Value,
    Op,
    /// An integer or a float.
    Bits,
    /// An integer to compute with.
    Integer,
    // The rest are strings.
    BankName,
    ClassName,
    InputName,
    ModifierName,
    FlagName,
    FeatureName
  };

  llvm::StringLiteral name;
  std::array<Parameter, 3> parameters;
  /// Whether the pattern gets the number that `evaluate` returns.
  bool hasResult;
  /// None if the constraint does not hold. A parameter `Bits` is not its
  /// business: that is compared with the number.
  std::optional<int64_t> (*evaluate)(llvm::ArrayRef<mlir::PDLValue> arguments);
};

llvm::ArrayRef<Constraint> getConstraints();
/// Each call has its pattern's name as a last argument, which `decline` gets
/// with the call's op if the constraint does not hold.
void registerConstraints(
    mlir::PDLPatternModule &patterns,
    const std::function<void(llvm::StringRef pattern, mlir::Operation *op,
                             std::string reason)> &decline);

/// Whether the attribute is something that the parameter takes.
bool isValidArgument(Constraint::Parameter parameter, mlir::Attribute attr);

/// An integer or a float as an immediate: its bits, with the sign extended.
std::optional<int64_t> getImmediate(mlir::Attribute attr);

/// Null unless the op is an instruction that has all of its operands.
InstOp getWholeInstruction(mlir::Operation *op);

} // namespace gcn

#endif // GCN_PASSES_PDL_CONSTRAINTS_H
