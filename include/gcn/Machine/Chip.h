//===- Chip.h - One target with its features --------------------*- C++ -*-===//
//
// Passes ask a Chip what the hardware can do, and never test its name.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_MACHINE_CHIP_H
#define GCN_MACHINE_CHIP_H

#include "gcn/Machine/Opcodes.h"
#include "gcn/Machine/Registers.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <mutex>

namespace llvm {
class MCSubtargetInfo;
} // namespace llvm

namespace gcn {

/// Chips live as long as the process, and are safe to share between threads.
class Chip {
public:
  /// `features` is a list such as "+wavefrontsize64,-xnack". Names that LLVM
  /// does not know are skipped, since old bitcode has them.
  static llvm::Expected<const Chip &> get(llvm::StringRef name,
                                          llvm::StringRef features = "");
  /// Fails on the first entry that get() would skip.
  static llvm::Error checkFeatures(llvm::StringRef features);
  ~Chip();

  llvm::StringRef getName() const;
  const llvm::MCSubtargetInfo &getSubtargetInfo() const { return *subtarget; }
  bool hasFeature(llvm::StringRef name) const;

  /// The number of lanes in a wave.
  unsigned getLanes() const { return lanes; }
  unsigned getGeneration() const { return generation; }

  /// Whether the chip can execute the opcode. Pseudo-instructions that LLVM
  /// expands into others count as present.
  bool hasOpcode(unsigned opcode) const;
  /// The opcode that this chip's family encodes `opcode` as.
  std::optional<unsigned> getEncoding(unsigned opcode) const;

  /// None if the operand takes no register, or takes any.
  RegClass getOperandClass(unsigned opcode, unsigned index) const;
  /// The register behind an implicit operand in LLVM's table, which says VCC
  /// where a 32-lane wave has its low half.
  PhysReg getImplicitRegister(unsigned tableEntry) const;

  /// How many different scalar registers and literals one vector instruction
  /// can read.
  unsigned getConstantBusLimit(unsigned opcode) const;
  bool hasVOP3Literal() const { return generation >= 10; }
  /// Whether the register starts where this chip needs its tuples to.
  bool isAligned(PhysReg reg) const;
  /// How many registers of the bank instructions can name.
  unsigned getNumRegisters(Bank bank) const;

  /// The SGPRs that a wave is given beyond those with a number.
  unsigned getExtraSGPRs(bool usesVCC, bool usesFlatScratch) const;
  /// Whether a copy takes several moves, each of a part of both registers.
  bool splitsCopy(PhysReg to, PhysReg from) const;
  /// Whether the copy needs no third register.
  bool copiesDirectly(PhysReg to, PhysReg from) const;

  /// Erratum: an `s_set_vgpr_msb` directly after an `s_setreg_imm32_b32` to
  /// MODE has no effect.
  bool dropsVGPRMSBAfterSetreg() const { return hasHighVGPRs; }

private:
  explicit Chip(std::unique_ptr<const llvm::MCSubtargetInfo> subtarget);

  std::unique_ptr<const llvm::MCSubtargetInfo> subtarget;
  /// Most specific first.
  llvm::SmallVector<EncodingFamily> families;
  unsigned generation, lanes, registerMode;
  bool needsAlignedTuples, movesVGPRPairs, hasAGPRs, hasUnifiedVectorFile,
      hasHighVGPRs;

  mutable std::mutex opcodeMutex;
  mutable llvm::DenseMap<unsigned, bool> knownOpcodes;
};

} // namespace gcn

#endif // GCN_MACHINE_CHIP_H
