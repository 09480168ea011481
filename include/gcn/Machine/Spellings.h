//===- Spellings.h - Names from the ISA manuals -----------------*- C++ -*-===//

#ifndef GCN_MACHINE_SPELLINGS_H
#define GCN_MACHINE_SPELLINGS_H

#include "gcn/Machine/Chip.h"

namespace gcn {

/// Whether the immediate at `index` can have a field of this name on some chip,
/// as in `vmcnt(0) lgkmcnt(0)`, `sc1` or `hwreg(mode, 0, 4)`.
bool isFieldName(unsigned opcode, unsigned index, llvm::StringRef name);

/// Empty unless names give back exactly these bits.
std::string spellFields(const Chip &chip, unsigned opcode, unsigned index,
                        int64_t value);
llvm::Expected<int64_t> readFields(const Chip &chip, unsigned opcode,
                                   unsigned index, llvm::StringRef text);

/// Empty unless the immediate reads better as a float.
std::string spellFloat(unsigned opcode, unsigned index, int64_t value);
/// Its bits in the operand's format.
std::optional<int64_t> readFloat(unsigned opcode, unsigned index, double value);

/// The opcode for a mnemonic of the ISA manuals, such as `global_load_b32` or
/// `v_add_f32`. LLVM's suffixes for the form, such as `_saddr`, may follow.
std::optional<unsigned> findMnemonic(llvm::StringRef name);

} // namespace gcn

#endif // GCN_MACHINE_SPELLINGS_H
