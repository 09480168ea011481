//===- MIRText.h - A .mir file, made fit for LLVM's parser ------*- C++ -*-===//

#ifndef GCN_LIB_BRIDGE_MIRTEXT_H
#define GCN_LIB_BRIDGE_MIRTEXT_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace gcn {

/// LLVM prints `implicit $vcc_lo` for 32-lane waves, but parses only `$vcc`
/// there, which it then narrows.
std::string widenImplicitVCC(llvm::StringRef text);

/// Also finds the line of each instruction, which LLVM's parser does not keep.
class MIRText {
public:
  static constexpr llvm::StringLiteral notePrefix = "# gcn: ";

  struct Function {
    std::string name;
    unsigned line = 0;
    /// What follows notePrefix.
    std::string note;
    /// Lines and columns.
    std::vector<std::pair<unsigned, unsigned>> instructions;
    /// Where it starts in `text`.
    size_t offset = 0;
  };

  explicit MIRText(llvm::StringRef source);
  void widenImplicitVCC(size_t function);
  /// The line of the source for a line of `text`.
  unsigned getSourceLine(unsigned line) const;

  std::string text;
  std::vector<Function> functions;

private:
  std::vector<unsigned> addedLines;
};

} // namespace gcn

#endif // GCN_LIB_BRIDGE_MIRTEXT_H
