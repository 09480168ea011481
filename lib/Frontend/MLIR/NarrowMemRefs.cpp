//===- NarrowMemRefs.cpp - Memrefs whose elements do not fill their bytes -===//
//
// LLVM packs the elements of a vector bit by bit, and pads those of an array to
// whole bytes, so upstream's scalar and vector accesses to one memref disagree.
// Here both follow one layout. Elements of 2 or 4 bits are packed, the first in
// the low bits. All others, i1 among them, are padded.
//
// Offsets and strides still count elements, so views need no change.
//
//===----------------------------------------------------------------------===//

#include "Expansion.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::arith;
using namespace gcn::frontend;

/// The width of a memref's elements if it is no power of two of bytes, or 0.
static unsigned getNarrowBits(Type type) {
  auto memref = dyn_cast<BaseMemRefType>(type);
  if (!memref || !memref.getElementType().isIntOrFloat())
    return 0;
  unsigned bits = memref.getElementTypeBitWidth();
  return bits >= 8 && llvm::isPowerOf2_32(bits) ? 0 : bits;
}

static bool isPacked(Type type) {
  return llvm::is_contained({2u, 4u}, getNarrowBits(type));
}

namespace {
/// A load or a store of any kind.
struct Access {
  TypedValue<MemRefType> memref;
  ValueRange indices;
  /// What a store writes, or what a load gives where `mask` is off.
  Value data = {};
  Value mask = {};
  /// From the first element to each, if they are not neighbours.
  Value distances = {};
  /// Whether only the elements that `mask` selects take up room.
  bool isCompressed = false;
};

class AccessExpander : Expander {
public:
  AccessExpander(Operation *op, const Access &access,
                 const LLVMTypeConverter &types, bool bytesAreShared)
      : Expander(op), access(access), types(types),
        bytesAreShared(bytesAreShared) {}
  LogicalResult expand();

private:
  bool isStore() const { return !op->getNumResults(); }
  Value getAddress(Value position);
  Value getShift(Value position);
  Value loadElement(Value position);
  void storeElement(Value position, Value value);
  Value accessElements(VectorType type, Value position);
  Value accessBytes(VectorType type, Value position);

  const Access &access;
  const LLVMTypeConverter &types;
  /// Whether another thread may be writing the rest of a byte.
  bool bytesAreShared;
  Value base;
  unsigned bits = 0, perByte = 1;
};
} // namespace

Value AccessExpander::getAddress(Value position) {
  return LLVM::GEPOp::create(
      *this, base.getType(), getIntegerType(perByte * bits), base,
      ValueRange(apply<ShRSIOp>(position, llvm::Log2_32(perByte))));
}

Value AccessExpander::getShift(Value position) {
  return apply<MulIOp>(
      apply<AndIOp>(resize(position, getI8Type()), perByte - 1), bits);
}

/// Whether another thread could write to the memory.
static bool isShared(Value pointer) {
  constexpr unsigned constant = 4, scratch = 5, nearConstant = 6;
  return !llvm::is_contained(
      {constant, scratch, nearConstant},
      cast<LLVM::LLVMPointerType>(pointer.getType()).getAddressSpace());
}

/// load %m[%i] : i4 -> trunc(byte %i / 2 >> 4 * (%i % 2))
Value AccessExpander::loadElement(Value position) {
  auto load = LLVM::LoadOp::create(*this, getIntegerType(perByte * bits),
                                   getAddress(position));
  Value value = load;
  if (perByte > 1) {
    if (bytesAreShared && isShared(base)) {
      load.setOrdering(LLVM::AtomicOrdering::monotonic);
      load.setSyncscope("agent");
      load.setAlignment(1);
    }
    value =
        resize(apply<ShRUIOp>(value, getShift(position)), getIntegerType(bits));
  }
  return castTo(access.memref.getType().getElementType(), value);
}

/// store %v, %m[%i] : i4 -> clear those bits of byte %i / 2, and set them to %v
///
/// The rest of the byte may be another thread's, so each change is atomic.
void AccessExpander::storeElement(Value position, Value value) {
  Value address = getAddress(position);
  value = castTo(getIntegerType(bits), value);
  if (perByte == 1) {
    LLVM::StoreOp::create(*this, value, address);
    return;
  }
  Value shift = getShift(position);
  Value kept = apply<XOrIOp>(
      apply<ShLIOp>(constant(getI8Type(), (1 << bits) - 1), shift), -1);
  Value added = apply<ShLIOp>(resize(value, getI8Type()), shift);
  if (!isShared(base)) {
    Value old = LLVM::LoadOp::create(*this, getI8Type(), address);
    LLVM::StoreOp::create(*this, apply<OrIOp>(apply<AndIOp>(old, kept), added),
                          address);
    return;
  }
  LLVM::AtomicRMWOp::create(*this, LLVM::AtomicBinOp::_and, address, kept,
                            LLVM::AtomicOrdering::monotonic, "agent");
  LLVM::AtomicRMWOp::create(*this, LLVM::AtomicBinOp::_or, address, added,
                            LLVM::AtomicOrdering::monotonic, "agent");
}

/// A vector access -> one access for each element, under its bit of the mask
Value AccessExpander::accessElements(VectorType type, Value position) {
  Value data = access.data;
  if (!data)
    data = castTo(type, LLVM::PoisonOp::create(*this, types.convertType(type)));
  for (int64_t index = 0; index < type.getNumElements(); ++index) {
    SmallVector<int64_t> place(type.getRank(), index);
    auto extract = [&](Value vector) -> Value {
      return vector::ExtractOp::create(*this, vector, place);
    };
    Value at = position;
    if (access.distances) {
      Value distance =
          castTo(types.convertType(getElementTypeOrSelf(access.distances)),
                 extract(access.distances));
      at = apply<AddIOp>(at, resize<ExtSIOp>(distance, at.getType()));
    }
    auto perform = [&]() -> Value {
      if (!isStore())
        return vector::InsertOp::create(*this, loadElement(at), data, place);
      storeElement(at, extract(data));
      return data;
    };
    Value isOn = access.mask ? extract(access.mask) : nullptr;
    data = isOn ? branch(isOn, perform, [&] { return data; }) : perform();
    if (access.isCompressed)
      position = apply<AddIOp>(position, resize(isOn, position.getType()));
    else if (!access.distances)
      position = apply<AddIOp>(position, 1);
  }
  return data;
}

/// vector.load %m[%i] : vector<8xi4> -> bitcast of 4 bytes from byte %i / 2
Value AccessExpander::accessBytes(VectorType type, Value position) {
  Type bytes = VectorType::get(type.getNumElements() / perByte, getI8Type());
  Type plain = types.convertType(type);
  Value address = getAddress(position);
  if (isStore()) {
    LLVM::StoreOp::create(
        *this,
        LLVM::BitcastOp::create(*this, bytes, castTo(plain, access.data)),
        address, /*alignment=*/1);
    return access.data;
  }
  Value loaded = LLVM::LoadOp::create(*this, bytes, address, /*alignment=*/1);
  return castTo(type, LLVM::BitcastOp::create(*this, plain, loaded));
}

LogicalResult AccessExpander::expand() {
  MemRefType memref = access.memref.getType();
  auto vector = dyn_cast<VectorType>(isStore() ? access.data.getType()
                                               : op->getResult(0).getType());
  bits = memref.getElementTypeBitWidth();
  perByte = isPacked(memref) ? 8 / bits : 1;
  if (!vector && perByte == 1)
    return success();
  Type fields = types.convertType(memref);
  if (!fields || !types.convertType(memref.getElementType()).isInteger(bits) ||
      (vector && (vector.getRank() > 1 || vector.isScalable())))
    return op->emitOpError("has no lowering for ") << memref;

  MemRefDescriptor descriptor(castTo(fields, access.memref));
  base = descriptor.alignedPtr(*this, getLoc());
  Value position = descriptor.offset(*this, getLoc());
  for (auto [axis, index] : llvm::enumerate(access.indices)) {
    Value stride = descriptor.stride(*this, getLoc(), axis);
    position = apply<AddIOp>(
        position, apply<MulIOp>(castTo(stride.getType(), index), stride));
  }

  Value result;
  if (!vector && isStore())
    storeElement(position, access.data);
  else if (!vector)
    result = loadElement(position);
  else if (access.mask || perByte == 1 || vector.getNumElements() % perByte)
    result = accessElements(vector, position);
  else // LLVM removes the test where it knows the position's low bits.
    result = branch(
        compare(Predicate::eq, apply<AndIOp>(position, perByte - 1), 0),
        [&] { return accessBytes(vector, position); },
        [&] { return accessElements(vector, position); });
  replaceWith(isStore() ? ValueRange() : ValueRange(result));
  return success();
}

static std::optional<Access> describe(Operation *op) {
  using namespace vector;
  return TypeSwitch<Operation *, std::optional<Access>>(op)
      .Case([](memref::LoadOp op) {
        return Access{op.getMemref(), op.getIndices()};
      })
      .Case([](memref::StoreOp op) {
        return Access{op.getMemref(), op.getIndices(), op.getValue()};
      })
      .Case([](LoadOp op) { return Access{op.getBase(), op.getIndices()}; })
      .Case([](StoreOp op) {
        return Access{op.getBase(), op.getIndices(), op.getValueToStore()};
      })
      .Case<MaskedLoadOp, ExpandLoadOp>([](auto op) {
        return Access{
            op.getBase(), op.getIndices(),       op.getPassThru(), op.getMask(),
            {},           isa<ExpandLoadOp>(*op)};
      })
      .Case<MaskedStoreOp, CompressStoreOp>([](auto op) {
        return Access{op.getBase(),
                      op.getIndices(),
                      op.getValueToStore(),
                      op.getMask(),
                      {},
                      isa<CompressStoreOp>(*op)};
      })
      .Case([](GatherOp op) {
        return Access{cast<TypedValue<MemRefType>>(Value(op.getBase())),
                      op.getOffsets(), op.getPassThru(), op.getMask(),
                      op.getIndices()};
      })
      .Case([](ScatterOp op) {
        return Access{cast<TypedValue<MemRefType>>(Value(op.getBase())),
                      op.getOffsets(), op.getValueToStore(), op.getMask(),
                      op.getIndices()};
      })
      .Default(std::nullopt);
}

/// global : memref<8xi4> = values -> global : memref<4xi8> = packed values
static LogicalResult packGlobal(memref::GlobalOp op) {
  MemRefType type = op.getType();
  if (!isPacked(type) || op.isExternal() || op.isUninitialized())
    return success();
  auto values = dyn_cast<DenseElementsAttr>(op.getInitialValueAttr());
  if (!values)
    return op.emitOpError("of packed elements needs a dense initial value");
  Builder b(op);
  unsigned bits = type.getElementTypeBitWidth();
  SmallVector<uint8_t> bytes(llvm::divideCeil(values.size() * bits, 8));
  for (auto [index, value] : llvm::enumerate(
           values.bitcast(b.getIntegerType(bits)).getValues<APInt>()))
    bytes[index * bits / 8] |= value.getZExtValue() << index * bits % 8;
  int64_t size = bytes.size();
  op.setType(MemRefType::get(size, b.getI8Type(), MemRefLayoutAttrInterface(),
                             type.getMemorySpace()));
  op.setInitialValueAttr(DenseElementsAttr::get(
      RankedTensorType::get(size, b.getI8Type()), ArrayRef(bytes)));
  return success();
}

/// get_global of a global that is now bytes -> a view of those bytes
static void viewGlobal(memref::GetGlobalOp op, SymbolTableCollection &symbols) {
  auto global =
      symbols.lookupNearestSymbolFrom<memref::GlobalOp>(op, op.getNameAttr());
  if (global.getType() == op.getType())
    return;
  Expander b(op);
  Value bytes = memref::GetGlobalOp::create(b, global.getType(), op.getName());
  b.replaceWith(memref::ViewOp::create(b, op.getType(), bytes,
                                       b.constant(b.getIndexType(), 0),
                                       ValueRange())
                    .getResult());
}

/// Whether upstream's lowering of `op` assumes another layout for `memref`.
static bool assumesLayout(Operation *op, Value memref) {
  return isa<vector::TypeCastOp>(op) ||
         (isPacked(memref.getType()) &&
          (op->getName().getDialectNamespace() == "amdgpu" ||
           hasEffect<MemoryEffects::Read>(op, memref) ||
           hasEffect<MemoryEffects::Write>(op, memref)));
}

LogicalResult gcn::frontend::expandNarrowAccesses(Operation *module) {
  if (failed(expandEach<memref::GlobalOp>(module, packGlobal)))
    return failure();
  SymbolTableCollection symbols;
  expandEach<memref::GetGlobalOp>(
      module, [&](memref::GetGlobalOp op) { viewGlobal(op, symbols); });

  bool bytesAreShared = false;
  module->walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      bytesAreShared |= isPacked(operand.getType()) &&
                        hasEffect<MemoryEffects::Write>(op, operand);
  });
  DeviceTypes types(module);
  return expandEach<Operation *>(module, [&](Operation *op) -> LogicalResult {
    for (Value operand : op->getOperands()) {
      if (!getNarrowBits(operand.getType()))
        continue;
      if (std::optional<Access> access = describe(op))
        return AccessExpander(op, *access, types, bytesAreShared).expand();
      if (assumesLayout(op, operand))
        return op->emitOpError("has no lowering for ")
               << operand.getType() << "; use a memref of whole bytes";
    }
    return success();
  });
}
