//===- Assembly.h - Assembly text, in and out -------------------*- C++ -*-===//

#ifndef GCN_OBJECT_ASSEMBLY_H
#define GCN_OBJECT_ASSEMBLY_H

#include "gcn/Bridge/Target.h"

#include "mlir/IR/Location.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace gcn {

/// The target that the text's directives name, or else `asked`.
llvm::Expected<TargetName> findAssemblyTarget(llvm::StringRef text,
                                              TargetName asked);

/// A relocatable object. Errors go to the context, with their lines.
std::optional<std::string> assemble(llvm::MemoryBufferRef text,
                                    const TargetName &target,
                                    mlir::MLIRContext &context);

/// Prints the code of a function that was read from an object, and nothing else
/// that LLVM's emitter would add.
llvm::Error printListing(const llvm::MachineFunction &function,
                         llvm::raw_ostream &out);

/// Prints what keeps the instruction prefetcher within `.text`.
void printCodeEnd(const Chip &chip, llvm::raw_ostream &out);

/// A symbol's name, as the assembler reads it.
std::string quoteSymbol(llvm::StringRef name);

} // namespace gcn

#endif // GCN_OBJECT_ASSEMBLY_H
