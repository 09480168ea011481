//===- Caches.cpp - Which waves share which caches ------------------------===//

#include "Caches.h"

#include "../Builder.h"
#include "Ordering.h"

using namespace llvm;
using namespace llvm::amdhsa;
using namespace gcn;
using namespace gcn::sim;

/// No atomic load or store is wider.
static constexpr unsigned maxAtomicBytes = 8;

CacheLayout::CacheLayout(const Kernel &kernel) {
  const Chip &chip = kernel.chip;
  const kernel_descriptor_t &descriptor = kernel.descriptor;
  if (chip.generation == 9)
    spansUnits =
        descriptor.compute_pgm_rsrc3 & COMPUTE_PGM_RSRC3_GFX90A_TG_SPLIT;
  else
    spansUnits =
        !chip.hasGfx1250Insts &&
        (descriptor.compute_pgm_rsrc1 & COMPUTE_PGM_RSRC1_GFX10_PLUS_WGP_MODE);
  // A gfx1250 workgroup has one cache, but two queues into it.
  keepsVectorOrder = !spansUnits && !chip.hasGfx1250Insts;
  needsWriteBack =
      chip.architecture & (architecture::fromCdna3 | architecture::cdna5);
  // llvm-project 175865, which came after LLVM 22's memory model.
  keepsControlOrder = !chip.hasGfx1250Insts;
}

/// The scope that the bits of a load, a store or a cache control name.
static Scope readScope(Builder &builder, bool isScalar) {
  // LLVM's cache-policy operand. sc0 and glc are one bit.
  enum : unsigned { glc = 1, dlc = 4, sc1 = 16, scopeShift = 3 };
  unsigned policy = builder.getImmediate(OperandName::cpol);
  // SCOPE_CU, SCOPE_SE, and SCOPE_DEV or SCOPE_SYS.
  if (builder.chip.generation >= 12)
    return Scope(std::min(policy >> scopeShift & 3, 2u));
  // On gfx10 each of the two bits misses one cache.
  if (builder.chip.generation == 10 && !isScalar && !(policy & dlc))
    return policy & glc ? Scope::Workgroup : Scope::Unit;
  if (builder.chip.hasCoherentStores() || isScalar)
    return policy & glc ? Scope::Device : Scope::Unit;
  return policy & sc1   ? Scope::Device
         : policy & glc ? Scope::Workgroup
                        : Scope::Unit;
}

MemoryOperation MemoryOperation::inLds(Action action, unsigned bytes) {
  MemoryOperation operation;
  operation.action = action;
  operation.returns = action == Action::Read;
  if (action == Action::Update)
    operation.atomicity = Atomicity::Certain;
  else if (bytes <= maxAtomicBytes)
    operation.atomicity = Atomicity::Unlikely;
  return operation;
}

MemoryOperation MemoryOperation::inGlobal(Builder &builder, Action action,
                                          unsigned bytes, bool isScalar) {
  MemoryOperation operation = inLds(action, bytes);
  operation.isLds = false;
  operation.counter = isScalar                 ? Counter::Scalar
                      : action == Action::Read ? Counter::Load
                                               : Counter::Store;
  // Read-modify-writes run in L2. So do some chips' stores, with no bit set.
  bool isImplied =
      action == Action::Update ||
      (action == Action::Write && builder.chip.hasCoherentStores());
  operation.scope = isImplied ? Scope::Device : readScope(builder, isScalar);
  if (!isImplied && operation.scope != Scope::Unit)
    operation.atomicity = Atomicity::Certain;
  // On CDNA3 and CDNA4 even an atomic of workgroup scope has a bit.
  if (operation.atomicity == Atomicity::Unlikely &&
      !(builder.chip.architecture & architecture::fromCdna3) && !isScalar)
    operation.atomicity = Atomicity::Possible;
  return operation;
}

bool gcn::sim::buildCacheControl(Builder &builder) {
  StringRef name = builder.name;
  Scope scope = readScope(builder, /*isScalar=*/false);
  bool writesBack = name == "BUFFER_WBL2" || name.starts_with("GLOBAL_WB");
  SmallVector<Cache, 2> invalidated;
  if (is_contained({"BUFFER_INV", "GLOBAL_INV", "GLOBAL_WBINV"}, name)) {
    if (scope >= Scope::Workgroup)
      invalidated.push_back(Cache::Unit);
    if (scope == Scope::Device)
      invalidated.push_back(Cache::Shared);
  } else if (name.starts_with("BUFFER_WBINVL1")) {
    // gfx90a has no cache between this one and the L2 that all share.
    invalidated = {Cache::Unit, Cache::Shared};
  } else if (name == "BUFFER_GL0_INV") {
    invalidated = {Cache::Unit};
  } else if (name == "BUFFER_GL1_INV" || name == "S_GL1_INV") {
    invalidated = {Cache::Shared};
  } else if (name.starts_with("S_DCACHE_INV")) {
    invalidated = {Cache::Scalar};
  } else if (!writesBack && name != "BUFFER_INVL2") {
    return false;
  }

  bool countsAsLoad = name == "GLOBAL_INV";
  Counter counter = writesBack ? Counter::Store : Counter::Load;
  builder.instruction.execute = [=](Wave &wave) {
    if (writesBack || countsAsLoad)
      wave.issue(counter);
    for (Cache cache : invalidated)
      wave.group.ordering->invalidate(wave, cache, counter);
    if (writesBack && scope == Scope::Device)
      wave.group.ordering->writeBack(wave);
  };
  return true;
}
