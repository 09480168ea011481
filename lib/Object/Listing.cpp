//===- Listing.cpp - A lifted function as assembly ------------------------===//

#include "gcn/Bridge/HighRegisters.h"
#include "gcn/Machine/Chip.h"
#include "gcn/Machine/Instructions.h"
#include "gcn/Object/Assembly.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gcn;

std::string gcn::quoteSymbol(StringRef name) {
  if (!name.empty() && !isDigit(name[0]) && !PhysReg::parse(name) &&
      all_of(name, [](char c) { return isAlnum(c) || c == '_' || c == '.'; }))
    return name.str();
  return ("\"" + name + "\"").str();
}

namespace {
class Lister {
public:
  Lister(const MachineFunction &function, raw_ostream &out)
      : function(function), chip(getChip(function)), out(out),
        printer(getLLVMTarget().createMCInstPrinter(
            Triple(hsaTriple), 0, *function.getTarget().getMCAsmInfo(),
            getInstrInfo(), getRegisterInfo())) {}

  Error run();

private:
  std::string getLabel(const MachineBasicBlock &block) const {
    return formatv(".L{0}_{1}", function.getFunctionNumber(),
                   block.getNumber());
  }
  std::string addLabel();
  Expected<std::string> spellAddress(const MachineInstr &instr,
                                     const MachineOperand &operand);
  Error print(const MachineInstr &instr);

  const MachineFunction &function;
  const Chip &chip;
  raw_ostream &out;
  std::unique_ptr<MCInstPrinter> printer;
  /// For an SGPR that `s_getpc` wrote, a label at the address that it got.
  DenseMap<unsigned, std::string> counters;
  unsigned numLabels = 0;
};
} // namespace

std::string Lister::addLabel() {
  std::string label =
      formatv(".L{0}_pc{1}", function.getFunctionNumber(), numLabels++);
  out << label << ":\n";
  return label;
}

/// The relocation counts from the literal, and the sum from the `s_getpc`.
Expected<std::string> Lister::spellAddress(const MachineInstr &instr,
                                           const MachineOperand &operand) {
  StringRef kind;
  for (auto [flag, name] :
       function.getSubtarget()
           .getInstrInfo()
           ->getSerializableDirectMachineOperandTargetFlags())
    if (flag == operand.getTargetFlags())
      kind = name;
  std::string counter =
      instr.getNumExplicitOperands() == 3 && instr.getOperand(1).isReg()
          ? counters.lookup(
                PhysReg(instr.getOperand(1).getReg()).getSpan().begin)
          : "";
  if (counter.empty() || !kind.consume_front("amdgpu-"))
    return createStringError("an address is not added to a result of s_getpc");
  std::string relocation = kind.consume_front("gotp") ? "gotpc" : "";
  kind.consume_back("64"); // The operand's width chooses a 64-bit relocation.
  relocation += join(split(kind, '-'), "@");
  return formatv("{0}@{1}+({2}-{3}+{4})",
                 quoteSymbol(operand.getGlobal()->getName()), relocation,
                 addLabel(), counter, operand.getOffset() + 4);
}

Error Lister::print(const MachineInstr &instr) {
  unsigned opcode = instr.getOpcode() == opcode::S_SETPC_B64_return
                        ? opcode::S_SETPC_B64
                        : instr.getOpcode();
  std::optional<unsigned> encoded = chip.getEncoding(opcode);
  if (!encoded)
    return createStringError("'" + getOpcodeName(opcode).lower() +
                             "' is no instruction of " + chip.getName());
  // The printer would quote a symbol that is really an expression.
  constexpr StringLiteral placeholder = "gcn.operand";
  std::string symbolic;
  MCInst lowered;
  lowered.setOpcode(*encoded);
  for (const MachineOperand &operand : instr.explicit_operands()) {
    if (operand.isReg()) {
      lowered.addOperand(MCOperand::createReg(
          getLowRegister(PhysReg(operand.getReg())).getId()));
    } else if (operand.isImm()) {
      lowered.addOperand(MCOperand::createImm(operand.getImm()));
    } else if (!operand.isMBB() && !operand.isGlobal()) {
      return createStringError(
          "an operand is no register, number, block or symbol");
    } else {
      if (operand.isMBB())
        symbolic = getLabel(*operand.getMBB());
      else if (Error error = spellAddress(instr, operand).moveInto(symbolic))
        return error;
      MCContext &symbols = function.getContext();
      lowered.addOperand(MCOperand::createExpr(MCSymbolRefExpr::create(
          symbols.getOrCreateSymbol(placeholder), symbols)));
    }
  }
  while (lowered.getNumOperands() < getDesc(*encoded).getNumOperands())
    lowered.addOperand(MCOperand::createImm(0));

  std::string text;
  raw_string_ostream stream(text);
  printer->printInst(&lowered, 0, "", chip.getSubtargetInfo(), stream);
  auto [before, after] = StringRef(text).split(placeholder);
  out << '\t' << before.ltrim() << symbolic << after << '\n';
  if (opcode == opcode::S_GETPC_B64) {
    unsigned low = PhysReg(instr.getOperand(0).getReg()).getSpan().begin;
    counters[low + 2] = addLabel();
    counters[low] = counters.lookup(low + 2);
  }
  return Error::success();
}

Error Lister::run() {
  if (Error error = checkHighRegisters(function))
    return error;
  const Function &symbol = function.getFunction();
  std::string name = quoteSymbol(symbol.getName());
  if (!symbol.hasLocalLinkage())
    out << (symbol.hasWeakLinkage() ? "\t.weak " : "\t.globl ") << name << '\n';
  if (!symbol.hasDefaultVisibility())
    out << (symbol.hasHiddenVisibility() ? "\t.hidden " : "\t.protected ")
        << name << '\n';
  out << "\t.p2align " << (isKernel(symbol) ? 8 : 2) << "\n\t.type " << name
      << ",@function\n"
      << name << ":\n";
  for (const MachineBasicBlock &block : function) {
    if (block.getAlignment() > 1)
      out << "\t.p2align " << Log2(block.getAlignment()) << '\n';
    out << getLabel(block) << ":\n";
    for (const MachineInstr &instr : block.instrs())
      if (!instr.isBundle() && !emitsNothing(instr.getOpcode()))
        if (Error error = print(instr))
          return error;
  }
  out << "\t.size " << name << ", .-" << name << '\n';
  return Error::success();
}

Error gcn::printListing(const MachineFunction &function, raw_ostream &out) {
  return Lister(function, out).run();
}

void gcn::printCodeEnd(const Chip &chip, raw_ostream &out) {
  constexpr uint32_t codeEnd = 0xbf9f0000, noOp = 0xbf800000;
  bool isCDNA = chip.hasFeature("gfx90a-insts");
  if (!isCDNA && chip.getGeneration() < 10)
    return;
  unsigned lineBytes = chip.getGeneration() >= 11 ? 128 : 64,
           lines = isCDNA ? 16 : 3;
  out << formatv("\t.p2alignl {0}, {1:x}\n\t.fill {2}, 4, {1:x}\n",
                 Log2_32(lineBytes), isCDNA ? noOp : codeEnd,
                 lines * lineBytes / 4);
}
