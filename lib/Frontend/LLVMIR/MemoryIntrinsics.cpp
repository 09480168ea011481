//===- MemoryIntrinsics.cpp - Transfers, apertures and special loads ------===//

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
  expansions.insert(expansions.end(),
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
                     {{stacksave},
                      "the stack pointer as the prologue leaves it",
                      [](Translator &t, const CallInst &call) {
                        t.define(call, t.readStackPointer());
                      }},
                     {{amdgcn_groupstaticsize},
                      "a constant",
                      [](Translator &t, const CallInst &call) {
                        t.define(call, t.build.constant(t.layout.ldsBytes));
                      }},
                     {{amdgcn_ds_read_tr4_b64, amdgcn_ds_read_tr6_b96,
                       amdgcn_ds_read_tr8_b64, amdgcn_ds_read_tr16_b64,
                       amdgcn_ds_load_tr4_b64, amdgcn_ds_load_tr6_b96,
                       amdgcn_ds_load_tr8_b64, amdgcn_ds_load_tr16_b128},
                      "with a folded offset",
                      translateTransposingLoad}});
}
