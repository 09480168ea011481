//===- Memory.cpp - Loads, stores, atomics and fences ---------------------===//

#include "Translator.h"
#include "gcn/Dialect/MemoryModel.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/MemoryModelRelaxationAnnotations.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Target/TargetMachine.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;
using namespace llvm::AMDGPUAS;

bool Translator::mayBeScalar(const LoadInst &op) const {
  return isUniform(&op) && isUnwritten(op);
}

MemoryAccess Translator::describe(const Instruction &op, const Value *pointer,
                                  Align alignment, unsigned flags) {
  MemoryAccess access;
  access.flags =
      flags | (op.isVolatile() ? MemoryAccess::Volatile : 0) |
      (op.hasMetadata(LLVMContext::MD_nontemporal) ? NonTemporal : 0);
  // The older buffer intrinsics take their resource as four integers.
  access.addressSpace = pointer->getType()->isPointerTy()
                            ? pointer->getType()->getPointerAddressSpace()
                            : BUFFER_RESOURCE;
  access.alignment = alignment.value();
  // All accesses to one object claim its start, so none seem apart.
  if (auto *object = dyn_cast<Argument>(getUnderlyingObject(pointer));
      object && object->getType() == pointer->getType() &&
      object->getType()->isPointerTy())
    access.base = RefAttr::get(build.ops.getContext(), RefKind::Value,
                               object->getArgNo());
  if (op.hasMetadataOtherThanDebugLoc()) {
    auto addScopes = [&](unsigned kind) {
      MDNode *list = op.getMetadata(kind);
      return list && list->getNumOperands() ? module.links.addNode(list) : -1;
    };
    access.nodes[MemoryAccess::Scope] = addScopes(LLVMContext::MD_alias_scope);
    access.nodes[MemoryAccess::NoAlias] = addScopes(LLVMContext::MD_noalias);
    access.flags |= op.hasMetadata("amdgpu.last.use") ? LastUse : 0;
  }
  if (std::optional<SyncScope::ID> scope = getAtomicSyncScopeID(&op);
      scope && scope != SyncScope::System)
    access.syncScope =
        build.ops.getStringAttr(*op.getContext().getSyncScopeName(*scope));
  return access;
}

void Translator::attach(InstOp inst, MemoryAccess access, unsigned size) {
  access.shape = Shape::scalar(8 * size);
  inst.getProperties().memory = {MemoryAttr::get(inst.getContext(), access)};
}

/// The size of the first of the instructions that move `size` bytes.
unsigned Translator::getPieceSize(AddressKind kind, unsigned size,
                                  uint64_t alignment) const {
  if (kind == AddressKind::Scalar)
    return size > 8 && size <= 12 && build.chip.hasOpcode(S_LOAD_DWORDX3_IMM)
               ? 12
               : bit_floor(std::min<unsigned>(alignTo(size, 4), 64));
  unsigned widest =
      kind == AddressKind::Scratch && build.facts.reachesScratchByBuffer ? 4
                                                                         : 16;
  auto takesAnyAddress = [&] {
    return kind == AddressKind::Global &&
           module.machine.getSubtargetImpl(function)->checkFeatures(
               "+unaligned-access-mode,+unaligned-buffer-access");
  };
  if (kind == AddressKind::LDS || (alignment < 4 && !takesAnyAddress()))
    widest = std::min<uint64_t>(widest, alignment);
  size = std::min(size, widest);
  return size < 4 ? bit_floor(size) : size / 4 * 4;
}

/// The IR knows a variable's alignment, but not the place that it was given.
static uint64_t getAlignment(Builder &build, Reg address,
                             const MemoryAccess &access) {
  if (access.addressSpace != LOCAL_ADDRESS)
    return access.alignment;
  unsigned zeros = build.getKnown(address).countMinTrailingZeros();
  return std::max<uint64_t>(access.alignment, 1 << std::min(zeros, 4u));
}

Bytes Translator::load(Reg address, unsigned size, MemoryAccess access,
                       bool isScalarLoad) {
  Bytes bytes;
  AddressKind kind =
      isScalarLoad ? AddressKind::Scalar : getAddressKind(access.addressSpace);
  for (Align whole(getAlignment(build, address, access));
       bytes.size() < size;) {
    access.alignment = commonAlignment(whole, bytes.size()).value();
    unsigned piece = getPieceSize(kind, size - bytes.size(), access.alignment);
    mlir::Type type = build.getType(isScalarLoad ? Bank::SGPR : Bank::VGPR,
                                    Shape::scalar(8 * std::max(piece, 4u)));
    Reg place = formAddress(address, bytes.size(), kind);
    bool isConstant = isScalarLoad && access.addressSpace == CONSTANT_ADDRESS;
    mlir::Operation *inst =
        isConstant ? constantLoads.lookup({place, piece}) : nullptr;
    if (!inst || !build.isAvailable(inst)) {
      inst = build.emit(piece < 4 ? G_ZEXTLOAD : G_LOAD, type, {place});
      attach(InstOp(inst), access, piece);
      if (isConstant)
        constantLoads[{place, piece}] = inst;
    }
    if (piece < 4)
      build.noteBelow(inst->getResult(0), 1 << 8 * piece);
    appendBytes(bytes, inst->getResult(0),
                std::min<unsigned>(piece, size - bytes.size()));
  }
  return bytes;
}

void Translator::store(Reg address, ArrayRef<Byte> bytes, MemoryAccess access) {
  AddressKind kind = getAddressKind(access.addressSpace);
  Align whole(getAlignment(build, address, access));
  for (unsigned at = 0, piece; at < bytes.size(); at += piece) {
    access.alignment = commonAlignment(whole, at).value();
    piece = getPieceSize(kind, bytes.size() - at, access.alignment);
    Reg data = build.gather(bytes.slice(at, piece),
                            Shape::scalar(8 * std::max(piece, 4u)));
    attach(build.emit(G_STORE, {}, {data, formAddress(address, at, kind)}),
           access, piece);
  }
}

void Translator::translateLoad(const LoadInst &op) {
  if (!checkWidth(op.getPointerOperandType(), 64))
    return;
  Reg address = getWhole(op.getPointerOperand());
  unsigned size = dataLayout.getTypeStoreSize(op.getType()), skipped = 0;
  MemoryAccess access =
      describe(op, op.getPointerOperand(), op.getAlign(),
               MemoryAccess::Load | (isUnwritten(op) ? NoClobber : 0));
  access.ordering = op.getOrdering();
  // The scalar cache reads whole words, so the place within one must be known.
  KnownBits inWord = build.getKnown(address).trunc(2);
  bool isScalarLoad = isScalar(address) && isUnwritten(op) &&
                      (op.getAlign() >= 4 || inWord.isConstant());
  if (isScalarLoad && op.getAlign() < 4) {
    skipped = inWord.getConstant().getZExtValue();
    address = build.sub(address, skipped);
    access.alignment = 4;
  }
  Bytes raw = load(address, skipped + size, access, isScalarLoad);
  define(op, fromMemory(ArrayRef(raw).drop_front(skipped), op.getType()));
  // Other loads may share the register, and they promise no range.
  if (op.hasMetadata(LLVMContext::MD_range) &&
      (op.getType()->isIntegerTy(32) || op.getType()->isIntegerTy(64)))
    define(op, build.note(build.opaqueCopy(getWhole(&op)),
                          computeKnownBits(&op, dataLayout)));
}

void Translator::translateStore(const StoreInst &op) {
  if (!checkWidth(op.getPointerOperandType(), 64))
    return;
  MemoryAccess access =
      describe(op, op.getPointerOperand(), op.getAlign(), MemoryAccess::Store);
  access.ordering = op.getOrdering();
  Bytes raw =
      toMemory(get(op.getValueOperand()), op.getValueOperand()->getType());
  store(getWhole(op.getPointerOperand()), raw, access);
}

static std::optional<unsigned> getAtomicOpcode(AtomicRMWInst::BinOp operation) {
  using Atomic = AtomicRMWInst;
  static constexpr std::pair<Atomic::BinOp, unsigned> opcodes[] = {
      {Atomic::Xchg, G_ATOMICRMW_XCHG},
      {Atomic::Add, G_ATOMICRMW_ADD},
      {Atomic::Sub, G_ATOMICRMW_SUB},
      {Atomic::And, G_ATOMICRMW_AND},
      {Atomic::Or, G_ATOMICRMW_OR},
      {Atomic::Xor, G_ATOMICRMW_XOR},
      {Atomic::Max, G_ATOMICRMW_MAX},
      {Atomic::Min, G_ATOMICRMW_MIN},
      {Atomic::UMax, G_ATOMICRMW_UMAX},
      {Atomic::UMin, G_ATOMICRMW_UMIN},
      {Atomic::FAdd, G_ATOMICRMW_FADD},
      {Atomic::FMax, G_ATOMICRMW_FMAX},
      {Atomic::FMin, G_ATOMICRMW_FMIN},
      {Atomic::USubCond, G_ATOMICRMW_USUB_COND},
      {Atomic::USubSat, G_ATOMICRMW_USUB_SAT},
      {Atomic::UIncWrap, G_ATOMICRMW_UINC_WRAP},
      {Atomic::UDecWrap, G_ATOMICRMW_UDEC_WRAP}};
  for (auto [known, opcode] : opcodes)
    if (known == operation)
      return opcode;
  return std::nullopt;
}

/// LLVM has made a loop of compare-and-swap from all that the chip lacks.
void Translator::translateAtomic(const Instruction &op) {
  const Value *pointer = op.getOperand(0), *operand = op.getOperand(1);
  auto *update = dyn_cast<AtomicRMWInst>(&op);
  auto *swap = dyn_cast<AtomicCmpXchgInst>(&op);
  std::optional<unsigned> opcode =
      update ? getAtomicOpcode(update->getOperation()) : G_ATOMIC_CMPXCHG;
  unsigned size = getSize(operand->getType());
  if (!opcode || (size != 4 && size != 8) ||
      !checkWidth(pointer->getType(), 64))
    return refuse("no instruction does this atomic operation");
  MemoryAccess access = describe(op, pointer, Align(size),
                                 MemoryAccess::Load | MemoryAccess::Store);
  access.ordering = update ? update->getOrdering() : swap->getSuccessOrdering();
  Reg value = getWhole(operand);
  SmallVector<Input, 4> inputs = {
      formAddress(getWhole(pointer), 0, getAddressKind(access.addressSpace)),
      value};
  if (swap) {
    access.failureOrdering = swap->getFailureOrdering();
    inputs.push_back(getWhole(swap->getNewValOperand()));
  }
  // No shape says bf16.
  if (opcode == G_ATOMICRMW_FADD &&
      operand->getType()->getScalarType()->isBFloatTy()) {
    opcode = G_INTRINSIC_W_SIDE_EFFECTS;
    inputs.insert(inputs.begin(), build.name("gcn.atomic.pk.add.bf16"));
  }
  InstOp inst =
      build.emit(*opcode, build.getType(Bank::VGPR, getShape(value)), inputs);
  attach(inst, access, size);
  Bytes result;
  appendBytes(result, inst->getResult(0), size);
  if (swap)
    result.push_back(
        {build.compare(CmpInst::ICMP_EQ, inst->getResult(0), value)});
  define(op, result);
}

uint32_t banking::getSyncFlags(const Instruction &op) {
  if (!op.hasMetadata(LLVMContext::MD_mmra))
    return 0;
  MMRAMetadata tags(op);
  auto has = [&](StringRef space) {
    return tags.hasTag("amdgpu-synchronize-as", space);
  };
  return (has("local") ? InstProperties::syncsLocal : 0) |
         (has("global") ? InstProperties::syncsGlobal : 0);
}

void Translator::translateFence(const FenceInst &op) {
  auto scope =
      RefAttr::get(build.ops.getContext(), RefKind::Scope,
                   *op.getContext().getSyncScopeName(op.getSyncScopeID()));
  build
      .emit(ATOMIC_FENCE, {},
            {int64_t(op.getOrdering()), Operand::attribute(scope)})
      .getProperties()
      .flags = getSyncFlags(op);
}
