//===- Idioms.h - Loads that race on purpose --------------------*- C++ -*-===//
//
// Some atomic loads have the same code as plain ones, and only the code that
// follows tells them apart. It is read, not run, so that the answer does not
// depend on how often a loop happens to turn.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_RACES_IDIOMS_H
#define GCN_LIB_SIM_RACES_IDIOMS_H

#include "llvm/ADT/DenseMap.h"

namespace gcn::sim {

class Decoder;

struct Idiom {
  /// A loop reads one address until its value is the awaited one.
  bool polls = false;
  /// That loop invalidates a cache on each turn.
  bool invalidates = false;
  /// The value is a first guess, which a compare-and-swap checks.
  bool guesses = false;
};

class Idioms {
public:
  explicit Idioms(Decoder &decoder) : decoder(decoder) {}

  /// The part that the instruction at `address` plays.
  Idiom get(uint64_t address);

private:
  Decoder &decoder;
  llvm::DenseMap<uint64_t, Idiom> known;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_RACES_IDIOMS_H
