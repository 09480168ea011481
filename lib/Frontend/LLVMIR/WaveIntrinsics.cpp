//===- WaveIntrinsics.cpp - Ids, lanes and barriers -----------------------===//

#include "Translator.h"
#include "llvm/IR/Constants.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;

static bool readsOneLane(Intrinsic::ID id) {
  return id == Intrinsic::amdgcn_readlane ||
         id == Intrinsic::amdgcn_readfirstlane;
}

/// The hardware moves a word at a time. The data operands come first, except
/// that `writelane` has its lane between them.
static void translateLaneMove(Translator &t, const CallInst &call) {
  Builder &build = t.build;
  Intrinsic::ID id = call.getIntrinsicID();
  if (call.getType()->isAggregateType())
    return t.refuse("it moves numbers, not aggregates");
  SmallVector<Input, 8> inputs = t.getHardwareInputs(call);
  bool hasOld = id == Intrinsic::amdgcn_update_dpp ||
                id == Intrinsic::amdgcn_set_inactive ||
                id == Intrinsic::amdgcn_permlane16 ||
                id == Intrinsic::amdgcn_permlanex16;
  auto isData = [&](unsigned index) {
    return !index || index == (hasOld                              ? 1
                               : id == Intrinsic::amdgcn_writelane ? 2
                                                                   : 0);
  };
  if (inputs.size() != call.arg_size() + 1)
    return;
  for (auto [index, input] : enumerate(drop_begin(inputs)))
    if (input.value &&
        (!isData(index) || (id == Intrinsic::amdgcn_writelane && !index)))
      input = build.toScalar(input.value);
  if (readsOneLane(id) && isScalar(inputs[1].value))
    return t.define(call, inputs[1].value);
  bool endsWholeWave =
      id == Intrinsic::amdgcn_strict_wwm || id == Intrinsic::amdgcn_wwm;
  Bank bank = readsOneLane(id) || (endsWholeWave && isScalar(inputs[1].value))
                  ? Bank::SGPR
                  : Bank::VGPR;
  Bytes result;
  for (unsigned size = t.getSize(call.getType()); result.size() < size;) {
    SmallVector<Input, 8> words = inputs;
    for (auto [index, input] : enumerate(drop_begin(words)))
      if (isData(index))
        input = build.word(input.value, result.size() / 4);
    InstOp moved = t.emitHardware(call, build.getType(bank, s32), words);
    appendBytes(result, moved->getResult(0),
                std::min<unsigned>(4, size - result.size()));
  }
  t.define(call, result);
}

static void translateBallot(Translator &t, const CallInst &call) {
  Builder &build = t.build;
  Reg test;
  if (call.getIntrinsicID() == Intrinsic::amdgcn_ballot) {
    test = t.getWhole(call.getArgOperand(0));
  } else {
    Type *type = call.getArgOperand(0)->getType();
    auto predicate =
        Predicate(cast<ConstantInt>(call.getArgOperand(2))->getZExtValue());
    ArrayRef<Byte> a = t.get(call.getArgOperand(0)),
                   b = t.get(call.getArgOperand(1));
    if (type->isVectorTy() || !t.checkWidth(type, 64) ||
        !(type->isIntegerTy() ? CmpInst::isIntPredicate(predicate)
                              : CmpInst::isFPPredicate(predicate)))
      return t.refuse("it is no comparison of two numbers");
    unsigned bits = type->getScalarSizeInBits();
    test = type->isIntegerTy()
               ? t.integers.compare(predicate, t.integers.read(a, bits),
                                    t.integers.read(b, bits))
               : build.fcompare(predicate, t.readFloat(a, type),
                                t.readFloat(b, type));
  }
  unsigned lanes = build.chip.getLanes();
  InstOp votes = build.emit(G_INTRINSIC_CONVERGENT,
                            build.getType(Bank::SGPR, Shape::scalar(lanes)),
                            {build.name("llvm.amdgcn.ballot"), test});
  Bytes result;
  if (t.checkWidth(call.getType(), 64))
    t.integers.write(t.integers.resize({votes->getResult(0), nullptr, lanes},
                                       call.getType()->getIntegerBitWidth()),
                     result);
  t.define(call, result);
}

static void translateRegisterRead(Translator &t, const CallInst &call) {
  auto *names =
      cast<MDNode>(cast<MetadataAsValue>(call.getArgOperand(0))->getMetadata());
  StringRef name = cast<MDString>(names->getOperand(0))->getString();
  unsigned size = t.getSize(call.getType()), lanes = t.build.chip.getLanes();
  if (name != (size == 8 ? "exec" : "exec_lo") &&
      (name != "exec_hi" || size != 4))
    return t.refuse("of the hardware's registers, only EXEC can be read");
  Reg active =
      t.build
          .emit(G_INTRINSIC_CONVERGENT,
                t.build.getType(Bank::SGPR, Shape::scalar(lanes)),
                {t.build.name("llvm.amdgcn.ballot"), t.build.constant(1, s1)})
          ->getResult(0);
  Bytes bytes;
  t.integers.write(t.integers.resize({active, nullptr, lanes}, 64), bytes);
  t.define(call, ArrayRef(bytes).slice(name == "exec_hi" ? 4 : 0,
                                       std::min(size, 8u)));
}

static void translateInverseBallot(Translator &t, const CallInst &call) {
  Reg mask = t.build.toScalar(t.getWhole(call.getArgOperand(0)));
  if (getWidth(mask) != t.build.chip.getLanes())
    return t.refuse("its mask is not as wide as a wave");
  t.define(call, buildCopy(t.build.ops, t.build.loc,
                           t.build.getType(Bank::LaneMask, s1), mask));
}

/// A wave is in step with itself, and only the order of its code matters.
static void translateBarrier(Translator &t, const CallInst &call) {
  Builder &build = t.build;
  Intrinsic::ID id = call.getIntrinsicID();
  constexpr int workgroup = -1;
  bool isWorkgroups =
      id == Intrinsic::amdgcn_s_barrier ||
      cast<ConstantInt>(call.getArgOperand(0))->getSExtValue() == workgroup;
  auto narrow = [&](InstOp barrier) {
    if (barrier)
      barrier.getProperties().flags = getSyncFlags(call);
  };
  if (isWorkgroups && getMostThreads(t.function) <= build.chip.getLanes()) {
    if (id != Intrinsic::amdgcn_s_barrier_signal)
      narrow(
          t.emitHardware(call, {}, {build.name("llvm.amdgcn.wave.barrier")}));
  } else if (id != Intrinsic::amdgcn_s_barrier ||
             build.chip.hasOpcode(S_BARRIER)) {
    narrow(t.callHardware(call, Bank::SGPR));
  } else {
    for (StringRef half : {"signal", "wait"})
      narrow(t.emitHardware(
          call, {}, {build.name("llvm.amdgcn.s.barrier." + half), workgroup}));
  }
}

static void translateLaneCount(Translator &t, const CallInst &call) {
  Builder &build = t.build;
  Reg addend = t.getWhole(call.getArgOperand(1));
  bool isLow = call.getIntrinsicID() == Intrinsic::amdgcn_mbcnt_lo;
  if (!isLow && build.chip.getLanes() == 32)
    return t.define(call, addend);
  Reg count = build.intrinsic(Intrinsic::getBaseName(call.getIntrinsicID()),
                              s32, {t.getWhole(call.getArgOperand(0)), addend});
  // Only a lane of the upper half has all 32 low bits below it.
  uint64_t most = isLow && build.chip.getLanes() == 64 ? 32 : 31;
  uint64_t added =
      getIntrinsic(addend.getDefiningOp()) == "llvm.amdgcn.mbcnt.lo" &&
              getConstant(addend.getDefiningOp()->getOperand(1)) == 0u
          ? 32
          : build.getKnown(addend).getMaxValue().getZExtValue();
  t.define(call, build.noteBelow(count, most + added + 1));
}

/// These lie in fields of the trap registers.
static void translatePosition(Translator &t, const CallInst &call) {
  Builder &build = t.build;
  Intrinsic::ID id = call.getIntrinsicID();
  bool isWave = id == Intrinsic::amdgcn_wave_id;
  if (!build.chip.hasFeature(isWave ? "architected-sgprs" : "clusters"))
    return t.refuse(build.chip.getName() + " does not have it");
  if (!isWave && t.function.hasFnAttribute("amdgpu-cluster-dims") &&
      t.function.getFnAttribute("amdgpu-cluster-dims").getValueAsString() ==
          "0,0,0")
    return t.define(call, build.constant(0));
  Reg fields = t.readAperture(isWave ? "ttmp8" : "ttmp6", s32);
  unsigned first = isWave                                           ? 25
                   : id == Intrinsic::amdgcn_cluster_workgroup_id_x ? 0
                   : id == Intrinsic::amdgcn_cluster_workgroup_id_y ? 4
                                                                    : 8;
  t.define(call, build.bitAnd(build.lshr(fields, first), isWave ? 31 : 15));
}

void banking::addWaveExpansions(std::vector<Expansion> &expansions) {
  using namespace Intrinsic;
  expansions.insert(
      expansions.end(),
      {{{amdgcn_workitem_id_x, amdgcn_workitem_id_y, amdgcn_workitem_id_z,
         amdgcn_workgroup_id_x, amdgcn_workgroup_id_y, amdgcn_workgroup_id_z,
         amdgcn_kernarg_segment_ptr, amdgcn_implicitarg_ptr,
         amdgcn_dispatch_ptr, amdgcn_queue_ptr, amdgcn_dispatch_id,
         amdgcn_lds_kernel_id},
        "an input register, which is requested just if it is used",
        [](Translator &t, const CallInst &call) {
          t.define(call, t.getInput(*getInput(call.getIntrinsicID())));
        }},
       {{amdgcn_wave_id, amdgcn_cluster_workgroup_id_x,
         amdgcn_cluster_workgroup_id_y, amdgcn_cluster_workgroup_id_z},
        "a field of a trap register",
        translatePosition},
       {{amdgcn_wavefrontsize},
        "a constant",
        [](Translator &t, const CallInst &call) {
          t.define(call, t.build.constant(t.build.chip.getLanes()));
        }},
       {{amdgcn_mbcnt_lo, amdgcn_mbcnt_hi},
        "with the range of the result known",
        translateLaneCount},
       {{amdgcn_readlane, amdgcn_readfirstlane, amdgcn_writelane,
         amdgcn_update_dpp, amdgcn_mov_dpp, amdgcn_permlane16,
         amdgcn_permlanex16, amdgcn_permlane64, amdgcn_set_inactive,
         amdgcn_strict_wwm, amdgcn_wwm},
        "a word at a time",
        translateLaneMove},
       {{amdgcn_ballot, amdgcn_icmp, amdgcn_fcmp},
        "a lane mask as a number",
        translateBallot},
       {{amdgcn_inverse_ballot},
        "a number as a lane mask",
        translateInverseBallot},
       {{read_register, read_volatile_register},
        "EXEC alone",
        translateRegisterRead},
       {{amdgcn_s_barrier, amdgcn_s_barrier_signal, amdgcn_s_barrier_wait},
        "left out where a workgroup is one wave",
        translateBarrier},
       {{amdgcn_s_getreg, amdgcn_s_memtime, amdgcn_s_memrealtime, trap,
         debugtrap},
        "one scalar instruction",
        [](Translator &t, const CallInst &call) {
          t.callHardware(call, Bank::SGPR);
        }}});
}
