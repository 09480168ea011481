//===- Kinds.cpp - What a finished kernel really holds --------------------===//

#include "Kinds.h"
#include "Collectives.h"
#include "Host/Accesses.h"
#include "Products.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace gcn::fuzz;

/// The bits of a thread's id above those of its lane, or some of them.
static bool isNearlyUniform(const Instruction &instruction) {
  using namespace PatternMatch;
  auto id = m_Intrinsic<Intrinsic::amdgcn_workitem_id_x>();
  return match(&instruction, m_Shr(id, m_ConstantInt())) ||
         match(&instruction, m_And(id, m_Shl(m_Value(), m_ConstantInt())));
}

std::set<StringRef> gcn::fuzz::findKinds(const Case &test) {
  std::set<StringRef> kinds;
  auto note = [&](StringRef kind, bool isThere) {
    if (isThere)
      kinds.insert(kind);
  };
  note("gpu dialect", test.isGPUDialect);
  note("calls", test.outlineSeed);
  note("partial waves", test.getThreads() % test.target->waveSize);
  note("2D or 3D blocks", test.getThreads() > test.block[0]);
  note("two workgroups", test.getWorkgroups() > 1);
  for (const Instruction &instruction : instructions(test.getKernel())) {
    auto *call = dyn_cast<CallInst>(&instruction);
    Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    auto *update = dyn_cast<AtomicRMWInst>(&instruction);
    note("barriers", id == Intrinsic::amdgcn_s_barrier);
    note("flags", isa<LoadInst>(instruction) && instruction.isAtomic());
    note("nearly uniform values", isNearlyUniform(instruction));
    note("float atomics", update && update->isFloatingPointOperation());
    note("buffers", id == Intrinsic::amdgcn_make_buffer_rsrc);
    note("loads into LDS", loadsIntoLDS(id));
    note(test.target->hasAGPRs ? "MFMA" : "WMMA",
         findProduct(id, *test.target));
    note("!range", instruction.hasMetadata(LLVMContext::MD_range));
    note("!nontemporal", instruction.hasMetadata(LLVMContext::MD_nontemporal));
    note("!invariant.load",
         instruction.hasMetadata(LLVMContext::MD_invariant_load));
    note("assembly", call && call->isInlineAsm());
    note("whole-wave code", id == Intrinsic::amdgcn_strict_wwm);
    note("volatile", instruction.isVolatile());
    note("long branches", callee && !callee->isDeclaration());
    note("reductions or shuffles", Collective::get(instruction).has_value());
  }
  return kinds;
}
