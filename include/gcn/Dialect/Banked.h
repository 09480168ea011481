//===- Banked.h - Reading banked code ---------------------------*- C++ -*-===//
//
// The native route's banked code is LLVM's generic opcodes on legal widths:
// booleans, words, pairs, tuples, and the float shapes that the hardware has.
// docs/selector.md lists what each stands for.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_DIALECT_BANKED_H
#define GCN_DIALECT_BANKED_H

#include "gcn/Dialect/InstBuilder.h"
#include "llvm/IR/InstrTypes.h"

namespace gcn {

/// On a gcn.func, says that it came from the native selector and not LLVM's.
inline constexpr llvm::StringLiteral nativeAttrName = "gcn.native";
/// On a gcn.module that was read from a code object: the lines of assembly for
/// all but its code.
inline constexpr llvm::StringLiteral objectAttrName = "gcn.object";
/// On a function of such a module, asks for its waits and no-ops to be worked
/// out.
inline constexpr llvm::StringLiteral needsWaitsAttrName = "gcn.needs_waits";
/// On a gcn.func, the most waves that a SIMD will hold whatever the registers.
inline constexpr llvm::StringLiteral maxWavesAttrName = "gcn.max_waves";

/// Bits of InstProperties::flags.
enum InstFlag : uint32_t {
  NoNaNs = 1 << 4,
  MayContract = 1 << 8,
  NoUnsignedWrap = 1 << 11,
  NoSignedWrap = 1 << 12,
  NoFPException = 1 << 14,
  NotNegative = 1 << 18,
  Disjoint = 1 << 19
};

/// More bits of MemoryAccess::flags.
enum AccessFlag : uint16_t {
  NonTemporal = 1 << 3,
  NoClobber = 1 << 6,
  LastUse = 1 << 7
};

/// What the native selector or allocator cannot handle.
struct Refusal {
  explicit operator bool() const { return !reason.empty(); }
  /// As an error, for a function that could not leave `stage`.
  mlir::LogicalResult report(Stage stage) const;

  mlir::LocationAttr location;
  /// The op, instruction or function.
  std::string what, reason;
};

inline Bank getBank(mlir::Value value) {
  if (auto type = mlir::dyn_cast<ValType>(value.getType()))
    return type.getBank();
  return isVector(value.getType()) ? Bank::VGPR : Bank::SGPR;
}
inline bool isScalar(mlir::Value value) { return getBank(value) == Bank::SGPR; }
inline Shape getShape(mlir::Value value) {
  auto type = mlir::dyn_cast<ValType>(value.getType());
  return type ? type.getShape() : Shape::scalar(getBits(value.getType()));
}
inline unsigned getWidth(mlir::Value value) {
  return getShape(value).getBits();
}

/// Whether the op only gives the bits of a register another shape.
bool isCast(mlir::Operation *op);
mlir::Value skipCasts(mlir::Value value);

/// The instruction that defines `value`, if it has this opcode.
inline InstOp getDefinition(mlir::Value value, unsigned opcode) {
  return InstOp::match(value.getDefiningOp(), opcode);
}

/// The bits of a `g_constant`, looking through casts.
std::optional<uint64_t> getConstant(mlir::Value value);

/// Empty unless `op` is one of the `g_intrinsic` ops. It may be null.
llvm::StringRef getIntrinsic(mlir::Operation *op);

RefAttr getPredicateAttr(mlir::MLIRContext *context,
                         llvm::CmpInst::Predicate predicate);
/// Of a `g_icmp` or `g_fcmp`.
std::optional<llvm::CmpInst::Predicate> getPredicate(InstOp compare);

/// Where a finished block's branches start.
mlir::Operation *findFirstTerminator(mlir::Block &block);

/// Erases the ops of a function that only compute what nothing uses.
void eraseDeadCode(mlir::Operation *func);

} // namespace gcn

#endif // GCN_DIALECT_BANKED_H
