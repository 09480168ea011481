//===- Errata.h - Applying the table of errata ------------------*- C++ -*-===//

#ifndef GCN_LIB_BRIDGE_ERRATA_H
#define GCN_LIB_BRIDGE_ERRATA_H

#include "gcn/Machine/Errata.h"

namespace llvm {
class MachineFunction;
class MachineInstr;
} // namespace llvm

namespace gcn {

/// Removes from final code all that getErrata() lists for the chip. A second
/// run changes nothing.
void applyErrata(llvm::MachineFunction &function, const Chip &chip);

/// Applies the remedy for an erratum of one instruction, unless the code around
/// it already has. Returns whether the instruction is still there.
bool repair(llvm::MachineInstr &instr, const Erratum &erratum,
            const Chip &chip);

} // namespace gcn

#endif // GCN_LIB_BRIDGE_ERRATA_H
