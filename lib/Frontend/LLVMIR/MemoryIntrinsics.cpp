//===- MemoryIntrinsics.cpp - Buffers, transfers and special loads --------===//

#include "Translator.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;

static void translateTransfer(Translator &t, const CallInst &call) {
  auto &transfer = cast<MemIntrinsic>(call);
  auto *length = dyn_cast<ConstantInt>(transfer.getLength());
  if (!length || length->getValue().ugt(4096) ||
      !t.checkWidth(transfer.getRawDest()->getType(), 64))
    return t.refuse("LLVM did not make a loop of it");
  unsigned size = length->getZExtValue();
  Bytes bytes;
  if (auto *copy = dyn_cast<MemTransferInst>(&call))
    bytes = t.load(t.getWhole(copy->getRawSource()), size,
                   t.describe(call, copy->getRawSource(),
                              copy->getSourceAlign().valueOrOne(),
                              MemoryAccess::Load));
  else
    bytes.assign(size, t.get(cast<MemSetInst>(call).getValue()).front());
  t.store(t.getWhole(transfer.getRawDest()), bytes,
          t.describe(call, transfer.getRawDest(),
                     transfer.getDestAlign().valueOrOne(),
                     MemoryAccess::Store));
}

static void translateResource(Translator &t, const CallInst &call) {
  Builder &build = t.build;
  Reg base = t.getWhole(call.getArgOperand(0)),
      stride = build.bitAnd(t.getWhole(call.getArgOperand(1)), 0xffff);
  Reg size = t.getWhole(call.getArgOperand(2)),
      flags = t.getWhole(call.getArgOperand(3));
  if (getWidth(base) != 64)
    return t.refuse("its base is not a 64-bit address");
  Reg low = build.word(base, 0), high = build.word(base, 1);
  if (!build.facts.hasWideBufferSize)
    return t.define(call, build.merge({low,
                                       build.bitOr(build.bitAnd(high, 0xffff),
                                                   build.shl(stride, 16)),
                                       build.word(size, 0), flags}));
  // The size starts at bit 57, the stride at 108, and the flags at 124.
  Reg rest = build.lshr(size, 7);
  t.define(
      call,
      build.merge({low, build.bitOr(high, build.shl(build.word(size, 0), 25)),
                   build.word(rest, 0),
                   build.bitOr(build.word(rest, 1),
                               build.bitOr(build.shl(stride, 12),
                                           build.shl(flags, 28)))}));
}

/// The operands end with the resource, the two offsets and the cache policy.
static void translateBuffer(Translator &t, const CallInst &call) {
  unsigned first = call.arg_size() - 4;
  const Value *resource = call.getArgOperand(first);
  Type *type = first ? call.getArgOperand(0)->getType() : call.getType();
  unsigned size = t.getSize(type);
  if (!t.isUniform(resource) || !t.isUniform(call.getArgOperand(first + 2)))
    return t.refuse("its resource or scalar offset may differ between lanes");
  if (type->getScalarSizeInBits() % 8 || size > 16 || (size > 2 && size % 4))
    return t.refuse("no instruction moves that many bytes");
  bool addsBFloats = type->getScalarType()->isBFloatTy() &&
                     call.getCalledFunction()->getName().contains(".fadd");
  InstOp inst =
      t.callHardware(call, Bank::VGPR, [&](MutableArrayRef<Input> inputs) {
        inputs[first] = t.build.toScalar(inputs[first].value);
        inputs[first + 1] = t.formBufferOffset(inputs[first + 1].value);
        inputs[first + 2] = t.build.toScalar(inputs[first + 2].value);
      });
  if (!inst)
    return;
  if (addsBFloats)
    inst.getProperties().operands[1] =
        t.build.name("gcn.buffer.atomic.pk.add.bf16").operand;
  bool loads = !call.getType()->isVoidTy(), stores = first;
  bool isVolatile =
      (loads && stores) ||
      cast<ConstantInt>(call.getArgOperand(first + 3))->isNegative();
  unsigned flags = (loads ? MemoryAccess::Load : 0) |
                   (stores ? MemoryAccess::Store : 0) |
                   (isVolatile ? MemoryAccess::Volatile : 0);
  t.attach(inst, t.describe(call, resource, Align(1), flags), size);
  if (!stores && size < 4 && getWidth(inst->getResult(0)) == 32)
    t.build.noteBelow(inst->getResult(0), 1 << 8 * size);
}

static void translateTransposingLoad(Translator &t, const CallInst &call) {
  MemoryAccess access =
      t.describe(call, call.getArgOperand(0), Align(4), MemoryAccess::Load);
  if (InstOp inst =
          t.callHardware(call, Bank::VGPR, [&](MutableArrayRef<Input> inputs) {
            inputs[0] = t.formAddress(inputs[0].value, 0,
                                      getAddressKind(access.addressSpace));
          }))
    t.attach(inst, access, t.getSize(call.getType()));
}

/// The operands start with the source, the place in LDS, and the size.
static void translateLoadToLDS(Translator &t, const CallInst &call) {
  const Value *source = call.getArgOperand(0);
  unsigned space = source->getType()->getPointerAddressSpace();
  bool isBuffer =
      call.getIntrinsicID() == Intrinsic::amdgcn_raw_ptr_buffer_load_lds;
  if (isBuffer ? !t.isUniform(source) || !t.isUniform(call.getArgOperand(4))
               : space != AMDGPUAS::GLOBAL_ADDRESS)
    return t.refuse("its source is neither global memory nor a uniform buffer");
  InstOp inst =
      t.callHardware(call, Bank::VGPR, [&](MutableArrayRef<Input> inputs) {
        for (unsigned index : isBuffer ? SmallVector{0, 1, 4} : SmallVector{1})
          inputs[index] = t.build.toScalar(inputs[index].value);
      });
  if (!inst)
    return;
  // It writes a stretch for the whole wave, so neither access has a size.
  bool isVolatile =
      cast<ConstantInt>(call.getArgOperand(call.arg_size() - 1))->isNegative();
  for (auto [index, flag] :
       enumerate(std::array{MemoryAccess::Load, MemoryAccess::Store}))
    inst.getProperties().memory.push_back(MemoryAttr::get(
        inst.getContext(),
        t.describe(call, call.getArgOperand(index), Align(1),
                   flag | (isVolatile ? MemoryAccess::Volatile : 0))));
}

static void translateApertureTest(Translator &t, const CallInst &call) {
  Builder &build = t.build;
  Reg high = build.word(t.getWhole(call.getArgOperand(0)), 1);
  bool isShared = call.getIntrinsicID() == Intrinsic::amdgcn_is_shared;
  // The lane's number and the offset take the low 58 bits of such an address.
  if (!isShared && build.facts.hasGlobalScratch)
    return t.define(
        call,
        build.compare(
            CmpInst::ICMP_ULT,
            build.bitXor(high, t.readAperture("src_flat_scratch_base_hi", s32)),
            1 << 26));
  t.define(call, build.compare(
                     CmpInst::ICMP_EQ, high,
                     build.word(t.readAperture(isShared ? "src_shared_base"
                                                        : "src_private_base"),
                                1)));
}

void banking::addMemoryExpansions(std::vector<Expansion> &expansions) {
  using namespace Intrinsic;
  expansions.insert(
      expansions.end(),
      {{{Intrinsic::memcpy, memcpy_inline, Intrinsic::memmove,
         Intrinsic::memset, memset_inline},
        "loads and stores, in a loop past 256 bytes",
        translateTransfer},
       {{ptrmask},
        "an `and`",
        [](Translator &t, const CallInst &call) {
          t.mapIntegers(
              call, 2,
              [&](ArrayRef<Int> in) {
                return t.integers.logic(G_AND, in[0], in[1]);
              },
              64);
        }},
       {{amdgcn_is_shared, amdgcn_is_private},
        "a comparison with the aperture",
        translateApertureTest},
       {{amdgcn_groupstaticsize},
        "a constant",
        [](Translator &t, const CallInst &call) {
          t.define(call, t.build.constant(t.layout.ldsBytes));
        }},
       {{amdgcn_make_buffer_rsrc}, "four words", translateResource},
       {{amdgcn_raw_ptr_buffer_load,
         amdgcn_raw_ptr_buffer_store,
         amdgcn_raw_buffer_load,
         amdgcn_raw_buffer_store,
         amdgcn_raw_ptr_buffer_atomic_swap,
         amdgcn_raw_ptr_buffer_atomic_cmpswap,
         amdgcn_raw_ptr_buffer_atomic_add,
         amdgcn_raw_ptr_buffer_atomic_sub,
         amdgcn_raw_ptr_buffer_atomic_smin,
         amdgcn_raw_ptr_buffer_atomic_smax,
         amdgcn_raw_ptr_buffer_atomic_umin,
         amdgcn_raw_ptr_buffer_atomic_umax,
         amdgcn_raw_ptr_buffer_atomic_and,
         amdgcn_raw_ptr_buffer_atomic_or,
         amdgcn_raw_ptr_buffer_atomic_xor,
         amdgcn_raw_ptr_buffer_atomic_inc,
         amdgcn_raw_ptr_buffer_atomic_dec,
         amdgcn_raw_ptr_buffer_atomic_fadd,
         amdgcn_raw_ptr_buffer_atomic_fmin,
         amdgcn_raw_ptr_buffer_atomic_fmax},
        "with a uniform resource",
        translateBuffer},
       {{amdgcn_global_load_lds, amdgcn_load_to_lds,
         amdgcn_raw_ptr_buffer_load_lds},
        "from global memory or a uniform buffer",
        translateLoadToLDS},
       {{amdgcn_ds_read_tr4_b64, amdgcn_ds_read_tr6_b96, amdgcn_ds_read_tr8_b64,
         amdgcn_ds_read_tr16_b64, amdgcn_ds_load_tr4_b64,
         amdgcn_ds_load_tr6_b96, amdgcn_ds_load_tr8_b64,
         amdgcn_ds_load_tr16_b128},
        "with a folded offset",
        translateTransposingLoad}});
}
