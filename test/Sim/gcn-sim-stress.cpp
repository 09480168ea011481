//===- gcn-sim-stress.cpp - Many runs through the simulator's library -----===//
//
// Takes an object whose kernel `test` has two buffers and a gap of `s_nop 7`,
// and runs variations of it:
//
//   opcodes   each opcode of the target in the gap; prints those it lacks
//   operands  each opcode again, with random bits flipped
//   bytes     the object, with random bytes changed
//
// Two threads make the same runs at once, and must see the same.
//
//===----------------------------------------------------------------------===//

#include "gcn/Machine/Chip.h"
#include "gcn/Sim/Simulator.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"

#include <future>
#include <map>
#include <random>

using namespace llvm;
using namespace gcn;

/// Bytes to write over those of the object.
using Patch = std::vector<std::pair<size_t, char>>;

/// The opcode with the first register of each class, and zero for the rest.
static std::optional<MCInst> makeInstance(const Chip &chip, unsigned encoded) {
  MCInst instance;
  instance.setOpcode(encoded);
  for (auto [index, info] : enumerate(getDesc(encoded).operands())) {
    if (info.RegClass < 0)
      instance.addOperand(MCOperand::createImm(0));
    else if (RegClass regClass = chip.getOperandClass(encoded, index))
      instance.addOperand(MCOperand::createReg(
          getRegisterInfo().getRegClass(regClass.getId()).getRegister(0)));
    else
      return std::nullopt;
  }
  return instance;
}

static std::vector<Patch> patchEachOpcode(const Chip &chip, size_t gap) {
  Triple triple(hsaTriple);
  std::unique_ptr<MCAsmInfo> asmInfo(getLLVMTarget().createMCAsmInfo(
      getRegisterInfo(), triple, MCTargetOptions()));
  MCContext context(triple, asmInfo.get(), &getRegisterInfo(),
                    &chip.getSubtargetInfo());
  std::unique_ptr<MCCodeEmitter> emitter(
      getLLVMTarget().createMCCodeEmitter(getInstrInfo(), context));
  std::vector<Patch> patches;
  for (unsigned opcode = 0; opcode < getInstrInfo().getNumOpcodes(); ++opcode) {
    std::optional<unsigned> encoded = chip.getEncoding(opcode);
    if (!encoded || !needsEncoding(opcode))
      continue;
    std::optional<MCInst> instance = makeInstance(chip, *encoded);
    if (!instance)
      continue;
    SmallVector<char> bytes;
    SmallVector<MCFixup> fixups;
    emitter->encodeInstruction(*instance, bytes, fixups,
                               chip.getSubtargetInfo());
    Patch &patch = patches.emplace_back();
    for (char byte : bytes)
      patch.emplace_back(gap + patch.size(), byte);
  }
  return patches;
}

/// A kind of outcome, a colon, and all that the run shows.
static std::string run(std::string object, const Patch &patch, unsigned lanes) {
  for (auto [at, byte] : patch)
    object[at] = byte;
  std::vector<uint8_t> in(1024, 1), out(1024);
  sim::Launch launch = {"test", {1, 1, 1}, {lanes, 1, 1}};
  launch.arguments = {sim::Argument::buffer(in), sim::Argument::buffer(out)};
  sim::Options options;
  options.maxSteps = 1000;
  options.modelCycles = true;
  Expected<sim::Outcome> outcome =
      sim::simulate(arrayRefFromStringRef(object), launch, options);
  if (!outcome)
    return "refused:" + toString(outcome.takeError());
  if (const std::optional<sim::Fault> &fault = outcome->fault)
    return (getSpelling(fault->kind) + ":" + fault->message).str();
  return "ran:" + utostr(outcome->stats.cycles) + toHex(in) + toHex(out);
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  ExitOnError exitOnError;
  if (argc != 5)
    exitOnError(createStringError("usage: MODE TARGET SEED OBJECT"));
  StringRef mode = argv[1];
  const Chip &chip = exitOnError(Chip::get(argv[2]));
  std::seed_seq seed(argv[3], argv[3] + strlen(argv[3]));
  std::mt19937 random(seed);
  auto file =
      exitOnError(errorOrToExpected(MemoryBuffer::getFileOrSTDIN(argv[4])));
  std::string object = file->getBuffer().str();
  size_t gap = object.find(StringRef("\x07\x00\x80\xbf", 4));
  if (gap == std::string::npos)
    exitOnError(createStringError("the object has no gap"));

  std::vector<Patch> patches(4000);
  if (mode == "bytes")
    for (Patch &patch : patches)
      for (unsigned i = random() % 6; i < 6; ++i)
        patch.emplace_back(random() % object.size(), random());
  else
    patches = patchEachOpcode(chip, gap);
  if (mode == "operands")
    for (Patch &patch : patches)
      for (unsigned i = random() % 6; i < 6; ++i) {
        char &byte = patch[random() % patch.size()].second;
        byte = char(byte ^ 1 << random() % 8);
      }

  auto runAll = [&] {
    return to_vector<0>(map_range(patches, [&](const Patch &patch) {
      return run(object, patch, chip.getLanes());
    }));
  };
  auto other = std::async(std::launch::async, runAll);
  SmallVector<std::string, 0> results = runAll();
  if (results != other.get())
    exitOnError(createStringError("two threads saw different results"));

  std::map<StringRef, unsigned> counts;
  for (StringRef result : results) {
    bool isListed = mode == "opcodes" && result.starts_with("unsupported");
    ++counts[isListed ? result : result.split(':').first];
  }
  for (auto [outcome, count] : counts)
    outs() << count << ' ' << outcome << '\n';
}
