//===- Disassembler.h - LLVM's disassembler, for any bytes ------*- C++ -*-===//

#ifndef GCN_LIB_SIM_DISASSEMBLER_H
#define GCN_LIB_SIM_DISASSEMBLER_H

#include "Chip.h"

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

#include <array>

namespace gcn::sim {

/// The longest instruction, or a shorter one and what follows it.
using Words = std::array<uint32_t, 6>;

/// Guards against the encodings that LLVM 22 crashes on or misreads.
class Disassembler {
public:
  explicit Disassembler(const Chip &chip);

  /// Returns the size in bytes, or 0 if `words` start with no instruction.
  unsigned decode(const Words &words, llvm::MCInst &decoded) const;
  std::string print(const llvm::MCInst &decoded) const;

  const llvm::MCRegisterInfo &getRegisters() const { return *registers; }
  const llvm::MCSubtargetInfo &getSubtarget() const { return *subtarget; }

private:
  /// LLVM crashes when a literal would make an instruction longer than the
  /// target allows. With this it reads the literal, and decode() checks.
  struct UnlimitedAsmInfo : llvm::MCAsmInfo {
    UnlimitedAsmInfo() { MaxInstLength = sizeof(Words); }
  };

  unsigned decodeUnchecked(const Words &words, llvm::MCInst &decoded) const;
  unsigned decodeSmallConstant(Words words, llvm::MCInst &decoded) const;

  const Chip &chip;
  const llvm::Target &target;
  llvm::Triple triple;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> asmInfo;
  UnlimitedAsmInfo unlimited;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  llvm::MCContext context;
  std::unique_ptr<llvm::MCDisassembler> decoder;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_DISASSEMBLER_H
