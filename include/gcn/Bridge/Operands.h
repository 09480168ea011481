//===- Operands.h - Constants, memory and lines, both ways ------*- C++ -*-===//
//
// The parts of an instruction that are not registers. Each import stands beside
// its export, since the two must be inverses.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_BRIDGE_OPERANDS_H
#define GCN_BRIDGE_OPERANDS_H

#include "gcn/Bridge/IRLinks.h"
#include "gcn/Dialect/Inst.h"

#include "llvm/CodeGen/MachineOperand.h"
#include "llvm/CodeGenTypes/LowLevelType.h"
#include "llvm/IR/DebugLoc.h"

namespace llvm {
class MachineFunction;
class MachineMemOperand;
class PseudoSourceValue;
} // namespace llvm

namespace gcn {

/// Marks an instruction whose lane mask LLVM's allocator should put in VCC,
/// which allows a shorter encoding. It is only a hint, so passes may drop it.
inline constexpr llvm::StringLiteral vccHintName = "gcn.prefers_vcc";

Shape importShape(llvm::LLT type);
llvm::LLT exportShape(Shape shape);

class OperandTranslator {
public:
  OperandTranslator(llvm::MachineFunction &function, IRLinks &links,
                    mlir::MLIRContext *context);

  /// Null for a kind of operand that AMDGPU code never has.
  mlir::Attribute importConstant(const llvm::MachineOperand &operand);
  /// Fails if the attribute names something that does not exist.
  std::optional<llvm::MachineOperand> exportConstant(mlir::Attribute attr);

  MemoryAttr importAccess(const llvm::MachineMemOperand &operand);
  llvm::MachineMemOperand *exportAccess(MemoryAttr attr);

  /// Reports at `place`, or at the source line if that is null.
  mlir::Location importLine(const llvm::DILocation *line,
                            mlir::LocationAttr place);
  std::optional<llvm::DebugLoc> exportLine(mlir::Location location);

private:
  std::optional<llvm::MachineOperand> exportReference(RefAttr ref);
  RefAttr importArea(const llvm::PseudoSourceValue &area);
  const llvm::PseudoSourceValue *exportArea(RefAttr ref);
  const uint32_t *exportClobbers(RegisterSetAttr clobbers);
  bool isFrameObject(int64_t index) const;

  llvm::MachineFunction &function;
  IRLinks &links;
  mlir::MLIRContext *context;
  llvm::DenseMap<const uint32_t *, RegisterSetAttr> importedMasks;
  llvm::DenseMap<RegisterSetAttr, const uint32_t *> exportedMasks;
  llvm::DenseMap<const llvm::DILocation *, mlir::LocationAttr> importedLines;
  llvm::DenseMap<LineAttr, llvm::DILocation *> exportedLines;
};

} // namespace gcn

#endif // GCN_BRIDGE_OPERANDS_H
