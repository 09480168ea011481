//===- IRLinks.h - References into the LLVM module --------------*- C++ -*-===//
//
// Machine code points into LLVM IR for debug information and alias analysis.
// In the dialect those pointers are numbers, which stay valid when the module
// is printed and parsed.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_BRIDGE_IRLINKS_H
#define GCN_BRIDGE_IRLINKS_H

#include "gcn/Dialect/Ops.h"

namespace llvm {
class BasicBlock;
class Function;
class LLVMContext;
class MDNode;
class MemoryBufferRef;
class Module;
class SMDiagnostic;
class Value;
} // namespace llvm

namespace gcn {

class IRLinks {
public:
  /// Takes the table of nodes out of a module that print() wrote.
  explicit IRLinks(llvm::Module &module);

  /// Code refers to globals by name, so this must precede an import. It names
  /// the nameless ones as LLVM's emitter would.
  void nameGlobals();

  llvm::Module &getModule() const { return module; }

  /// -1 for null.
  int addNode(const llvm::MDNode *node);
  /// Null for an index that the table does not have.
  llvm::MDNode *getNode(int64_t index) const;
  size_t getNumNodes() const { return nodes.size(); }

  /// Numbers the values and blocks of `function`, for the calls below.
  void enter(const llvm::Function &function);
  RefAttr addValue(mlir::MLIRContext *context, const llvm::Value *value);
  const llvm::Value *getValue(RefAttr ref) const;
  std::optional<unsigned> findBlock(const llvm::BasicBlock *block) const;
  const llvm::BasicBlock *getBlock(unsigned index) const;

  /// Puts the table of nodes into the module, as `!gcn.nodes`.
  void store();
  /// The module as text, with that table.
  std::string print();
  /// The same as bitcode, which keeps the order of each value's uses.
  std::string writeBitcode();

private:
  std::string write(llvm::function_ref<void(llvm::raw_ostream &)> writer);

  llvm::Module &module;
  std::vector<llvm::MDNode *> nodes;
  llvm::DenseMap<const llvm::MDNode *, int> nodeIndices;

  std::vector<const llvm::Value *> values;
  std::vector<const llvm::BasicBlock *> blocks;
  llvm::DenseMap<const llvm::Value *, unsigned> localIndices;
};

/// Parses with the target's data layout, and does not verify. A null byte must
/// follow the text.
std::unique_ptr<llvm::Module> parseIRText(llvm::MemoryBufferRef text,
                                          llvm::SMDiagnostic &error,
                                          llvm::LLVMContext &context);

/// Parses and verifies the `llvm_ir` of a module, and gives each of the
/// module's functions that it lacks an empty definition.
std::unique_ptr<llvm::Module> loadLLVMModule(ModuleOp module,
                                             llvm::LLVMContext &context);

} // namespace gcn

#endif // GCN_BRIDGE_IRLINKS_H
