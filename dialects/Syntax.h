//===- Syntax.h - Pieces of syntax that several ops share -------*- C++ -*-===//

#ifndef GCN_DIALECTS_SYNTAX_H
#define GCN_DIALECTS_SYNTAX_H

#include "gcn/Dialect/Attributes.h"

#include "mlir/IR/OpImplementation.h"

namespace gcn {

/// Parses a keyword and looks it up with `find`, which gives a false value for
/// a name that it does not know.
template <typename T, typename Find>
mlir::ParseResult parseNamed(mlir::AsmParser &parser, llvm::StringRef what,
                             T &result, Find find) {
  llvm::SMLoc loc = parser.getCurrentLocation();
  llvm::StringRef name;
  if (parser.parseOptionalKeyword(&name))
    return parser.emitError(loc) << "expected a " << what;
  result = find(name);
  if (!result)
    return parser.emitError(loc) << "unknown " << what << " '" << name << "'";
  return mlir::success();
}

mlir::ParseResult parseShape(mlir::AsmParser &parser, Shape &shape);

/// `v4`, `v4.h`, `s[4:7]`, `exec` or `noreg`.
mlir::ParseResult parseRegister(mlir::AsmParser &parser, PhysReg &reg);
/// The same, once `name` has been read at `loc`.
mlir::ParseResult parseRegisterFrom(mlir::AsmParser &parser, llvm::SMLoc loc,
                                    llvm::StringRef name, PhysReg &reg);
/// A register, or any range such as `v[3:200]`, as 32-bit registers.
mlir::ParseResult parseRegisterRun(mlir::AsmParser &parser,
                                   llvm::SmallVectorImpl<PhysReg> &words);

/// A use is `%x`, or `%x as TYPE` above the definition.
mlir::OptionalParseResult parseOptionalUse(mlir::OpAsmParser &parser,
                                           mlir::Value &value);
mlir::ParseResult parseUse(mlir::OpAsmParser &parser,
                           llvm::SmallVectorImpl<mlir::Value> &values);
void printUse(mlir::OpAsmPrinter &printer, mlir::Operation *user,
              mlir::Value value);

/// Ends each block that has no terminator with the gcn.goto that its branches
/// imply, and turns the blocks that branches name into successor numbers.
mlir::ParseResult resolveBranches(mlir::Region &body, mlir::Location loc);

/// While it lives, printUse() on this thread knows the order of the blocks.
class PrintedRegion {
public:
  explicit PrintedRegion(mlir::Region &region);
  ~PrintedRegion();
  bool comesAfter(mlir::Block *block, mlir::Block *other) const {
    return positions.lookup(block) > positions.lookup(other);
  }

private:
  llvm::DenseMap<mlir::Block *, unsigned> positions;
  const PrintedRegion *outer;
};

// The text of an attribute between its angle brackets.
mlir::ParseResult parseBody(mlir::AsmParser &parser, ChipAttr &attr);
mlir::ParseResult parseBody(mlir::AsmParser &parser, RefAttr &attr);
mlir::ParseResult parseBody(mlir::AsmParser &parser, MemoryAttr &attr);
mlir::ParseResult parseBody(mlir::AsmParser &parser, LineAttr &attr);
mlir::ParseResult parseRefArguments(mlir::AsmParser &parser, RefKind kind,
                                    RefAttr &attr);
void printBody(mlir::AsmPrinter &printer, ChipAttr attr);
void printBody(mlir::AsmPrinter &printer, RefAttr attr);
void printBody(mlir::AsmPrinter &printer, MemoryAttr attr);
void printBody(mlir::AsmPrinter &printer, LineAttr attr);

/// The functions that wrap a source, such as `neg(%x)`, by the bit that each
/// flips in the source's modifier.
llvm::ArrayRef<llvm::StringRef> getSourceWrappers(unsigned opcode);

} // namespace gcn

#endif // GCN_DIALECTS_SYNTAX_H
