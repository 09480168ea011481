//===- DebugValues.h - From assignments to LLVM's DBG_VALUEs ----*- C++ -*-===//

#ifndef GCN_LIB_BRIDGE_DEBUGVALUES_H
#define GCN_LIB_BRIDGE_DEBUGVALUES_H

#include "gcn/Bridge/IRLinks.h"
#include "gcn/Dialect/Variables.h"

namespace llvm {
class MachineBasicBlock;
class MachineInstr;
} // namespace llvm

namespace gcn {

/// LLVM follows a variable from there on, through copies and spills, until its
/// register is overwritten.
class DebugValueWriter {
public:
  explicit DebugValueWriter(IRLinks &links) : links(links) {}

  /// Call it for the instructions of a block in their order.
  void note(InstOp inst, llvm::MachineInstr &instr);
  void
  write(FuncOp func,
        const llvm::DenseMap<mlir::Block *, llvm::MachineBasicBlock *> &blocks);

private:
  /// An operand that is a marked value.
  struct Anchor {
    llvm::MachineInstr *instr;
    ValueMark mark;
    /// Rises with the place of the DBG_VALUE in its block. 0 is the top.
    unsigned order;
  };

  void insert(const VariableAssignment &assignment,
              llvm::MachineBasicBlock &block, const Anchor *place,
              bool isValue);

  IRLinks &links;
  llvm::DenseMap<int64_t, llvm::SmallVector<Anchor, 1>> anchors;
  unsigned count = 0;
};

} // namespace gcn

#endif // GCN_LIB_BRIDGE_DEBUGVALUES_H
