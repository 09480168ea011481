//===- Select.h - From banked code to instructions --------------*- C++ -*-===//
//
// The second half of the native selector. docs/selector.md describes it.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_PASSES_SELECT_H
#define GCN_PASSES_SELECT_H

#include "gcn/Passes/Log.h"

#include "llvm/Support/Error.h"

namespace gcn {
namespace select {
class Selector;
} // namespace select

/// What the left side of a rule has matched.
struct Match {
  mlir::Value operator[](char name) const { return values[name - 'a']; }
  /// The bits of a variable that the rule marks with `#`.
  uint64_t constant(char name) const { return *getConstant((*this)[name]); }

  InstOp root;
  const Chip &chip;
  std::array<mlir::Value, 'z' - 'a' + 1> values = {};
};

/// One way to select an op:
///
///   {"lshl-or", "or:v32{shl(a, b), c}", "v_lshl_or_b32(a, b, c)"}
///
/// It applies if the left side matches, the condition holds, and the chip has
/// the instructions on the right. docs/rules.md describes the notation.
struct Rule {
  using Condition = bool (*)(const Match &match);
  using Builder = mlir::LogicalResult (*)(select::Selector &selector,
                                          InstOp op);

  Rule(std::string name, std::string left, std::string right,
       Condition condition = nullptr)
      : name(std::move(name)), left(std::move(left)), right(std::move(right)),
        condition(condition) {}
  /// For a right side that the notation cannot express, `summary` describes
  /// what `build` does. It may fail as long as it has changed nothing.
  Rule(std::string name, std::string left, std::string summary, Builder build,
       Condition condition = nullptr)
      : name(std::move(name)), left(std::move(left)), right(std::move(summary)),
        condition(condition), build(build) {}

  /// Fails if a side cannot be read.
  llvm::Error check() const;

  std::string name, left, right;
  Condition condition;
  Builder build = nullptr;
};

/// Whether one of the selector's own rules has this name.
bool isRuleName(llvm::StringRef name);
/// Whether one of those, or of `added`, starts with this intrinsic.
bool hasRuleFor(llvm::StringRef intrinsic, llvm::ArrayRef<Rule> added);
/// Prints them as Markdown tables.
void printRules(llvm::raw_ostream &out);

/// Takes the native route's banked code to stage `selected`, with the first
/// rule that applies to each op. Those in `added` come first. After a refusal,
/// the function is good only for erasing.
mlir::LogicalResult selectInstructions(FuncOp func, llvm::ArrayRef<Rule> added,
                                       llvm::ArrayRef<std::string> disabled,
                                       FunctionLog &log);

} // namespace gcn

#endif // GCN_PASSES_SELECT_H
