//===- Flags.cpp - The bits of LLVM's flags -------------------------------===//
//
// The dialect keeps these flags as LLVM numbers them, and the bridge copies
// them.
//
//===----------------------------------------------------------------------===//

#include "gcn/Dialect/Banked.h"

#include "llvm/CodeGen/MachineInstr.h"

using namespace gcn;
using Instr = llvm::MachineInstr;
using Access = llvm::MachineMemOperand;

static constexpr bool isSame(uint32_t ours, uint32_t theirs) {
  return ours == theirs;
}

static_assert(isSame(InstProperties::bundled, Instr::BundledPred) &&
              isSame(NoNaNs, Instr::FmNoNans) &&
              isSame(MayContract, Instr::FmContract) &&
              isSame(NoUnsignedWrap, Instr::NoUWrap) &&
              isSame(NoSignedWrap, Instr::NoSWrap) &&
              isSame(NoFPException, Instr::NoFPExcept) &&
              isSame(NotNegative, Instr::NonNeg) &&
              isSame(Disjoint, Instr::Disjoint) &&
              isSame(InstProperties::syncsLocal, Instr::LRSplit << 1));
static_assert(isSame(gcn::MemoryAccess::Load, Access::MOLoad) &&
              isSame(gcn::MemoryAccess::Store, Access::MOStore) &&
              isSame(gcn::MemoryAccess::Volatile, Access::MOVolatile) &&
              isSame(gcn::MemoryAccess::Invariant, Access::MOInvariant) &&
              isSame(NonTemporal, Access::MONonTemporal) &&
              isSame(NoClobber, Access::MOTargetFlag1) &&
              isSame(LastUse, Access::MOTargetFlag2));
