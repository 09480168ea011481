//===- HighRegisters.h - VGPRs beyond the first 256 -------------*- C++ -*-===//
//
// An instruction holds eight bits of a VGPR's number. On chips with more VGPRs,
// `s_set_vgpr_msb` sets two more for each of three sources and the result.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_BRIDGE_HIGHREGISTERS_H
#define GCN_BRIDGE_HIGHREGISTERS_H

#include "gcn/Machine/Registers.h"

#include "llvm/Support/Error.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace gcn {

/// What an instruction's encoding holds of the register.
PhysReg getLowRegister(PhysReg reg);

/// Gives each VGPR of decoded instructions the high bits that are in force.
llvm::Error addHighBits(llvm::MachineFunction &function);
/// Fails if some VGPR has other high bits than those in force.
llvm::Error checkHighRegisters(const llvm::MachineFunction &function);

} // namespace gcn

#endif // GCN_BRIDGE_HIGHREGISTERS_H
