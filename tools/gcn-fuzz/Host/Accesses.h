//===- Accesses.h - What instructions do to memory --------------*- C++ -*-===//

#ifndef GCN_FUZZ_HOST_ACCESSES_H
#define GCN_FUZZ_HOST_ACCESSES_H

#include "CrossLane.h"
#include "Memory.h"

#include "llvm/IR/IntrinsicsAMDGPU.h"

namespace gcn::fuzz {

/// The buffer atomics that the host knows.
inline constexpr std::pair<llvm::Intrinsic::ID, llvm::AtomicRMWInst::BinOp>
    bufferUpdates[] = {{llvm::Intrinsic::amdgcn_raw_ptr_buffer_atomic_swap,
                        llvm::AtomicRMWInst::Xchg},
                       {llvm::Intrinsic::amdgcn_raw_ptr_buffer_atomic_add,
                        llvm::AtomicRMWInst::Add},
                       {llvm::Intrinsic::amdgcn_raw_ptr_buffer_atomic_sub,
                        llvm::AtomicRMWInst::Sub},
                       {llvm::Intrinsic::amdgcn_raw_ptr_buffer_atomic_xor,
                        llvm::AtomicRMWInst::Xor},
                       {llvm::Intrinsic::amdgcn_raw_ptr_buffer_atomic_smin,
                        llvm::AtomicRMWInst::Min},
                       {llvm::Intrinsic::amdgcn_raw_ptr_buffer_atomic_umax,
                        llvm::AtomicRMWInst::UMax}};

struct Accessor {
  Memory &memory;
  /// Counted through the grid.
  unsigned thread;
  const Wave &wave;
  unsigned lane;
};

bool loadsIntoLDS(llvm::Intrinsic::ID id);

/// Loads, stores, atomics and fences, and the intrinsics for buffers and for
/// loads into LDS.
bool isAccess(const llvm::Instruction &instruction);

/// Appends the result in one lane. False if it is undefined, if metadata lies,
/// or if anything depends on the order of the threads.
bool runAccess(const llvm::Instruction &instruction, Inputs inputs,
               Accessor accessor, Elements &result);

/// Whether the block is a loop that only waits for an atomic load's value.
bool isPoll(const llvm::BasicBlock &block);

} // namespace gcn::fuzz

#endif // GCN_FUZZ_HOST_ACCESSES_H
