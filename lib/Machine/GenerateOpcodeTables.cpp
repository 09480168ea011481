//===- GenerateOpcodeTables.cpp - Copy out LLVM's private tables ----------===//
//
// Runs at build time: gcn-opcode-tables ENUM.inc TABLES.inc
//
//===----------------------------------------------------------------------===//

#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/TargetParser/Triple.h"

#include <map>
#include <numeric>
#include <vector>

using namespace llvm;

// libLLVMAMDGPUUtils defines these, and no installed header declares them.
namespace llvm::AMDGPU {
enum class OpName : uint8_t;
OpName getOperandIdxName(uint16_t opcode, int16_t index);
int getMCOpcode(uint16_t opcode, unsigned family);
int getVOPe32(uint16_t opcode);
int getVOPe64(uint16_t opcode);
int getMFMAEarlyClobberOp(uint16_t opcode);
} // namespace llvm::AMDGPU

// NOLINTBEGIN(readability-identifier-naming)
extern "C" void LLVMInitializeAMDGPUTargetInfo();
extern "C" void LLVMInitializeAMDGPUTargetMC();
// NOLINTEND(readability-identifier-naming)

static constexpr unsigned numEncodingFamilies = 13;
static constexpr uint16_t noOpcode = 0xffff;

static unsigned llvmOperandName(unsigned opcode, unsigned index) {
  return static_cast<unsigned>(AMDGPU::getOperandIdxName(opcode, index));
}

template <typename T>
static void printArray(raw_ostream &os, StringRef declaration,
                       const std::vector<T> &values) {
  os << "static const " << declaration << "[] = {";
  for (auto [index, value] : enumerate(values))
    os << (index % 16 ? "" : "\n") << unsigned(value) << ',';
  os << "};\n";
}

/// Maps LLVM's number for each operand name to its line in OperandNames.def.
static std::map<unsigned, uint8_t> matchOperandNames(const MCInstrInfo &info) {
  StringMap<unsigned> opcodes;
  for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode)
    opcodes[info.getName(opcode)] = opcode;
  std::map<unsigned, uint8_t> names;
  auto add = [&](StringRef example, unsigned index) {
    if (!opcodes.contains(example) ||
        !names.emplace(llvmOperandName(opcodes[example], index), names.size())
             .second)
      reportFatalUsageError("OperandNames.def does not fit this LLVM at " +
                            example);
  };
#define GCN_OPERAND_NAME(NAME, OPCODE, INDEX) add(#OPCODE, INDEX);
#include "gcn/Machine/OperandNames.def"
  add("PHI", 0); // Target-independent opcodes have no operand names.
  return names;
}

static void printOperandNames(raw_ostream &os, const MCInstrInfo &info) {
  std::map<unsigned, uint8_t> names = matchOperandNames(info);
  std::map<std::vector<uint8_t>, uint16_t> listStarts;
  std::vector<uint8_t> lists;
  std::vector<uint16_t> starts;
  for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode) {
    std::vector<uint8_t> list;
    for (unsigned i = 0; i < info.get(opcode).getNumOperands(); ++i) {
      auto name = names.find(llvmOperandName(opcode, i));
      if (name == names.end())
        reportFatalUsageError("OperandNames.def lacks an operand of " +
                              info.getName(opcode));
      list.push_back(name->second);
    }
    auto [start, isNew] = listStarts.emplace(list, lists.size());
    if (isNew)
      append_range(lists, list);
    starts.push_back(start->second);
  }
  printArray(os, "uint8_t operandNameLists", lists);
  printArray(os, "uint16_t operandNameStarts", starts);
}

static void printOpcodeMaps(raw_ostream &os, const MCInstrInfo &info) {
  std::vector<uint16_t> unencoded, encodingRows, encodings;
  std::vector<uint16_t> shortForms, longForms, clobbering;
  for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode)
    unencoded.push_back(opcode);
  for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode) {
    shortForms.push_back(AMDGPU::getVOPe32(opcode));
    longForms.push_back(AMDGPU::getVOPe64(opcode));
    clobbering.push_back(AMDGPU::getMFMAEarlyClobberOp(opcode));
    // -1: the opcode has no encoding step. 0xffff: the family lacks it.
    if (AMDGPU::getMCOpcode(opcode, 0) < 0) {
      encodingRows.push_back(noOpcode);
      continue;
    }
    encodingRows.push_back(encodings.size() / numEncodingFamilies);
    for (unsigned family = 0; family < numEncodingFamilies; ++family) {
      int encoded = AMDGPU::getMCOpcode(opcode, family);
      encodings.push_back(encoded);
      if (encoded != noOpcode && unencoded[encoded] == encoded)
        unencoded[encoded] = opcode;
    }
  }
  printArray(os, "uint16_t unencodedOpcodes", unencoded);
  printArray(os, "uint16_t encodingRows", encodingRows);
  printArray(os, "uint16_t encodings", encodings);
  printArray(os, "uint16_t shortForms", shortForms);
  printArray(os, "uint16_t longForms", longForms);
  printArray(os, "uint16_t earlyClobberForms", clobbering);
}

static void printNameOrder(raw_ostream &os, const MCInstrInfo &info) {
  std::vector<uint16_t> opcodes(info.getNumOpcodes());
  std::iota(opcodes.begin(), opcodes.end(), 0);
  sort(opcodes, [&](unsigned a, unsigned b) {
    return info.getName(a).compare_insensitive(info.getName(b)) < 0;
  });
  printArray(os, "uint16_t opcodesByName", opcodes);
}

int main(int argc, char **argv) {
  if (argc != 3)
    reportFatalUsageError("usage: gcn-opcode-tables ENUM.inc TABLES.inc");
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  std::string error;
  std::unique_ptr<MCInstrInfo> info(
      TargetRegistry::lookupTarget(Triple("amdgcn-amd-amdhsa"), error)
          ->createMCInstrInfo());

  ExitOnError exitOnError;
  exitOnError(writeToOutput(argv[1], [&](raw_ostream &os) {
    for (unsigned opcode = 0; opcode < info->getNumOpcodes(); ++opcode)
      if (info->get(opcode).isPseudo())
        os << info->getName(opcode) << " = " << opcode << ",\n";
    return Error::success();
  }));
  exitOnError(writeToOutput(argv[2], [&](raw_ostream &os) {
    os << "static constexpr unsigned numOpcodesAtBuild = "
       << info->getNumOpcodes() << ";\n"
       << "static constexpr unsigned numEncodingFamilies = "
       << numEncodingFamilies << ";\n";
    printOperandNames(os, *info);
    printOpcodeMaps(os, *info);
    printNameOrder(os, *info);
    return Error::success();
  }));
  return 0;
}
