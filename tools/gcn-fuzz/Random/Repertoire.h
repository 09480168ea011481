//===- Repertoire.h - What random kernels are made of -----------*- C++ -*-===//

#ifndef GCN_FUZZ_RANDOM_REPERTOIRE_H
#define GCN_FUZZ_RANDOM_REPERTOIRE_H

#include "Case.h"
#include "Operations.h"

#include "llvm/Support/Regex.h"

namespace gcn::fuzz {

enum class Feature : uint8_t {
  Assembly,
  Atomics,
  Branches,
  Buffers,
  Calls,
  CrossLane,
  Exchanges,
  Flags,
  Flat,
  FloatAtomics,
  GPUDialect,
  LDS,
  LoadsIntoLDS,
  LongBranches,
  Loops,
  Matrix,
  Metadata,
  OddWidths,
  Private,
  Vectors,
  WholeWave
};

class Repertoire {
public:
  /// Leaves out the features in the bit set `without`, and the operations whose
  /// names `skipped` matches, if it is not null. Every kernel has those in
  /// `always`.
  Repertoire(llvm::LLVMContext &context, unsigned without, unsigned always,
             const llvm::Regex *skipped);

  bool has(Feature feature) const { return !(without >> int(feature) & 1); }
  bool insistsOn(Feature feature) const { return always >> int(feature) & 1; }
  llvm::Type *pickType(Random &random) const { return random.pick(types); }
  const Operation &pickOperation(llvm::Type *result, Random &random) const;

  llvm::LLVMContext &context;

private:
  unsigned without, always;
  std::vector<Operation> operations;
  /// These list an entry once for each unit of its weight.
  std::vector<llvm::Type *> types;
  llvm::DenseMap<llvm::Type *, std::vector<const Operation *>> byResult;
};

} // namespace gcn::fuzz

#endif // GCN_FUZZ_RANDOM_REPERTOIRE_H
