//===- Decode.cpp - From bytes to blocks of instructions ------------------===//

#include "Lift.h"
#include "gcn/Bridge/HighRegisters.h"
#include "gcn/Dialect/Inst.h"
#include "gcn/Machine/Chip.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCInst.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::opcode;

namespace {
struct Decoded {
  uint64_t getEnd() const { return offset + size; }
  bool isPadding() const {
    return opcode == S_CODE_END || (opcode == S_NOP && !operands[0].getImm());
  }
  bool fallsThrough() const {
    return !getDesc(opcode).isBarrier() && !getDesc(opcode).isReturn();
  }

  /// In the function.
  uint64_t offset, size;
  unsigned opcode;
  SmallVector<MachineOperand, 6> operands;
  /// Of a branch, as an offset.
  std::optional<uint64_t> target;
};

class Decoder {
public:
  Decoder(const CodeObject &object, const CodeObject::Function &function,
          MachineFunction &code)
      : object(object), function(function), code(code), chip(getChip(code)) {}

  Error readInstructions(const MCDisassembler &disassembler);
  Error followControl();
  Error buildBlocks();

private:
  Error fail(uint64_t offset, const Twine &problem) const {
    return createStringError("at offset 0x" +
                             utohexstr(offset, /*LowerCase=*/true) + " of '" +
                             function.name + "': " + problem);
  }
  Error nameAddress(MutableArrayRef<Decoded> from);
  void build(const Decoded &decoded, MachineBasicBlock &block);

  const CodeObject &object;
  const CodeObject::Function &function;
  MachineFunction &code;
  const Chip &chip;
  std::vector<Decoded> instructions;
  std::map<uint64_t, MachineBasicBlock *> blocks;
};
} // namespace

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

/// Some registers have a number of their own for each family of encodings.
static MCRegister getUnencodedRegister(MCRegister reg) {
  static const DenseMap<unsigned, unsigned> unencoded = [] {
    StringMap<unsigned> numbers;
    for (unsigned number : seq(1u, getRegisterInfo().getNumRegs()))
      if (StringRef name = getRegisterInfo().getName(number);
          !name.starts_with("VGPR") && !name.starts_with("AGPR"))
        numbers[name] = number;
    DenseMap<unsigned, unsigned> map;
    for (const auto &entry : numbers) {
      auto parts = to_vector(split(entry.first(), '_'));
      erase_if(parts, [](StringRef part) {
        return part == "vi" || part == "ci" || part.starts_with("gfx");
      });
      if (unsigned plain = numbers.lookup(join(parts, "_")))
        map[entry.second] = plain;
    }
    return map;
  }();
  return unencoded.lookup_or(reg.id(), reg.id());
}

static bool meetsTies(unsigned opcode, ArrayRef<MachineOperand> operands) {
  return all_of(seq(getDesc(opcode).getNumOperands()), [&](unsigned index) {
    std::optional<unsigned> tied = getTiedResult(opcode, index);
    return !tied || (operands[index].isReg() && operands[*tied].isReg() &&
                     operands[index].getReg() == operands[*tied].getReg());
  });
}

/// Turns what the disassembler gives into what LLVM's code generator would
/// have.
static void complete(const Chip &chip, unsigned encoded,
                     SmallVectorImpl<MachineOperand> &operands) {
  while (operands.size() < getDesc(encoded).getNumOperands())
    operands.push_back(MachineOperand::CreateImm(0));
  StringRef mnemonic = getOpcodeName(encoded);
  bool hasSignedOffset =
      mnemonic.starts_with("GLOBAL_") || mnemonic.starts_with("SCRATCH_") ||
      (mnemonic.starts_with("FLAT_") && chip.getGeneration() >= 12);
  for (unsigned index : seq(getDesc(encoded).getNumOperands())) {
    MachineOperand &operand = operands[index];
    OperandName name = getOperandName(encoded, index);
    std::optional<unsigned> tied =
        name == OperandName::vdst_in ? 0 : getTiedResult(encoded, index);
    RegClass wanted = chip.getOperandClass(encoded, index);
    // Only a matrix instruction has a field for its tied input.
    if (tied && operands[*tied].isReg() &&
        !(isMatrix(encoded) && operand.isReg()))
      operand =
          MachineOperand::CreateReg(operands[*tied].getReg(), /*isDef=*/false);
    else if (name == OperandName::offset && hasSignedOffset)
      operand.setImm(
          SignExtend64(operand.getImm(), chip.getGeneration() >= 12   ? 24
                                         : chip.getGeneration() == 10 ? 12
                                                                      : 13));
    else if (operand.isReg() && wanted &&
             PhysReg(operand.getReg()).isSpecial() &&
             !wanted.contains(PhysReg(operand.getReg())))
      for (MCPhysReg whole : getRegisterInfo().superregs(operand.getReg()))
        if (wanted.contains(PhysReg(whole)))
          operand.setReg(whole);
  }
}

/// Several of LLVM's opcodes may stand for one instruction, with other
/// constraints.
static unsigned chooseOpcode(const Chip &chip, unsigned encoded,
                             ArrayRef<MachineOperand> operands) {
  unsigned usual = getUnencodedOpcode(encoded);
  std::string name = getOpcodeName(usual).lower();
  auto replace = [&](StringRef part, StringRef by) {
    size_t at = name.rfind(part);
    return at == std::string::npos
               ? std::nullopt
               : findOpcode(std::string(name).replace(at, part.size(), by));
  };
  bool isMFMA = hasFormat(usual, Format::MFMA);
  for (std::optional<unsigned> opcode :
       {isMFMA ? replace("_vgprcd", "_mac_vgprcd") : std::nullopt,
        isMFMA ? replace("_e64", "_mac_e64") : std::nullopt,
        StringRef(name).starts_with("ds_") && chip.getGeneration() >= 9
            ? findOpcode(name + "_gfx9")
            : std::nullopt,
        std::optional(usual), replace("_twoaddr", "_threeaddr"),
        replace("_mac_", "_")}) {
    if (!opcode || !chip.getEncoding(*opcode))
      continue;
    size_t count = getDesc(*opcode).getNumOperands();
    if (count <= operands.size() && meetsTies(*opcode, operands) &&
        all_of(operands.drop_front(count), [](const MachineOperand &extra) {
          return extra.isImm() && !extra.getImm();
        }))
      return *opcode;
  }
  return encoded;
}

Error Decoder::readInstructions(const MCDisassembler &disassembler) {
  for (uint64_t offset = 0, size; offset < function.code.size();
       offset += size) {
    MCInst inst;
    if (disassembler.getInstruction(
            inst, size, arrayRefFromStringRef(function.code.substr(offset)),
            function.address + offset, nulls()) != MCDisassembler::Success)
      return fail(offset, "this is no instruction of " + chip.getName());
    Decoded &decoded = instructions.emplace_back(Decoded{offset, size});
    const MCInstrDesc &desc = getDesc(inst.getOpcode());
    for (const MCOperand &operand : inst) {
      int64_t number = operand.isImm() ? operand.getImm() : 0;
      if (!operand.isValid() ||
          (operand.isExpr() && !operand.getExpr()->evaluateAsAbsolute(number)))
        return fail(offset, "an operand of this instruction does not exist");
      decoded.operands.push_back(
          operand.isReg() ? MachineOperand::CreateReg(
                                getUnencodedRegister(operand.getReg()),
                                decoded.operands.size() < desc.getNumDefs())
                          : MachineOperand::CreateImm(number));
    }
    complete(chip, inst.getOpcode(), decoded.operands);
    decoded.opcode = chooseOpcode(chip, inst.getOpcode(), decoded.operands);
    decoded.operands.truncate(getDesc(decoded.opcode).getNumOperands());
  }
  while (!instructions.empty() && instructions.back().isPadding())
    instructions.pop_back();
  return instructions.empty() ? fail(0, "it has no code") : Error::success();
}

//===----------------------------------------------------------------------===//
// Addresses and control flow
//===----------------------------------------------------------------------===//

/// `from` starts with an `s_getpc`. Has what is added to it name its symbol.
Error Decoder::nameAddress(MutableArrayRef<Decoded> from) {
  constexpr unsigned reach = 8;
  Span pair = PhysReg(from[0].operands[0].getReg()).getSpan();
  auto findSum = [&](unsigned opcode, Span source) -> MachineOperand * {
    for (Decoded &later : from.take_front(reach))
      if (later.opcode == opcode && later.operands[1].isReg() &&
          later.operands[2].isImm() &&
          PhysReg(later.operands[1].getReg()).getSpan() == source)
        return &later.operands[2];
    return nullptr;
  };
  MachineOperand *whole = findSum(S_ADD_U64, pair),
                 *low = findSum(S_ADD_U32, {pair.begin, 2}),
                 *high = findSum(S_ADDC_U32, {pair.begin + 2, 2});
  if (!whole && !(low && high))
    return fail(
        from[0].offset,
        "it computes with the program counter, which cannot be followed");
  uint64_t address =
      function.address + from[0].getEnd() +
      (whole ? whole->getImm() : Make_64(high->getImm(), low->getImm()));

  std::string symbol, kind = "amdgpu-rel";
  int64_t offset = 0;
  for (auto [index, section] : enumerate(object.data))
    if (address - section.address < section.size) {
      symbol = lift::getSectionSymbol(index);
      offset = address - section.address;
    }
  for (const CodeObject::Function &callee : object.functions)
    if (callee.address == address)
      symbol = callee.name;
  if (auto slot = object.addressTable.find(address);
      slot != object.addressTable.end()) {
    symbol = slot->second;
    kind = "amdgpu-gotprel";
  }
  const GlobalValue *global =
      code.getFunction().getParent()->getNamedValue(symbol);
  if (!global)
    return fail(from[0].offset,
                "it computes an address that is neither data nor a "
                "function, which cannot be followed");
  for (auto [operand, part] :
       {std::pair(whole, "64"), {low, "32-lo"}, {high, "32-hi"}})
    for (auto [flag, name] :
         code.getSubtarget()
             .getInstrInfo()
             ->getSerializableDirectMachineOperandTargetFlags())
      if (operand && name == kind + part)
        *operand = MachineOperand::CreateGA(global, offset, flag);
  return Error::success();
}

Error Decoder::followControl() {
  for (auto [index, decoded] : enumerate(instructions)) {
    StringRef name = getOpcodeName(decoded.opcode);
    if (decoded.opcode == S_GETPC_B64) {
      if (Error error =
              nameAddress(MutableArrayRef(instructions).drop_front(index)))
        return error;
    } else if (decoded.opcode == S_SETPC_B64 && !function.descriptor &&
               decoded.operands[0].getReg() == getReturnAddress().getId()) {
      decoded.opcode = S_SETPC_B64_return;
    } else if (name.starts_with("S_SETPC") || name.starts_with("S_ADD_PC") ||
               name.starts_with("S_CALL") || name.starts_with("S_RFE") ||
               name.contains("_FORK") || name.contains("_JOIN") ||
               name.contains("SUBVECTOR")) {
      return fail(decoded.offset,
                  "'" + name.lower() +
                      "' is a computed jump, which cannot be followed");
    } else if (name.starts_with("S_SET_GPR_IDX")) {
      return fail(decoded.offset,
                  "it indexes registers by a mode, which cannot be followed");
    } else if (getDesc(decoded.opcode).isBranch()) {
      decoded.target =
          decoded.getEnd() + 4 * int16_t(decoded.operands[0].getImm());
    }
  }
  if (const Decoded &last = instructions.back();
      last.fallsThrough() && last.opcode != S_TRAP)
    return fail(last.offset, "the code runs past its end");
  return Error::success();
}

void Decoder::build(const Decoded &decoded, MachineBasicBlock &block) {
  const MCInstrDesc &desc = getDesc(decoded.opcode);
  MachineInstrBuilder instr(
      code, code.CreateMachineInstr(desc, DebugLoc(), /*NoImplicit=*/true));
  block.push_back(instr);
  if (decoded.target) {
    instr.addMBB(blocks[*decoded.target]);
    if (!block.isSuccessor(blocks[*decoded.target]))
      block.addSuccessorWithoutProb(blocks[*decoded.target]);
  } else {
    instr.add(decoded.operands);
  }
  for (unsigned entry : desc.implicit_defs())
    instr.addDef(chip.getImplicitRegister(entry).getId(), RegState::Implicit);
  for (unsigned entry : desc.implicit_uses())
    instr.addUse(chip.getImplicitRegister(entry).getId(), RegState::Implicit);

  // These may read or write any register.
  bool returns = decoded.opcode == S_SETPC_B64_return;
  if (!returns && !desc.isCall() &&
      !getOpcodeName(decoded.opcode).contains("MOVREL"))
    return;
  for (Bank bank : {Bank::SGPR, Bank::VGPR, Bank::AGPR})
    for (unsigned first = 0, count = 32; first < chip.getNumRegisters(bank);
         first += count) {
      while (first + count > chip.getNumRegisters(bank))
        count /= 2;
      unsigned reg = PhysReg::get(Span::ofWords(bank, first, count)).getId();
      instr.addUse(reg, RegState::Implicit);
      if (!returns)
        instr.addDef(reg, RegState::Implicit);
    }
}

Error Decoder::buildBlocks() {
  // With preloaded arguments, the hardware before gfx1250 starts this far in.
  constexpr uint64_t secondEntry = 256;
  blocks[0];
  for (const Decoded &decoded : instructions) {
    if (decoded.target) {
      auto found = partition_point(instructions, [&](const Decoded &other) {
        return other.offset < *decoded.target;
      });
      if (found == instructions.end() || found->offset != *decoded.target)
        return fail(decoded.offset,
                    "it branches to no instruction of its function");
      blocks[*decoded.target];
    }
    if ((decoded.target || !decoded.fallsThrough()) &&
        &decoded != &instructions.back())
      blocks[decoded.getEnd()];
  }
  bool preloads = function.descriptor && function.descriptor->kernarg_preload &&
                  chip.getGeneration() < 12;
  if (preloads) {
    auto entry = partition_point(instructions, [](const Decoded &other) {
      return other.offset < secondEntry;
    });
    if (entry == instructions.end() || entry->offset != secondEntry)
      return fail(secondEntry, "no instruction starts where preloading enters");
    auto padding = entry;
    while (padding != instructions.begin() && padding[-1].opcode == S_NOP &&
           padding[-1].isPadding() &&
           (padding == entry || !blocks.count(padding->offset)))
      --padding;
    if (padding != entry && padding != instructions.begin() &&
        !padding[-1].fallsThrough() &&
        none_of(instructions, [&](const Decoded &other) {
          return other.target == padding->offset;
        })) {
      blocks.erase(padding->offset);
      instructions.erase(padding, entry);
    }
    blocks[secondEntry];
  }
  for (MachineBasicBlock *&block : make_second_range(blocks))
    code.push_back(block = code.CreateMachineBasicBlock());
  if (preloads)
    blocks[secondEntry]->setAlignment(Align(secondEntry));

  MachineBasicBlock *block = nullptr;
  bool fallsThrough = false;
  for (const Decoded &decoded : instructions) {
    if (auto next = blocks.find(decoded.offset); next != blocks.end()) {
      if (fallsThrough && !block->isSuccessor(next->second))
        block->addSuccessorWithoutProb(next->second);
      block = next->second;
    }
    build(decoded, *block);
    fallsThrough = decoded.fallsThrough();
  }
  return addHighBits(code);
}

Error lift::decode(const CodeObject &object,
                   const CodeObject::Function &function,
                   const MCDisassembler &disassembler, MachineFunction &code) {
  Decoder decoder(object, function, code);
  if (Error error = decoder.readInstructions(disassembler))
    return error;
  if (Error error = decoder.followControl())
    return error;
  return decoder.buildBlocks();
}
