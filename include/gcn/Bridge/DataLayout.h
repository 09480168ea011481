//===- DataLayout.h - Changing a layout without moving data -----*- C++ -*-===//

#ifndef GCN_BRIDGE_DATALAYOUT_H
#define GCN_BRIDGE_DATALAYOUT_H

#include "llvm/Support/Error.h"

namespace llvm {
class DataLayout;
class Module;
} // namespace llvm

namespace gcn {

/// LLVM's code generator knows only its own layout. This gives it to `module`,
/// and fails if the module's layout puts some of its data elsewhere. A module
/// that states no layout takes any.
llvm::Error changeDataLayout(llvm::Module &module,
                             const llvm::DataLayout &layout);

} // namespace gcn

#endif // GCN_BRIDGE_DATALAYOUT_H
