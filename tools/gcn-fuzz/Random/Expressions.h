//===- Expressions.h - Random values within one block -----------*- C++ -*-===//

#ifndef GCN_FUZZ_RANDOM_EXPRESSIONS_H
#define GCN_FUZZ_RANDOM_EXPRESSIONS_H

#include "RandomKernel.h"

namespace gcn::fuzz {

/// A variable is a stack slot until the kernel is finished.
struct Variable {
  llvm::Type *getType() const { return slot->getAllocatedType(); }

  llvm::AllocaInst *slot;
  /// It gets only uniform values, though perhaps in a divergent branch.
  bool isUniform;
};

/// Every value that this builds has one right result, bar the bits of a NaN.
class Expressions {
public:
  /// Each thread has this much input. The first thread's is the uniform input.
  static constexpr unsigned inputBytes = 128;

  Expressions(const Repertoire &repertoire, const Case &test, Random &random,
              Builder &builder)
      : repertoire(repertoire), test(test), random(random), builder(builder) {}

  /// By chance, if the repertoire and the kernel's language have the feature.
  bool has(Feature feature, unsigned percent);

  llvm::Value *make(llvm::Type *type, bool isUniform, unsigned depth);
  llvm::Value *makeOperand(llvm::Type *type, bool isUniform,
                           unsigned depth = 0);
  llvm::Value *makeInput(llvm::Type *type, bool isUniform);
  llvm::Value *pickInput(llvm::Type *type, bool isUniform);
  llvm::Value *makeCondition(bool isUniform);
  /// An i32 below `end`, which is a power of two.
  llvm::Value *makeIndex(unsigned end, bool isUniform);
  /// The same, and one for all threads of the grid.
  llvm::Value *makeCommonIndex(unsigned end);
  /// An i32 that is uniform, or divergent, or hard to tell.
  llvm::Value *makeAmount();
  /// From the i32 `source`, a small float that is not zero and whose sums
  /// round.
  llvm::Value *makeTame(llvm::Type *type, llvm::Value *source);
  llvm::Value *withoutNaN(llvm::Value *value);
  /// A reduction or a shuffle of the gpu dialect.
  llvm::Value *makeCollective(bool isEveryoneHere);

  std::vector<Variable> variables;
  /// The thread is counted through its workgroup.
  llvm::Value *thread = nullptr, *ownInput = nullptr;
  /// False where LLVM may or may not bring the lanes that left a loop together.
  bool mayCrossLanes = true;

private:
  llvm::Value *makeConstant(llvm::Type *type);
  llvm::Value *makeWaveBits();
  llvm::Value *guard(const Operation &operation, llvm::Value *last);
  llvm::Value *apply(const Operation &operation, bool isUniform,
                     unsigned depth);
  llvm::Value *makeDPP(llvm::Value *old, llvm::Value *source);
  llvm::Value *makeWholeWave();
  llvm::Value *makeCrossLane(bool isUniform);
  llvm::Value *makeAssembly();

  const Repertoire &repertoire;
  const Case &test;
  Random &random;
  Builder &builder;
};

} // namespace gcn::fuzz

#endif // GCN_FUZZ_RANDOM_EXPRESSIONS_H
