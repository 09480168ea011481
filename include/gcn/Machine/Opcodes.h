//===- Opcodes.h - LLVM's AMDGPU opcodes and operand names ------*- C++ -*-===//
//
// Facts about opcodes that hold on every target.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_MACHINE_OPCODES_H
#define GCN_MACHINE_OPCODES_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>

namespace llvm {
class MCInstrDesc;
class MCInstrInfo;
class Target;
} // namespace llvm

namespace gcn {

/// LLVM's opcodes before encoding, under LLVM's names.
namespace opcode {
enum : unsigned {
#include "gcn/Machine/OpcodeEnum.inc"
};
} // namespace opcode

enum class OperandName : uint8_t {
#define GCN_OPERAND_NAME(NAME, OPCODE, INDEX) NAME,
#include "gcn/Machine/OperandNames.def"
  unnamed
};

/// The instruction encodings that LLVM distinguishes, in LLVM's order.
enum class EncodingFamily : uint8_t {
  SI,
  VI,
  SDWA,
  SDWA9,
  GFX80,
  GFX9,
  GFX10,
  SDWA10,
  GFX90A,
  GFX940,
  GFX11,
  GFX12,
  GFX1250
};

inline constexpr llvm::StringLiteral hsaTriple = "amdgcn-amd-amdhsa";

/// LLVM's AMDGPU target, with its MC layer initialised.
const llvm::Target &getLLVMTarget();

const llvm::MCInstrInfo &getInstrInfo();
const llvm::MCInstrDesc &getDesc(unsigned opcode);
llvm::StringRef getOpcodeName(unsigned opcode);

llvm::StringRef getSpelling(OperandName name);
std::optional<OperandName> parseOperandName(llvm::StringRef spelling);

/// `index` counts results first, as in MCInstrDesc.
OperandName getOperandName(unsigned opcode, unsigned index);
std::optional<unsigned> findOperand(unsigned opcode, OperandName name);

/// The opcode that LLVM encodes as `opcode`, or `opcode` itself. Only the
/// unencoded form carries constraints such as early-clobber.
unsigned getUnencodedOpcode(unsigned opcode);

/// Whether the opcode stands for one machine instruction, which each family
/// encodes under an opcode of its own.
bool needsEncoding(unsigned opcode);
std::optional<unsigned> getEncodedOpcode(unsigned opcode,
                                         EncodingFamily family);

/// The 32-bit (`_e32`) and 64-bit (`_e64`) encodings of a vector opcode.
std::optional<unsigned> getShortForm(unsigned opcode);
std::optional<unsigned> getLongForm(unsigned opcode);

/// For an MFMA with a tied accumulator, the form with a separate result.
std::optional<unsigned> getEarlyClobberForm(unsigned opcode);

} // namespace gcn

#endif // GCN_MACHINE_OPCODES_H
