//===- Rules.h - Reading, matching and applying rules -----------*- C++ -*-===//

#ifndef GCN_PASSES_SELECT_RULES_H
#define GCN_PASSES_SELECT_RULES_H

#include "Selector.h"
#include "gcn/Passes/Terms.h"

namespace gcn::select {

/// Rules by the op at the root of their left side.
class RuleIndex {
public:
  /// The rules must be valid, and outlive the index.
  void add(llvm::ArrayRef<Rule> rules);
  bool hasRules(InstOp op) const { return !find(op).empty(); }
  bool hasRules(llvm::StringRef intrinsic) const;

  /// Converts `op` with the first rule that applies, and returns that rule.
  const Rule *apply(Selector &selector, InstOp op,
                    llvm::ArrayRef<std::string> disabled) const;

private:
  struct Entry {
    const Rule *rule;
    Term left, right;
  };
  llvm::ArrayRef<Entry> find(InstOp op) const;
  llvm::ArrayRef<Entry> find(llvm::StringRef shortName) const;

  llvm::DenseMap<unsigned, std::vector<Entry>> byOpcode;
  llvm::StringMap<std::vector<Entry>> byIntrinsic;
};

} // namespace gcn::select

#endif // GCN_PASSES_SELECT_RULES_H
