//===- Lift.h - From a code object to gcn IR --------------------*- C++ -*-===//

#ifndef GCN_LIB_FRONTEND_ASSEMBLY_LIFT_H
#define GCN_LIB_FRONTEND_ASSEMBLY_LIFT_H

#include "gcn/Object/CodeObject.h"

namespace llvm {
class MCDisassembler;
} // namespace llvm

namespace gcn::lift {

/// The symbol that stands for the start of the Nth section of data.
std::string getSectionSymbol(unsigned index);

/// Fills `code` with the function's blocks and instructions. Its module must
/// declare the object's symbols.
llvm::Error decode(const CodeObject &object,
                   const CodeObject::Function &function,
                   const llvm::MCDisassembler &disassembler,
                   llvm::MachineFunction &code);

/// The assembly for the object's target, data, descriptors and metadata.
std::string printData(const CodeObject &object);

} // namespace gcn::lift

#endif // GCN_LIB_FRONTEND_ASSEMBLY_LIFT_H
