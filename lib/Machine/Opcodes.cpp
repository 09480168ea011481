//===- Opcodes.cpp - LLVM's AMDGPU opcodes and operand names --------------===//

#include "gcn/Machine/Opcodes.h"
#include "gcn/Machine/OpcodeOrder.h"

#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace gcn;

#include "gcn/Machine/OpcodeTables.inc"

static constexpr StringLiteral operandSpellings[] = {
#define GCN_OPERAND_NAME(NAME, OPCODE, INDEX) #NAME,
#include "gcn/Machine/OperandNames.def"
    ""};

const Target &gcn::getLLVMTarget() {
  static const Target *target = [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    std::string error;
    return TargetRegistry::lookupTarget(Triple(hsaTriple), error);
  }();
  return *target;
}

const MCInstrInfo &gcn::getInstrInfo() {
  static const MCInstrInfo *info = [] {
    const MCInstrInfo *created = getLLVMTarget().createMCInstrInfo();
    if (created->getNumOpcodes() != numOpcodesAtBuild)
      reportFatalUsageError("libLLVM has other AMDGPU opcodes than the one "
                            "mlir-gcn was built against: rebuild mlir-gcn");
    return created;
  }();
  return *info;
}

const MCInstrDesc &gcn::getDesc(unsigned opcode) {
  return getInstrInfo().get(opcode);
}

StringRef gcn::getOpcodeName(unsigned opcode) {
  return getInstrInfo().getName(opcode);
}

ArrayRef<uint16_t> gcn::getOpcodesByName() { return opcodesByName; }

StringRef gcn::getSpelling(OperandName name) {
  return operandSpellings[static_cast<unsigned>(name)];
}

std::optional<OperandName> gcn::parseOperandName(StringRef spelling) {
  const StringLiteral *found = find(operandSpellings, spelling);
  if (spelling.empty() || found == std::end(operandSpellings))
    return std::nullopt;
  return static_cast<OperandName>(found - operandSpellings);
}

OperandName gcn::getOperandName(unsigned opcode, unsigned index) {
  if (index >= getDesc(opcode).getNumOperands())
    return OperandName::unnamed;
  return static_cast<OperandName>(
      operandNameLists[operandNameStarts[opcode] + index]);
}

std::optional<unsigned> gcn::findOperand(unsigned opcode, OperandName name) {
  const uint8_t *names = operandNameLists + operandNameStarts[opcode];
  for (unsigned i = 0, e = getDesc(opcode).getNumOperands(); i < e; ++i)
    if (names[i] == static_cast<uint8_t>(name))
      return i;
  return std::nullopt;
}

unsigned gcn::getUnencodedOpcode(unsigned opcode) {
  return unencodedOpcodes[opcode];
}

static std::optional<unsigned> mapped(uint16_t entry) {
  if (entry == UINT16_MAX)
    return std::nullopt;
  return entry;
}

bool gcn::needsEncoding(unsigned opcode) {
  return mapped(encodingRows[opcode]).has_value();
}

std::optional<unsigned> gcn::getEncodedOpcode(unsigned opcode,
                                              EncodingFamily family) {
  if (!needsEncoding(opcode))
    return std::nullopt;
  return mapped(encodings[encodingRows[opcode] * numEncodingFamilies +
                          static_cast<unsigned>(family)]);
}

std::optional<unsigned> gcn::getShortForm(unsigned opcode) {
  return mapped(shortForms[opcode]);
}

std::optional<unsigned> gcn::getLongForm(unsigned opcode) {
  return mapped(longForms[opcode]);
}

std::optional<unsigned> gcn::getEarlyClobberForm(unsigned opcode) {
  return mapped(earlyClobberForms[opcode]);
}
