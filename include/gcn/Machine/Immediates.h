//===- Immediates.h - Whether a constant fits its field ---------*- C++ -*-===//
//
// LLVM's encoder drops the bits that a field has no room for, without a word.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_MACHINE_IMMEDIATES_H
#define GCN_MACHINE_IMMEDIATES_H

#include <cstdint>
#include <string>

namespace gcn {

class Chip;

/// Compilers leave bits in a constant that are meant to be dropped: the sign of
/// an unsigned 16-bit offset, the high half of a 16-bit source, and the cache
/// policies of other chips. In code by hand, the same bits are a mistake.
enum class Author : uint8_t { Compiler, Hand };

/// Why the operand at `index` cannot hold `value`, as the end of a sentence
/// about the instruction. Empty if it can, or if the opcode has no encoding.
std::string checkImmediate(const Chip &chip, unsigned opcode, unsigned index,
                           int64_t value, Author author = Author::Compiler);

} // namespace gcn

#endif // GCN_MACHINE_IMMEDIATES_H
