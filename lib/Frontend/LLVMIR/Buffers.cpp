//===- Buffers.cpp - Buffer accesses, and loads into LDS ------------------===//

#include "Buffers.h"
#include "Translator.h"
#include "gcn/Dialect/MemoryModel.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

static bool isBufferAccess(Intrinsic::ID id) {
  StringRef name = Intrinsic::getBaseName(id);
  return name.consume_front("llvm.amdgcn.") &&
         (name.starts_with("raw.") || name.starts_with("struct.")) &&
         name.contains("buffer.");
}

std::optional<BufferOperands> BufferOperands::of(const CallBase &call) {
  if (!call.getIntrinsicID() || !isBufferAccess(call.getIntrinsicID()))
    return std::nullopt;
  StringRef name = Intrinsic::getBaseName(call.getIntrinsicID());
  // Only immediates follow the scalar offset.
  unsigned last = call.arg_size() - 1;
  while (call.paramHasAttr(last, Attribute::ImmArg))
    --last;
  return BufferOperands{
      name.ends_with(".lds") ? 0 : last - 2 - name.contains(".struct."), last};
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

static bool isVolatile(const CallInst &call) {
  return cast<ConstantInt>(call.getArgOperand(call.arg_size() - 1))
      ->isNegative();
}

/// Moves the resource and the scalar offset to SGPRs.
static void makeScalar(Translator &t, const CallInst &call,
                       BufferOperands buffer, MutableArrayRef<Input> inputs) {
  for (unsigned index : {buffer.resource, buffer.scalarOffset}) {
    if (!t.isUniform(call.getArgOperand(index)))
      t.refuse("its resource or scalar offset may differ between lanes");
    inputs[index] = t.build.toScalar(inputs[index].value);
  }
}

/// The operands start with the source, the place in LDS, and the size.
static void translateLoadToLDS(Translator &t, const CallInst &call) {
  std::optional<BufferOperands> buffer = BufferOperands::of(call);
  if (!buffer && call.getArgOperand(0)->getType()->getPointerAddressSpace() !=
                     AMDGPUAS::GLOBAL_ADDRESS)
    return t.refuse("its source is neither global memory nor a buffer");
  InstOp inst =
      t.callHardware(call, Bank::VGPR, [&](MutableArrayRef<Input> inputs) {
        inputs[1] = t.build.toScalar(inputs[1].value);
        if (buffer)
          makeScalar(t, call, *buffer, inputs);
      });
  if (!inst)
    return;
  // It writes a stretch for the whole wave, so neither access has a size.
  for (auto [index, flag] :
       enumerate(std::array{MemoryAccess::Load, MemoryAccess::Store}))
    inst.getProperties().memory.push_back(MemoryAttr::get(
        inst.getContext(),
        t.describe(call, call.getArgOperand(index), Align(1),
                   flag | (isVolatile(call) ? MemoryAccess::Volatile : 0))));
}

static void translateBuffer(Translator &t, const CallInst &call) {
  StringRef name = Intrinsic::getBaseName(call.getIntrinsicID());
  if (name.ends_with(".lds"))
    return translateLoadToLDS(t, call);
  BufferOperands buffer = *BufferOperands::of(call);
  bool loads = !call.getType()->isVoidTy(), stores = buffer.resource;
  Type *type = stores ? call.getArgOperand(0)->getType() : call.getType();
  unsigned size = t.getSize(type);
  if (name.ends_with(".format") || name.contains(".tbuffer.") ||
      type->isStructTy() ||
      (type->isIntOrIntVectorTy() && type->getScalarSizeInBits() % 8) ||
      size > 16 || (size > 2 && size % 4))
    return t.borrow(call);
  InstOp inst =
      t.callHardware(call, Bank::VGPR, [&](MutableArrayRef<Input> inputs) {
        makeScalar(t, call, buffer, inputs);
        Input &offset = inputs[buffer.scalarOffset - 1];
        offset = t.formBufferOffset(offset.value);
      });
  if (!inst)
    return;
  // No shape says bf16.
  if (type->getScalarType()->isBFloatTy() && name.ends_with(".fadd"))
    inst.getProperties().operands[1] =
        t.build
            .name(Twine(name.contains(".struct.") ? "gcn.struct" : "gcn") +
                  ".buffer.atomic.pk.add.bf16")
            .operand;
  bool isOrdered = name.contains(".atomic.") || isVolatile(call);
  unsigned flags = (loads ? MemoryAccess::Load : 0) |
                   (stores ? MemoryAccess::Store : 0) |
                   (isOrdered ? MemoryAccess::Volatile : 0) |
                   (isUnwritten(call) ? NoClobber : 0);
  t.attach(
      inst,
      t.describe(call, call.getArgOperand(buffer.resource), Align(1), flags),
      size);
  if (!stores && size < 4 && getWidth(inst->getResult(0)) == 32)
    t.build.noteBelow(inst->getResult(0), 1 << 8 * size);
}

void banking::addBufferExpansions(std::vector<Expansion> &expansions) {
  using namespace Intrinsic;
  expansions.insert(
      expansions.end(),
      {{{amdgcn_make_buffer_rsrc}, "four words", translateResource},
       {{amdgcn_global_load_lds, amdgcn_load_to_lds},
        "from global memory or a buffer",
        translateLoadToLDS},
       {{},
        "in a loop over the resources, if they differ between lanes",
        translateBuffer}});
  copy_if(
      seq<ID>(amdgcn_raw_atomic_buffer_load, amdgcn_struct_tbuffer_store + 1),
      std::back_inserter(expansions.back().intrinsics), isBufferAccess);
}
