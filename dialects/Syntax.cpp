//===- Syntax.cpp - Pieces of syntax that several ops share ---------------===//

#include "Syntax.h"
#include "gcn/Machine/Instructions.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/Diagnostics.h"

#include <thread>

using namespace mlir;
using namespace gcn;

ParseResult gcn::parseShape(AsmParser &parser, Shape &shape) {
  std::optional<Shape> found;
  if (parseNamed(parser, "shape", found, Shape::parse))
    return failure();
  shape = *found;
  return success();
}

static bool startsRange(StringRef name) {
  return name == "s" || name == "v" || name == "a";
}

/// Parses `[first:last]` after a bank's letter.
static ParseResult parseRange(AsmParser &parser, SMLoc loc, StringRef letter,
                              Span &span) {
  unsigned first, last;
  if (parser.parseLSquare() || parser.parseInteger(first) ||
      parser.parseColon() || parser.parseInteger(last) || parser.parseRSquare())
    return failure();
  PhysReg lastReg = PhysReg::parse((letter + Twine(last)).str());
  if (!lastReg || first > last)
    return parser.emitError(loc)
           << "no registers " << letter << '[' << first << ':' << last << ']';
  span = Span::ofWords(lastReg.getSpan().getBank(), first, last - first + 1);
  return success();
}

ParseResult gcn::parseRegisterFrom(AsmParser &parser, SMLoc loc, StringRef name,
                                   PhysReg &reg) {
  if (!startsRange(name)) {
    reg = name == "null" ? PhysReg::null() : PhysReg::parse(name);
    if (!reg && name != "noreg")
      return parser.emitError(loc) << "unknown register '" << name << "'";
    return success();
  }
  Span span;
  if (parseRange(parser, loc, name, span))
    return failure();
  reg = PhysReg::get(span);
  if (!reg)
    return parser.emitError(loc, "no register has this width and alignment");
  return success();
}

ParseResult gcn::parseRegister(AsmParser &parser, PhysReg &reg) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef name;
  if (parser.parseKeyword(&name))
    return failure();
  return parseRegisterFrom(parser, loc, name, reg);
}

ParseResult gcn::parseRegisterRun(AsmParser &parser,
                                  SmallVectorImpl<PhysReg> &words) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef name;
  if (parser.parseKeyword(&name))
    return failure();
  if (!startsRange(name))
    return parseRegisterFrom(parser, loc, name, words.emplace_back());
  Span span;
  if (parseRange(parser, loc, name, span))
    return failure();
  for (unsigned half = span.begin; half < span.end(); half += 2)
    words.push_back(PhysReg::get({half, 2}));
  return success();
}

/// Operands are written without types, and MLIR's parser has no way to ask for
/// the type of a name. It does say the type when given a wrong one.
static Type findTypeOf(OpAsmParser &parser,
                       const OpAsmParser::UnresolvedOperand &operand) {
  Type wrong = parser.getBuilder().getNoneType();
  Type found;
  std::thread::id thread = std::this_thread::get_id();
  ScopedDiagnosticHandler listen(parser.getContext(), [&](Diagnostic &error) {
    if (std::this_thread::get_id() != thread)
      return failure();
    for (const DiagnosticArgument &argument : error.getArguments())
      if (argument.getKind() ==
              DiagnosticArgument::DiagnosticArgumentKind::Type &&
          argument.getAsType() != wrong)
        found = argument.getAsType();
    return success();
  });
  SmallVector<Value, 1> unused;
  (void)parser.resolveOperand(operand, wrong, unused);
  return found;
}

OptionalParseResult gcn::parseOptionalUse(OpAsmParser &parser, Value &value) {
  OpAsmParser::UnresolvedOperand operand;
  OptionalParseResult parsed = parser.parseOptionalOperand(operand);
  if (!parsed.has_value() || failed(*parsed))
    return parsed;
  Type type;
  if (succeeded(parser.parseOptionalKeyword("as"))) {
    if (parser.parseType(type))
      return failure();
  } else if (!(type = findTypeOf(parser, operand))) {
    return ParseResult(parser.emitError(operand.location)
                       << operand.name << " is not defined above this use; if "
                       << "it is defined below, write '" << operand.name
                       << " as TYPE'");
  }
  SmallVector<Value, 1> resolved;
  if (parser.resolveOperand(operand, type, resolved))
    return failure();
  value = resolved.front();
  return success();
}

ParseResult gcn::parseUse(OpAsmParser &parser, SmallVectorImpl<Value> &values) {
  OptionalParseResult parsed = parseOptionalUse(parser, values.emplace_back());
  if (!parsed.has_value())
    return parser.emitError(parser.getCurrentLocation(), "expected a value");
  return *parsed;
}

static thread_local const PrintedRegion *printedRegion = nullptr;

PrintedRegion::PrintedRegion(Region &region)
    : outer(std::exchange(printedRegion, this)) {
  for (auto [position, block] : llvm::enumerate(region))
    positions[&block] = position;
}

PrintedRegion::~PrintedRegion() { printedRegion = outer; }

void gcn::printUse(OpAsmPrinter &printer, Operation *user, Value value) {
  printer << value;
  if (!printedRegion)
    return;
  Operation *definition = value.getDefiningOp();
  if (value.getParentBlock() == user->getBlock()
          ? definition && !definition->isBeforeInBlock(user)
          : printedRegion->comesAfter(value.getParentBlock(), user->getBlock()))
    printer << " as " << value.getType();
}

ArrayRef<StringRef> gcn::getSourceWrappers(unsigned opcode) {
  static const StringRef plain[] = {"neg", "abs", "op_sel", "dst_op_sel",
                                    "sext"};
  static const StringRef packed[] = {"neg", "neg_hi", "op_sel", "no_op_sel_hi"};
  if (hasFormat(opcode, Format::VOP3P))
    return packed;
  return plain;
}
