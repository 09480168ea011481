//===- MemoryModel.cpp - What an access may pass --------------------------===//

#include "gcn/Dialect/MemoryModel.h"
#include "gcn/Dialect/Banked.h"
#include "gcn/Machine/Instructions.h"

#include "llvm/MC/MCInstrDesc.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace gcn;
using namespace llvm;

static constexpr unsigned allSpaces = (1 << NumMemorySpaces) - 1;

unsigned gcn::getSpaces(unsigned addressSpace) {
  switch (addressSpace) {
  case AMDGPUAS::CONSTANT_ADDRESS:
  case AMDGPUAS::CONSTANT_ADDRESS_32BIT:
    return 0;
  case AMDGPUAS::GLOBAL_ADDRESS:
  case AMDGPUAS::BUFFER_FAT_POINTER:
  case AMDGPUAS::BUFFER_RESOURCE:
  case AMDGPUAS::BUFFER_STRIDED_POINTER:
    return 1 << GlobalSpace;
  case AMDGPUAS::LOCAL_ADDRESS:
    return 1 << LDSSpace;
  case AMDGPUAS::PRIVATE_ADDRESS:
    return 1 << PrivateSpace;
  default:
    return allSpaces;
  }
}

MemoryEffect gcn::getMemoryEffect(unsigned opcode,
                                  ArrayRef<MemoryAttr> accesses) {
  const MCInstrDesc &desc = getDesc(opcode);
  MemoryEffect effect;
  effect.writes = desc.mayStore();
  effect.isFence = desc.hasUnmodeledSideEffects() || desc.isCall() ||
                   isInlineAssembly(opcode) ||
                   ((desc.mayLoad() || desc.mayStore()) && accesses.empty());
  // An intrinsic's opcode claims every effect, and its accesses say which.
  if (desc.isPreISelOpcode() && !accesses.empty())
    effect = {};
  effect.isUnwritten = !accesses.empty();
  unsigned written = 0;
  for (MemoryAttr attr : accesses) {
    const MemoryAccess &access = attr.getAccess();
    bool stores = access.flags & MemoryAccess::Store;
    unsigned spaces = access.flags & MemoryAccess::Invariant && !stores
                          ? 0
                          : getSpaces(access.addressSpace);
    effect.spaces |= spaces;
    effect.writes |= stores;
    written |= stores ? spaces : 0;
    effect.isFence |= access.isOrdered();
    effect.isUnwritten &= !spaces || access.flags & NoClobber;
  }
  effect.isUnwritten &= !effect.writes && !effect.isFence;
  if (effect.isFence || (effect.writes && !effect.spaces))
    effect.spaces = allSpaces;
  else if (written || !effect.writes)
    effect.readOnlySpaces = effect.spaces & ~written;
  return effect;
}

/// Only equal lists are compared. That covers what front ends write for loads
/// into LDS, and needs no look at the metadata.
bool gcn::haveDisjointScopes(ArrayRef<MemoryAttr> first,
                             ArrayRef<MemoryAttr> second) {
  auto excludes = [](MemoryAttr a, MemoryAttr b) {
    int scopes = b.getAccess().nodes[MemoryAccess::Scope];
    return scopes >= 0 && a.getAccess().nodes[MemoryAccess::NoAlias] == scopes;
  };
  for (MemoryAttr a : first)
    for (MemoryAttr b : second)
      if (!excludes(a, b) && !excludes(b, a))
        return false;
  return !first.empty() && !second.empty();
}
