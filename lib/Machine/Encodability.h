//===- Encodability.h - Ask the disassembler about an opcode ----*- C++ -*-===//

#ifndef GCN_LIB_MACHINE_ENCODABILITY_H
#define GCN_LIB_MACHINE_ENCODABILITY_H

namespace gcn {

class Chip;

/// Whether an instance of the encoded opcode, with made-up operands, comes back
/// from the chip's disassembler with the same name.
bool decodesSample(const Chip &chip, unsigned encoded);

} // namespace gcn

#endif // GCN_LIB_MACHINE_ENCODABILITY_H
