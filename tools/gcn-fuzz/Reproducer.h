//===- Reproducer.h - A failure as files for gcnc and gcn-run ---*- C++ -*-===//

#ifndef GCN_FUZZ_REPRODUCER_H
#define GCN_FUZZ_REPRODUCER_H

#include "Files.h"
#include "Trial.h"

namespace gcn::fuzz {

/// In the language in which the compiler gets it.
void printKernel(const Case &test, llvm::raw_ostream &out);

/// The shell's line that compiles and runs a reproducer.
std::string getCommands(const Case &test, const Route &route);

/// Writes the kernel, whose first lines say how to run it, `launch.json` and
/// its arrays.
llvm::Error writeReproducer(Files &files, llvm::StringRef folder,
                            const Case &test, const Route &route);

} // namespace gcn::fuzz

#endif // GCN_FUZZ_REPRODUCER_H
