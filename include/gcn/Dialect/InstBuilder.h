//===- InstBuilder.h - Building instructions --------------------*- C++ -*-===//

#ifndef GCN_DIALECT_INSTBUILDER_H
#define GCN_DIALECT_INSTBUILDER_H

#include "gcn/Dialect/Inst.h"

namespace gcn {

/// An instruction under construction, one machine operand at a time.
struct InstDraft {
  explicit InstDraft(unsigned opcode) : opcode(opcode) {}
  /// A copy of `inst`, without its discardable attributes.
  explicit InstDraft(InstOp inst)
      : opcode(inst.getOpcode()), properties(inst.getProperties()),
        resultTypes(inst->getResultTypes()), uses(inst->getOperands()) {}

  Operand &add(Operand operand) {
    return properties.operands.emplace_back(operand);
  }
  Operand &addResult(mlir::Type type) {
    resultTypes.push_back(type);
    return add(Operand::result(resultTypes.size() - 1));
  }
  Operand &addUse(mlir::Value value) {
    uses.push_back(value);
    return add(Operand::use(uses.size() - 1));
  }

  /// Inserts the instruction, and leaves the draft without its properties.
  InstOp create(mlir::OpBuilder &builder, mlir::Location loc);
  /// The same, without inserting it or looking the dialect up.
  InstOp create(GCNDialect &dialect, mlir::Location loc);

  unsigned opcode;
  InstProperties properties;
  llvm::SmallVector<mlir::Type, 4> resultTypes;
  llvm::SmallVector<mlir::Value, 8> uses;
};

/// What an instruction reads: a value, an immediate, a special register, a
/// subregister index or an attribute.
struct Input {
  Input(mlir::Value value) : value(value) {}
  Input(mlir::OpResult value) : value(value) {}
  Input(int64_t immediate) : operand(Operand::immediate(immediate)) {}
  Input(int immediate) : Input(int64_t{immediate}) {}
  Input(PhysReg special) : operand(Operand::fixedUse(special)) {}
  Input(SubReg part) : operand(Operand::part(part)) {}
  Input(Operand constant) : operand(constant) {}

  mlir::Value value;
  Operand operand;
};

struct Modifier {
  OperandName name;
  int64_t value;
};

/// Builds an instruction the way it is written: `inputs` leave out modifiers,
/// which keep their defaults unless named. Types and inputs beyond those in the
/// opcode's table are implicit, except for a variadic opcode.
///
///   buildInst(builder, loc, opcode::V_MUL_F32_e64, {vgpr}, {x, k},
///             {{OperandName::clamp, 1}});
InstOp buildInst(mlir::OpBuilder &builder, mlir::Location loc, unsigned opcode,
                 llvm::ArrayRef<mlir::Type> results,
                 llvm::ArrayRef<Input> inputs,
                 llvm::ArrayRef<Modifier> modifiers = {});

inline mlir::Value buildCopy(mlir::OpBuilder &builder, mlir::Location loc,
                             mlir::Type type, Input source) {
  return buildInst(builder, loc, opcode::COPY, type, source)->getResult(0);
}

/// The value of `part` within the physical value `whole`.
mlir::Value buildView(mlir::OpBuilder &builder, mlir::Location loc,
                      mlir::Value whole, PhysReg part);

} // namespace gcn

#endif // GCN_DIALECT_INSTBUILDER_H
