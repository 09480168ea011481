//===- Table.h - Two sides of a rewrite on the same inputs ------*- C++ -*-===//

#ifndef GCN_TOOLS_GCN_FUZZ_REWRITES_TABLE_H
#define GCN_TOOLS_GCN_FUZZ_REWRITES_TABLE_H

#include "Case.h"

namespace gcn::fuzz {

/// Each side is a kernel `side(in, out, mask)` for one wave. A lane has a row
/// in each buffer, and does the work if its bit of the mask is set.
class Table {
public:
  static constexpr unsigned rowBytes = 512;
  static constexpr llvm::StringLiteral kernelName = "side";

  struct Column {
    llvm::APInt read(llvm::ArrayRef<uint8_t> row, unsigned element) const;
    std::string print(llvm::ArrayRef<uint8_t> row) const;

    std::string name;
    unsigned elementBits, elements;
    /// Of an input: all rows have the same value.
    bool isUniform = false;
    /// Of an output: the format in which one NaN is as good as another.
    const llvm::fltSemantics *format = nullptr;
    unsigned offset = 0;
  };

  /// These give the column its offset; or fail, if the row is full.
  std::optional<unsigned> addInput(Column column) {
    return add(inputs, std::move(column));
  }
  std::optional<unsigned> addOutput(Column column) {
    return add(outputs, std::move(column));
  }

  /// Runs both objects on edge values and random ones. Gives inputs for which
  /// they differ, or nothing. It is an error if `left` cannot be run.
  llvm::Expected<std::string> findCounterexample(llvm::StringRef left,
                                                 llvm::StringRef right,
                                                 const Target &target) const;

  std::vector<Column> inputs, outputs;
  /// If set, only rows that it accepts are active.
  std::function<bool(llvm::ArrayRef<uint8_t> row)> isDefined;
  bool needsAllLanes = false;

private:
  static std::optional<unsigned> add(std::vector<Column> &columns,
                                     Column column);
  std::string compareRows(llvm::ArrayRef<uint8_t> row,
                          llvm::ArrayRef<uint8_t> left,
                          llvm::ArrayRef<uint8_t> right) const;
};

/// An edge value of any type of this width, a small number, or random bits.
llvm::APInt drawBits(unsigned width, Random &random);

} // namespace gcn::fuzz

#endif // GCN_TOOLS_GCN_FUZZ_REWRITES_TABLE_H
