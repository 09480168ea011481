//===- LostWaits.h - Waits that LLVM's wait-count pass loses ----*- C++ -*-===//
//
// The memory legaliser asks for "soft" waits, which `si-insert-waitcnts` drops
// if it sees nothing in flight. It decides that before it has been round a
// loop, and it does not see a write-back. It also lets an LDS access with alias
// information pass a load into LDS that it has not tracked, and it counts
// `global_load_lds` among the LDS instructions, which the hardware does not.
// It lets a store, a barrier or a fence pass a scalar load of global memory.
//
// So the requests are noted before that pass, and checked against its result.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_BRIDGE_LOSTWAITS_H
#define GCN_LIB_BRIDGE_LOSTWAITS_H

#include "llvm/ADT/DenseMap.h"

namespace llvm {
class MachineBasicBlock;
class MachineFunction;
class MachineInstr;
class MachineMemOperand;
} // namespace llvm

namespace gcn {

class Chip;

class LostWaits {
public:
  /// Before an instruction or, without one, at the end of the block.
  using Place = std::pair<llvm::MachineBasicBlock *, llvm::MachineInstr *>;
  /// For each place, a bit for each thing that must be complete there.
  using Requests = llvm::DenseMap<Place, unsigned>;

  void note(llvm::MachineFunction &function, const Chip &chip);
  void restore(llvm::MachineFunction &function, const Chip &chip);

  /// Whether the code has its own waits for loads into LDS.
  bool trustsAuthor = false;

private:
  void hide(llvm::MachineInstr &access);
  void hideUnaffectedAccesses(llvm::MachineFunction &function,
                              const Chip &chip);

  std::vector<std::pair<llvm::MachineInstr *,
                        llvm::SmallVector<llvm::MachineMemOperand *, 1>>>
      hidden;
  Requests requests;
  /// Whether a wait can be missing even where nothing requests one.
  bool hasUntrackedLoads = false;
};

/// Adds the waits for VCC that `amdgpu-wait-sgpr-hazards` has left out.
void restoreVCCWaits(llvm::MachineFunction &function);
/// Adds those for lane masks that the hazard recogniser has left out.
void restoreMaskWaits(llvm::MachineFunction &function);
/// That recogniser sees neither into inline assembly nor into other functions.
/// This lets the vector ALU finish before a call or a return, and around a
/// statement that names a VGPR.
void drainAtUnknownCode(llvm::MachineFunction &function);

} // namespace gcn

#endif // GCN_LIB_BRIDGE_LOSTWAITS_H
