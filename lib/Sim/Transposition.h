//===- Transposition.h - Loads that transpose a matrix ----------*- C++ -*-===//

#ifndef GCN_LIB_SIM_TRANSPOSITION_H
#define GCN_LIB_SIM_TRANSPOSITION_H

#include "Wave.h"

namespace gcn::sim {

/// Each lane loads `bytes` bytes, and then the lanes exchange their elements.
struct Transposition {
  unsigned bytes, elementBits;
  /// The lane that loaded element `item` of `lane`. Among its own, that is the
  /// element whose number is `lane` modulo their count.
  unsigned (*getSource)(unsigned lane, unsigned item);

  void apply(Wave &wave, const Operand &loaded) const;
};

std::optional<Transposition> findTransposition(llvm::StringRef opcodeName);

} // namespace gcn::sim

#endif // GCN_LIB_SIM_TRANSPOSITION_H
