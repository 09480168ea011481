//===- MachineLiveness.h - Physical registers in Machine IR -----*- C++ -*-===//
//
// LLVM's LivePhysRegs visits every tuple that contains a register, which on
// this target is hundreds. This works on halves.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_BRIDGE_MACHINELIVENESS_H
#define GCN_LIB_BRIDGE_MACHINELIVENESS_H

#include "gcn/Machine/Registers.h"

#include <vector>

namespace llvm {
class MachineBasicBlock;
class MachineFunction;
} // namespace llvm

namespace gcn {

class MachineLiveness {
public:
  /// `atEntry` holds a value when the function starts, and `atReturn` is read
  /// once it has returned. Calls do not clobber `reserved`.
  MachineLiveness(const llvm::MachineFunction &function, const HalfSet &atEntry,
                  const HalfSet &atReturn, const HalfSet &reserved);

  /// What may be read from the top of the block on, and may hold a value there.
  const HalfSet &getLiveIn(const llvm::MachineBasicBlock &block) const;
  /// What the block writes or clobbers.
  const HalfSet &getWritten(const llvm::MachineBasicBlock &block) const;

private:
  struct BlockSets {
    HalfSet liveIn, written, defined;
  };
  std::vector<BlockSets> blocks;
};

/// The 32-bit registers that a call with this mask does not preserve.
llvm::SmallVector<PhysReg> getClobberedWords(const uint32_t *mask);

/// Covers `halves` with registers: those of `preferred` that fit, then words.
llvm::SmallVector<PhysReg> cover(HalfSet halves,
                                 llvm::SmallVector<PhysReg> preferred);

} // namespace gcn

#endif // GCN_LIB_BRIDGE_MACHINELIVENESS_H
