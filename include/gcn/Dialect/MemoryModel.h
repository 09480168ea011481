//===- MemoryModel.h - What an access may pass ------------------*- C++ -*-===//
//
// Whether an access may move, merge with another or use the scalar cache is
// decided here and nowhere else, from LLVM's memory model for AMDGPU.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_DIALECT_MEMORYMODEL_H
#define GCN_DIALECT_MEMORYMODEL_H

#include "gcn/Dialect/Attributes.h"

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace gcn {

/// No byte is in two of these.
enum MemorySpace : unsigned {
  GlobalSpace,
  LDSSpace,
  PrivateSpace,
  NumMemorySpaces
};

/// A bit for each MemorySpace that a pointer may reach.
unsigned getSpaces(unsigned addressSpace);

/// What one instruction does to memory. Two instructions may swap unless they
/// share a space and one of them writes or is a fence.
struct MemoryEffect {
  bool touches(unsigned space) const { return spaces >> space & 1; }

  /// A bit for each MemorySpace. A load of constant memory has none.
  unsigned spaces = 0;
  /// Those of them that it only reads.
  unsigned readOnlySpaces = 0;
  bool writes = false;
  /// A fence or barrier, an atomic or volatile access, or anything unknown. It
  /// touches all spaces, and is neither merged nor deleted.
  bool isFence = false;
  /// A load that gives what memory held when the kernel started. It may rise
  /// above any write, though no later write may rise above it.
  bool isUnwritten = false;
};

MemoryEffect getMemoryEffect(unsigned opcode,
                             llvm::ArrayRef<MemoryAttr> accesses);

/// Whether their alias scopes say that two accesses share no byte.
bool haveDisjointScopes(llvm::ArrayRef<MemoryAttr> first,
                        llvm::ArrayRef<MemoryAttr> second);

/// Whether the load gives what memory held when the kernel started. Only such a
/// load may use the scalar cache, which no store updates.
bool isUnwritten(const llvm::Instruction &load);

/// Works out isUnwritten for the loads of a kernel, and keeps the answers in
/// LLVM's `!amdgpu.noclobber`.
void markUnwrittenLoads(llvm::Function &kernel);

/// Only takes that mark from the loads that may see another thread's write.
/// LLVM's own analysis overlooks those.
void unmarkSynchronizedLoads(llvm::Function &kernel);

/// Has those barriers, with their fences, order only LDS that cannot affect
/// what a global load gives. The unwritten loads must be marked.
void narrowBarriers(llvm::Function &kernel);

} // namespace gcn

#endif // GCN_DIALECT_MEMORYMODEL_H
