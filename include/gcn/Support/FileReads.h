//===- FileReads.h - Which files the library reads --------------*- C++ -*-===//
//
// An input may name further files: patterns include others, a module names
// libraries, and a launch names arrays. A tool must write over none of them.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_SUPPORT_FILEREADS_H
#define GCN_SUPPORT_FILEREADS_H

#include "llvm/ADT/StringRef.h"

#include <functional>

namespace gcn {

/// Set it before any other thread uses the library. Any thread may call it.
inline std::function<void(llvm::StringRef path)> fileReadObserver;

inline void noteFileRead(llvm::StringRef path) {
  if (fileReadObserver)
    fileReadObserver(path);
}

} // namespace gcn

#endif // GCN_SUPPORT_FILEREADS_H
