//===- Decoder.h - Decode instructions on first use -------------*- C++ -*-===//

#ifndef GCN_LIB_SIM_DECODER_H
#define GCN_LIB_SIM_DECODER_H

#include "CodeObject.h"
#include "Instruction.h"

#include "llvm/ADT/DenseMap.h"

#include <memory>

namespace gcn::sim {

class Disassembler;

class Decoder {
public:
  explicit Decoder(const Kernel &kernel);
  ~Decoder();

  /// The instruction at `address` of the image, with `offsets` added to its
  /// register numbers. Null if there is no code at that address.
  const Instruction *get(uint64_t address, RegisterOffsets offsets) {
    uint64_t word = (address - codeBegin) / 4;
    if (address % 4 == 0 && word < lastUsed.size() &&
        lastUsed[word].instruction && lastUsed[word].offsets == offsets)
      return lastUsed[word].instruction;
    return find(address, offsets);
  }

  std::string print(const Instruction &instruction) const;

  /// By Instruction::number.
  std::vector<const Instruction *> decoded;

private:
  struct Variant {
    const Instruction *instruction = nullptr;
    RegisterOffsets offsets = 0;
  };

  const Instruction *find(uint64_t address, RegisterOffsets offsets);
  void decode(llvm::ArrayRef<uint8_t> code, RegisterOffsets offsets,
              Instruction &instruction);

  const Kernel &kernel;
  std::unique_ptr<Disassembler> disassembler;
  llvm::DenseMap<std::pair<uint64_t, RegisterOffsets>,
                 std::unique_ptr<Instruction>>
      instructions;
  /// For each word of the segment that holds the kernel's entry.
  uint64_t codeBegin;
  std::vector<Variant> lastUsed;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_DECODER_H
