//===- Link.h - From an object to a code object -----------------*- C++ -*-===//

#ifndef GCN_OBJECT_LINK_H
#define GCN_OBJECT_LINK_H

#include "llvm/Support/Error.h"

#include <string>

namespace gcn {

/// Links one relocatable object with LLD. A symbol that it does not define is
/// an error, since no loader would supply it.
llvm::Expected<std::string> linkCodeObject(llvm::StringRef object);

/// The version of an object, or of the assembly for one.
unsigned readCodeObjectVersion(llvm::StringRef output);

} // namespace gcn

#endif // GCN_OBJECT_LINK_H
