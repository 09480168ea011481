//===- Encodability.h - Ask the encoder about an opcode ---------*- C++ -*-===//
//
// LLVM's tables of encodings are private, so they are read by encoding samples:
// instances of an encoded opcode with made-up operands.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_MACHINE_ENCODABILITY_H
#define GCN_LIB_MACHINE_ENCODABILITY_H

#include <cstdint>

namespace gcn {

class Chip;

/// Whether a sample comes back from the chip's disassembler with the same name.
bool decodesSample(const Chip &chip, unsigned encoded);

/// Whether the bytes of a sample show which of two constants is at `index`.
bool encodesDifferently(const Chip &chip, unsigned encoded, unsigned index,
                        int64_t first, int64_t second);

} // namespace gcn

#endif // GCN_LIB_MACHINE_ENCODABILITY_H
