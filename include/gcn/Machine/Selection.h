//===- Selection.h - What selection asks of a chip --------------*- C++ -*-===//

#ifndef GCN_MACHINE_SELECTION_H
#define GCN_MACHINE_SELECTION_H

#include "gcn/Machine/Chip.h"

namespace gcn {

/// Whether the native selector knows the chip's memory and control
/// instructions.
bool hasNativeSelector(const Chip &chip);

/// The long encoding of a vector instruction such as `V_FMA_F16`, under the
/// name that it has on this chip. A 16-bit form takes whole registers.
std::optional<unsigned> findVectorOpcode(const Chip &chip,
                                         const llvm::Twine &stem);

/// The opcode before encoding with this name, if the chip has it.
std::optional<unsigned> findOpcodeOn(const Chip &chip, const llvm::Twine &name);

/// `v_mad_u64_u32` or `v_mad_i64_i32`, in the form that is right for the chip.
unsigned getWideMadOpcode(const Chip &chip, bool isSigned);

/// Whether an operand of 16, 32 or 64 bits holds `value` without a literal. Of
/// 16-bit operands, only float ones hold floats.
bool isInlineConstant(uint64_t value, unsigned bits);

/// Whether a tuple of that many 32-bit registers has a class.
inline bool isTupleSize(unsigned words) {
  return words <= 12 || words == 16 || words == 32;
}

/// The class of ordinary values of that many words.
RegClass getValueClass(const Chip &chip, Bank bank, unsigned words);

/// At which words of a larger tuple one of `words` words may start.
unsigned getTupleAlignment(const Chip &chip, Bank bank, unsigned words);

enum class AddressKind { Scalar, Global, Flat, Scratch, Buffer, LDS };

/// Whether the address register itself is compared with a limit, so that only
/// an offset that cannot wrap may be folded.
inline bool isRangeChecked(AddressKind kind) {
  return kind == AddressKind::Scratch || kind == AddressKind::Buffer;
}

/// For a vector access to one of LLVM's address spaces.
AddressKind getAddressKind(unsigned addressSpace);

/// Whether an instruction's `offset` can hold that many bytes.
bool holdsOffset(const Chip &chip, AddressKind kind, int64_t offset);

struct SelectionFacts {
  explicit SelectionFacts(const Chip &chip);

  /// Whether the 32-bit offset from a scalar base address is sign-extended.
  bool hasSignedVectorOffset;
  /// Whether both halves of a packed f32 operation read the low word of an
  /// SGPR pair.
  bool repeatsScalarLowWord;
  /// Whether a flat address of private memory holds the lane's number.
  bool hasGlobalScratch;
  /// Whether a buffer resource has a 57-bit base and a 45-bit size.
  bool hasWideBufferSize;
  /// Whether minimum and maximum treat a signalling NaN as a quiet one.
  bool ignoresSignallingNaN;
  /// Whether a buffer instruction's scalar offset must be a register.
  bool needsOffsetRegister;
  /// Whether one instruction makes a 64-bit address relative to itself.
  bool hasWideLiterals;
  /// Whether a load into half a register leaves the other half alone.
  bool keepsOtherHalf;
  /// Erratum: `s_trap 2` does nothing in a privileged wave.
  bool mayIgnoreTrap;
  /// Erratum: the plain encoding of a single byte's conversion is unreliable.
  bool misreadsPlainFP8;
  /// Whether a load may run again after a page fault.
  bool replaysLoads;
  /// Whether f64 arithmetic is faster than 64-bit integer products.
  bool hasFastDoubles;
  /// Whether private memory is a buffer that interleaves the lanes word by
  /// word. The stack pointer then counts the bytes of a whole wave.
  bool reachesScratchByBuffer;
  /// Whether an MFMA can keep its sums outside the AGPRs.
  bool accumulatesInVGPRs;
  /// The bits of a buffer intrinsic's last operand that are cache policy, and
  /// the one that asks for swizzling.
  unsigned cachePolicyBits, swizzleBit;
};

} // namespace gcn

#endif // GCN_MACHINE_SELECTION_H
