//===- Terms.h - Selection rules, as they are read --------------*- C++ -*-===//

#ifndef GCN_PASSES_TERMS_H
#define GCN_PASSES_TERMS_H

#include "gcn/Passes/Select.h"

namespace gcn {

/// A side of a rule, or a part of one.
struct Term {
  enum Kind { Variable, Number, Call };
  Kind kind = Call;
  /// Of the variable, the op, the intrinsic or the instruction.
  std::string name;
  int64_t number = 0;
  /// On the left: a generic opcode, unless `name` is an intrinsic's.
  std::optional<unsigned> opcode;
  /// What follows the colon.
  std::optional<Bank> bank;
  Shape shape;
  /// `#`, `&` or `~` before it, or else 0.
  char mark = 0;
  bool hasArguments = false, isUnordered = false, clamps = false;
  std::vector<Term> arguments;
};

/// The alternatives of a valid rule's left side.
std::vector<Term> readLeftSide(const Rule &rule);

/// The selector's own rules, in the order in which it tries them.
std::vector<Rule> listOwnRules();

} // namespace gcn

#endif // GCN_PASSES_TERMS_H
