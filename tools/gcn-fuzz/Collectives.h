//===- Collectives.h - Ops of the gpu dialect, in LLVM IR -------*- C++ -*-===//
//
// The host and the shrinker know only LLVM IR. An op of the gpu dialect that
// has no like there is thus a call of a function that is only declared.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_FUZZ_COLLECTIVES_H
#define GCN_FUZZ_COLLECTIVES_H

#include "Operations.h"

namespace gcn::fuzz {

struct Collective {
  enum Kind : uint8_t { SubgroupReduce, AllReduce, Shuffle };
  enum Mode : uint8_t { Xor, Up, Down, Index, NumModes };

  static std::optional<Collective> get(const llvm::Instruction &instruction);
  /// A reduction takes a value. A shuffle, which is as wide as the wave, takes
  /// an offset too, and gives a value and whether that is valid.
  llvm::Value *create(Builder &builder,
                      llvm::ArrayRef<llvm::Value *> operands) const;
  llvm::StringRef getName() const;

  Kind kind;
  /// A shuffle's Mode, or a reduction's AtomicRMWInst::BinOp.
  uint8_t detail;
};

} // namespace gcn::fuzz

#endif // GCN_FUZZ_COLLECTIVES_H
