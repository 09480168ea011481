//===- Decoder.cpp - Decode instructions on first use ---------------------===//

#include "Decoder.h"
#include "Timing/Costs.h"

#include "Builder.h"
#include "Disassembler.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;

static constexpr uint64_t maxCachedWords = uint64_t(1) << 22;

Decoder::Decoder(const Kernel &kernel)
    : kernel(kernel),
      disassembler(std::make_unique<Disassembler>(kernel.chip)) {
  const Segment *code = kernel.findSegment(kernel.entry);
  codeBegin = code->begin;
  lastUsed.resize(std::min(maxCachedWords, (code->end - code->begin) / 4));
}

Decoder::~Decoder() = default;

void Decoder::decode(ArrayRef<uint8_t> code, RegisterOffsets offsets,
                     Instruction &instruction) {
  Words words = {};
  memcpy(words.data(), code.data(), std::min(code.size(), sizeof(words)));
  unsigned size = disassembler->decode(words, instruction.encoded);
  if (!size || size > code.size()) {
    instruction.encoded = MCInst();
    instruction.execute = [word = words[0]](Wave &wave) {
      wave.fail(FaultKind::IllegalInstruction,
                "no instruction starts with 0x" + Twine::utohexstr(word));
    };
    return;
  }

  instruction.size = size;
  Builder builder(kernel, disassembler->getRegisters(), words, offsets,
                  instruction);
  if (buildAlu(builder) || buildBarrier(builder) ||
      buildCacheControl(builder) || buildControl(builder) ||
      buildCrossLane(builder) || buildMatrix(builder) ||
      buildScalarMemory(builder) || buildScaledConversion(builder) ||
      buildVectorMemory(builder))
    builder.checkEarlyClobber();
  else
    builder.lacks(StringRef(print(instruction)).split(' ').first);
  builder.finish();
  describeTiming(builder, disassembler->getSubtarget());
}

const sim::Instruction *Decoder::find(uint64_t address,
                                      RegisterOffsets offsets) {
  const Segment *segment = kernel.findSegment(address);
  if (!segment || !segment->executable || address % 4)
    return nullptr;
  std::unique_ptr<Instruction> &entry = instructions[{address, offsets}];
  if (!entry) {
    entry = std::make_unique<Instruction>();
    entry->address = address;
    entry->number = decoded.size();
    decoded.push_back(entry.get());
    decode(kernel.image.slice(address, segment->end - address), offsets,
           *entry);
  }
  if (uint64_t word = (address - codeBegin) / 4; word < lastUsed.size())
    lastUsed[word] = {entry.get(), offsets};
  return entry.get();
}

std::string Decoder::print(const Instruction &instruction) const {
  if (!instruction.encoded.getOpcode())
    return {};
  return disassembler->print(instruction.encoded);
}
