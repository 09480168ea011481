//===- Builder.h - From an MCInst to its behaviour --------------*- C++ -*-===//
//
// Each family of instructions has a build function, which reads the operands
// through a Builder and gives the Instruction its behaviour.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_BUILDER_H
#define GCN_LIB_SIM_BUILDER_H

#include "Wave.h"

#include "gcn/Machine/Opcodes.h"

namespace llvm {
class MCRegisterInfo;
} // namespace llvm

namespace gcn::sim {

/// The bits of LLVM's srcN_modifiers operands.
namespace modifier {
enum : unsigned {
  neg = 1,
  abs = 2,
  /// Packed instructions have no abs.
  negHigh = 2,
  opSel = 4,
  opSelHigh = 8,
  /// In src0_modifiers of an instruction that is not packed.
  resultOpSel = 8,
  sext = 16
};
} // namespace modifier

/// An opcode's name without the lower-case parts that tell encodings apart.
llvm::StringRef getBaseName(llvm::StringRef opcodeName);

class Builder {
public:
  Builder(const Kernel &kernel, const llvm::MCRegisterInfo &registers,
          llvm::ArrayRef<uint32_t> words, RegisterOffsets offsets,
          Instruction &instruction);

  /// Operands that the disassembler left out count as absent.
  std::optional<unsigned> find(OperandName name) const;
  bool has(OperandName name) const { return find(name).has_value(); }
  /// Whether the opcode has the operand, be it decoded or not.
  bool declares(OperandName name) const;
  int64_t getImmediate(OperandName name, int64_t otherwise = 0) const;
  unsigned getNumOperands() const;
  OperandName getName(unsigned index) const;
  /// The modifiers of the source at `index`.
  std::optional<unsigned> getModifiers(unsigned index) const;
  bool definesImplicitly(llvm::StringRef registerPrefix) const;
  /// What M0 adds to the SGPR in `field`.
  unsigned getIndex(Field field) const;

  /// An operand, encoded in `field`. Asking does not count as a use.
  Operand get(unsigned index, Field field);
  Operand get(OperandName name, Field field);
  Operand getLaneMask(unsigned slot) const {
    return Operand::scalar(slot, chip.waveSize / 32);
  }
  /// Moves an SGPR operand up by `offset`.
  Operand indexScalar(Operand operand, unsigned offset);

  /// Note a use of the first `bits` bits of `operand`, and return it.
  Operand reads(Operand operand, unsigned bits = 32);
  Operand writes(Operand operand, unsigned bits = 32);
  Operand read(OperandName name, Field field = Field::Src0) {
    return reads(get(name, field));
  }

  /// Makes the instruction a fault. The first reason counts.
  void reject(FaultKind kind, const llvm::Twine &message);
  void lacks(const llvm::Twine &what) {
    reject(FaultKind::Unsupported, "the simulator lacks " + what);
  }
  void checkEarlyClobber();
  /// Gives a rejected instruction its behaviour, and any other its hazards.
  void finish();

  const Kernel &kernel;
  const Chip &chip;
  Instruction &instruction;
  const llvm::MCInstrDesc &desc;
  /// The encoding, padded with zeros.
  const llvm::ArrayRef<uint32_t> words;
  /// LLVM's name for the opcode before encoding, and its base name.
  const llvm::StringRef fullName, name;

private:
  Operand getRegister(llvm::MCRegister reg, Field field);
  Operand checkAllocated(Operand operand, char bank, unsigned number,
                         unsigned limit);

  const llvm::MCRegisterInfo &registers;
  RegisterOffsets offsets;
  std::optional<std::pair<FaultKind, std::string>> rejection;
};

/// Each returns false if the instruction is not of its family.
bool buildAlu(Builder &builder);
bool buildBarrier(Builder &builder);
bool buildCacheControl(Builder &builder);
bool buildControl(Builder &builder);
bool buildCrossLane(Builder &builder);
bool buildMatrix(Builder &builder);
bool buildScalarMemory(Builder &builder);
bool buildScaledConversion(Builder &builder);
bool buildVectorMemory(Builder &builder);

} // namespace gcn::sim

#endif // GCN_LIB_SIM_BUILDER_H
