//===- Expansion.h - Steps before the conversion to ROCDL -------*- C++ -*-===//
//
// Each step replaces ops that upstream's conversion to ROCDL lacks or gets
// wrong with simpler ones, or reports why it cannot.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_FRONTEND_MLIR_EXPANSION_H
#define GCN_LIB_FRONTEND_MLIR_EXPANSION_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace gcn {
class Chip;
} // namespace gcn

namespace gcn::frontend {

/// Reports the first op or type that no step can lower, and what to do instead.
mlir::LogicalResult refuseHopelessOps(mlir::Operation *module);
/// Must precede every pass that folds.
void correctFoldedReductions(mlir::Operation *module);
mlir::LogicalResult expandAllocations(mlir::Operation *module);
void expandCopies(mlir::Operation *module);
mlir::LogicalResult expandAtomics(mlir::Operation *module);
void distributeContractions(mlir::Operation *module, const Chip &chip);
mlir::LogicalResult expandMatrixOps(mlir::Operation *module, const Chip &chip);
mlir::LogicalResult expandFirstLaneRegions(mlir::Operation *module,
                                           const Chip &chip);
mlir::LogicalResult widenSmallFloatOps(mlir::Operation *module);
mlir::LogicalResult expandContractions(mlir::Operation *module);
mlir::LogicalResult expandFloatConversions(mlir::Operation *module,
                                           const Chip &chip);
/// Leaves transfers of at most one dimension.
void expandVectorAccesses(mlir::Operation *module);
void expandVectorOps(mlir::Operation *module);
mlir::LogicalResult expandReductions(mlir::Operation *module, const Chip &chip);
mlir::LogicalResult expandLaneOps(mlir::Operation *module, const Chip &chip);
mlir::LogicalResult expandMathOps(mlir::Operation *module);
mlir::LogicalResult expandNarrowAccesses(mlir::Operation *module);
mlir::LogicalResult expandDescriptors(mlir::Operation *module);

/// The types that the conversion to ROCDL will give the values of a module.
class DeviceTypes : public mlir::LLVMTypeConverter {
public:
  explicit DeviceTypes(mlir::Operation *module);
};

/// The format of 8 bits that the chip's instructions know, or null.
mlir::Type getHardwareFloat8(const Chip &chip, mlir::MLIRContext *context,
                             unsigned exponentBits);

/// A new buffer in LDS, for the function that `b` builds in.
mlir::Value createWorkgroupBuffer(mlir::ImplicitLocOpBuilder &b,
                                  mlir::MemRefType type, uint64_t alignment);

/// Applies patterns to the ops that `filter` picks, and to those that they
/// make.
void applyPatterns(mlir::Operation *module, mlir::RewritePatternSet patterns,
                   llvm::function_ref<bool(mlir::Operation *)> filter);

/// `element`, in the shape of `value`.
inline mlir::Type getShapedLike(mlir::Value value, mlir::Type element) {
  auto shaped = mlir::dyn_cast<mlir::ShapedType>(value.getType());
  return shaped ? mlir::Type(shaped.clone(element)) : element;
}

/// Whether a function takes the memref as a bare pointer, and not as the fields
/// of a descriptor.
bool fitsBarePointer(mlir::Type memref);

/// Calls `expand`, which may erase its op, on each op that `root` holds now.
/// If `expand` can fail, the first failure is the result.
template <typename Op, typename Expand>
auto expandEach(mlir::Operation *root, Expand expand) {
  llvm::SmallVector<Op> ops;
  root->walk([&](Op op) { ops.push_back(op); });
  if constexpr (std::is_void_v<std::invoke_result_t<Expand, Op>>)
    llvm::for_each(ops, expand);
  else
    return mlir::success(
        llvm::all_of(ops, [&](Op op) { return succeeded(expand(op)); }));
}

/// Builds the ops that take the place of one op, at its source line.
class Expander : public mlir::ImplicitLocOpBuilder {
public:
  using Value = mlir::Value;
  using Predicate = mlir::arith::CmpIPredicate;

  explicit Expander(mlir::Operation *op)
      : ImplicitLocOpBuilder(op->getLoc(), op), op(op) {}

  void replaceWith(mlir::ValueRange results) {
    op->replaceAllUsesWith(results);
    op->erase();
  }

  /// For a vector type, every element has the value.
  Value constant(mlir::Type type, mlir::TypedAttr value) {
    if (auto vector = mlir::dyn_cast<mlir::VectorType>(type))
      value = mlir::DenseElementsAttr::get(vector, mlir::Attribute(value));
    return mlir::arith::ConstantOp::create(*this, value);
  }
  Value constant(mlir::Type type, int64_t value) {
    return constant(type,
                    getIntegerAttr(mlir::getElementTypeOrSelf(type), value));
  }
  Value word(int64_t value) { return constant(getI32Type(), value); }
  Value index(int64_t value) { return constant(getIndexType(), value); }
  Value zero(mlir::Type type) {
    return mlir::arith::ConstantOp::create(*this, getZeroAttr(type));
  }

  template <typename Op>
  Value apply(Value a, Value b) {
    return createOrFold<Op>(a, b);
  }
  template <typename Op>
  Value apply(Value a, int64_t b) {
    return apply<Op>(a, constant(a.getType(), b));
  }
  Value compare(Predicate predicate, Value a, Value b) {
    return createOrFold<mlir::arith::CmpIOp>(predicate, a, b);
  }
  Value compare(Predicate predicate, Value a, int64_t b) {
    return compare(predicate, a, constant(a.getType(), b));
  }
  Value select(Value condition, Value a, Value b) {
    return createOrFold<mlir::arith::SelectOp>(condition, a, b);
  }

  /// Between a type and the one that LLVM has for it.
  Value castTo(mlir::Type type, Value value) {
    if (value.getType() == type)
      return value;
    return mlir::UnrealizedConversionCastOp::create(*this, type, value)
        .getResult(0);
  }

  /// Truncates an integer, or extends it with `Extend`.
  template <typename Extend = mlir::arith::ExtUIOp>
  Value resize(Value value, mlir::Type type) {
    if (value.getType() == type)
      return value;
    if (mlir::getElementTypeOrSelf(value).getIntOrFloatBitWidth() <
        mlir::getElementTypeOrSelf(type).getIntOrFloatBitWidth())
      return createOrFold<Extend>(type, value);
    return createOrFold<mlir::arith::TruncIOp>(type, value);
  }

  /// An scf.if. Its arms give one value each, or both give none.
  Value branch(Value condition, llvm::function_ref<Value()> then,
               llvm::function_ref<Value()> otherwise = nullptr) {
    auto arm = [this](llvm::function_ref<Value()> body) {
      return [this, body](mlir::OpBuilder &, mlir::Location) {
        Value result = body ? body() : nullptr;
        mlir::scf::YieldOp::create(*this, result ? mlir::ValueRange(result)
                                                 : mlir::ValueRange());
      };
    };
    auto choice =
        mlir::scf::IfOp::create(*this, condition, arm(then), arm(otherwise));
    return choice.getNumResults() ? choice.getResult(0) : Value();
  }

protected:
  mlir::Operation *op;
};

} // namespace gcn::frontend

#endif // GCN_LIB_FRONTEND_MLIR_EXPANSION_H
