//===- Linker.h - LLD without its global effects ----------------*- C++ -*-===//

#ifndef GCN_BRIDGE_LINKER_H
#define GCN_BRIDGE_LINKER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace gcn {

/// Puts into `output` what the command line would write to a file.
bool runLinker(llvm::ArrayRef<const char *> arguments, std::string &output,
               llvm::raw_ostream &messages);

} // namespace gcn

#endif // GCN_BRIDGE_LINKER_H
