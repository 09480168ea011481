//===- Spelling.h - Immediates that need a chip to be read ------*- C++ -*-===//

#ifndef GCN_DIALECT_SPELLING_H
#define GCN_DIALECT_SPELLING_H

#include "gcn/Dialect/Inst.h"

namespace gcn {

/// The bits of `vmcnt(0)` depend on the chip. Where that is not known yet, the
/// operand is a string. This turns each such string under `root` into its
/// number.
mlir::LogicalResult resolveSpellings(mlir::Operation *root, const Chip &chip);

/// By LLVM's name, or else by a mnemonic of the ISA manuals.
std::optional<unsigned> findOpcodeOrMnemonic(llvm::StringRef name);

} // namespace gcn

#endif // GCN_DIALECT_SPELLING_H
