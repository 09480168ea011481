//===- Mnemonics.cpp - Opcodes by the manuals' names ----------------------===//

#include "gcn/Machine/Spellings.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"

using namespace gcn;
using namespace llvm;

/// The ends of LLVM's names that tell forms apart. Those of the first list may
/// be left out, and of two such forms the one with the earlier suffix wins.
static constexpr StringLiteral usualSuffixes[] = {
    "_fake16", "_gfx9", "_imm", "_e64", "_twoaddr", "_w32"};
static constexpr StringLiteral otherSuffixes[] = {
    "_e32",    "_dpp", "_dpp8",  "_sdwa",      "_t16",    "_saddr",  "_sgpr",
    "_st",     "_svs", "_offen", "_idxen",     "_bothen", "_offset", "_vbuffer",
    "_vgprcd", "_mac", "_ec",    "_threeaddr", "_w64"};

static StringMap<unsigned> listMnemonics() {
  Triple triple(hsaTriple);
  std::unique_ptr<MCAsmInfo> syntax(
      getLLVMTarget().createMCAsmInfo(getRegisterInfo(), triple, {}));
  std::unique_ptr<MCInstPrinter> printer(getLLVMTarget().createMCInstPrinter(
      triple, 0, *syntax, getInstrInfo(), getRegisterInfo()));
  StringMap<std::pair<int, unsigned>> ranked;
  for (unsigned opcode : seq(getInstrInfo().getNumOpcodes())) {
    if (!needsEncoding(opcode))
      continue;
    std::string name = getOpcodeName(opcode).lower(), all, unusual;
    StringRef stem = name;
    int rank = -int(name.size());
    for (size_t size = 0; size != stem.size();) {
      size = stem.size();
      for (auto [place, suffix] :
           enumerate(concat<const StringLiteral>(usualSuffixes, otherSuffixes)))
        if (stem.consume_back(suffix)) {
          all.insert(0, suffix);
          if (place < std::size(usualSuffixes))
            rank += 64 * (std::size(usualSuffixes) - place);
          else
            unusual.insert(0, suffix);
        }
    }
    for (EncodingFamily family :
         {EncodingFamily::GFX1250, EncodingFamily::GFX12, EncodingFamily::GFX11,
          EncodingFamily::GFX10, EncodingFamily::GFX940, EncodingFamily::GFX90A,
          EncodingFamily::GFX9, EncodingFamily::VI})
      if (std::optional<unsigned> encoded = getEncodedOpcode(opcode, family)) {
        MCInst inst;
        inst.setOpcode(*encoded);
        StringRef mnemonic = StringRef(printer->getMnemonic(inst).first)
                                 .ltrim()
                                 .take_until(isspace);
        for (StringRef suffix : {"_dpp", "_e64", "_e32", "_sdwa"})
          mnemonic.consume_back(suffix);
        for (const std::string &suffix : {all, unusual})
          if (auto [entry, isNew] =
                  ranked.try_emplace(mnemonic.str() + suffix, rank, opcode);
              entry->second.first < rank)
            entry->second = {rank, opcode};
      }
  }
  StringMap<unsigned> opcodes;
  for (const auto &entry : ranked)
    opcodes[entry.first()] = entry.second.second;
  return opcodes;
}

std::optional<unsigned> gcn::findMnemonic(StringRef name) {
  static const StringMap<unsigned> opcodes = listMnemonics();
  auto found = opcodes.find(name);
  return found == opcodes.end() ? std::nullopt : std::optional(found->second);
}
