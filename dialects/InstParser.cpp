//===- InstParser.cpp - Reading an instruction ----------------------------===//
//
// InstPrinter.cpp shows the syntax.
//
//===----------------------------------------------------------------------===//

#include "Syntax.h"
#include "gcn/Dialect/InstBuilder.h"
#include "gcn/Dialect/Spelling.h"
#include "gcn/Machine/Spellings.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace gcn;

namespace {
/// An operand as written, before its position is known.
struct ParsedOperand {
  Operand operand;
  Value value;
  Type type;
  /// The bits that `neg(...)` and the like flip.
  int64_t wrappers = 0;
  SMLoc loc;
  /// Its bits depend on the operand that it turns out to be.
  std::optional<double> number;
};

class InstParser {
public:
  InstParser(OpAsmParser &parser, OperationState &state)
      : parser(parser), state(state), opcode(*getOpcode(state.name)),
        desc(getDesc(opcode)), draft(opcode) {}

  ParseResult parse() {
    return failure(parseInputs() || parseModifiers() ||
                   parseList("implicit", [&] { return parseImplicit(); }) ||
                   parseList("flags", [&] { return parseFlag(); }) ||
                   parseList("memory", [&] { return parseAccess(); }) ||
                   parseList("line", [&] { return parseLine(); }) ||
                   parser.parseOptionalAttrDict(state.attributes) ||
                   parseWrites() || assemble());
  }

private:
  ParseResult parseList(StringRef keyword, function_ref<ParseResult()> one) {
    if (failed(parser.parseOptionalKeyword(keyword)))
      return success();
    return parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, one);
  }

  ParseResult parseOperand(ParsedOperand &parsed);
  ParseResult parseBareOperand(ParsedOperand &parsed);
  ParseResult parseKeywordOperand(StringRef keyword, ParsedOperand &parsed);
  bool startsField(SMLoc loc) const;
  ParseResult parseFields(ParsedOperand &parsed);
  ParseResult parseInputs();
  ParseResult parseModifiers();
  ParseResult parseImplicit() { return parseOperand(implicit.emplace_back()); }
  ParseResult parseFlag();
  ParseResult parseAccess() {
    return parseBody(parser, draft.properties.memory.emplace_back());
  }
  ParseResult parseLine();
  ParseResult parseWrites();
  ParseResult assemble();
  void append(const ParsedOperand &parsed, bool isImplicit);

  OpAsmParser &parser;
  OperationState &state;
  unsigned opcode;
  const llvm::MCInstrDesc &desc;
  InstDraft draft;
  SmallVector<ParsedOperand> inputs, implicit, writes;
  llvm::SmallDenseMap<unsigned, Operand> modifiers;
};
} // namespace

ParseResult InstParser::parseKeywordOperand(StringRef keyword,
                                            ParsedOperand &parsed) {
  ArrayRef<StringRef> wrappers = getSourceWrappers(opcode);
  if (const StringRef *wrapper = llvm::find(wrappers, keyword);
      wrapper != wrappers.end()) {
    int64_t bit = 1 << (wrapper - wrappers.begin());
    // The hardware applies abs before neg, so the other order would mislead.
    if (parsed.wrappers >= bit)
      return parser.emitError(parsed.loc)
             << "'" << keyword << "' must come first here, and only once";
    parsed.wrappers |= bit;
    return failure(parser.parseLParen() || parseOperand(parsed) ||
                   parser.parseRParen());
  }
  if (std::optional<RefKind> kind = symbolizeRefKind(keyword)) {
    RefAttr ref;
    if (parseRefArguments(parser, *kind, ref))
      return failure();
    parsed.operand = Operand::attribute(ref);
  } else if (keyword == "const" || keyword == "clobbers") {
    Attribute attr;
    if (parser.parseLParen() || parser.parseAttribute(attr) ||
        parser.parseRParen())
      return failure();
    parsed.operand = Operand::attribute(attr);
  } else if (keyword == "def") {
    parsed.operand = Operand::result(0);
  } else if (SubReg part = SubReg::parse(keyword)) {
    parsed.operand = Operand::part(part);
  } else {
    PhysReg reg;
    if (parseRegisterFrom(parser, parsed.loc, keyword, reg))
      return failure();
    parsed.operand = Operand::fixedUse(reg);
  }
  return success();
}

/// The parser has no way to look ahead, but its text ends with a null.
static StringRef peek(SMLoc loc, function_ref<bool(char)> belongs) {
  const char *end = loc.getPointer();
  while (*end && belongs(*end))
    ++end;
  return {loc.getPointer(), size_t(end - loc.getPointer())};
}

bool InstParser::startsField(SMLoc loc) const {
  StringRef word = peek(
      loc, [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; });
  return !word.empty() && llvm::isAlpha(word[0]) &&
         llvm::any_of(std::array{OperandName::cpol, OperandName::dpp_ctrl,
                                 OperandName::simm16},
                      [&](OperandName name) {
                        std::optional<unsigned> position =
                            findOperand(opcode, name);
                        return position && isFieldName(opcode, *position, word);
                      });
}

ParseResult InstParser::parseFields(ParsedOperand &parsed) {
  SmallVector<std::string> fields;
  for (StringRef name; startsField(parser.getCurrentLocation());) {
    SmallVector<std::string> arguments;
    auto parseArgument = [&]() -> ParseResult {
      int64_t number;
      if (StringRef word; succeeded(parser.parseOptionalKeyword(&word)))
        arguments.push_back(word.str());
      else if (succeeded(parser.parseInteger(number)))
        arguments.push_back(llvm::itostr(number));
      else
        return failure();
      return success();
    };
    if (parser.parseKeyword(&name) ||
        parser.parseCommaSeparatedList(AsmParser::Delimiter::OptionalParen,
                                       parseArgument))
      return failure();
    fields.push_back(
        name.str() +
        (arguments.empty() ? "" : "(" + llvm::join(arguments, ", ") + ")"));
  }
  parsed.operand = Operand::attribute(
      parser.getBuilder().getStringAttr(llvm::join(fields, " ")));
  return success();
}

ParseResult InstParser::parseBareOperand(ParsedOperand &parsed) {
  parsed.loc = parser.getCurrentLocation();
  if (startsField(parsed.loc))
    return parseFields(parsed);
  if (peek(parsed.loc, [](char c) {
        return llvm::isDigit(c) || c == '-' || c == '.';
      }).contains('.'))
    return parser.parseFloat(parsed.number.emplace());
  if (OptionalParseResult use = parseOptionalUse(parser, parsed.value);
      use.has_value()) {
    parsed.operand = Operand::use(0);
    return *use;
  }
  Block *block;
  if (OptionalParseResult named = parser.parseOptionalSuccessor(block);
      named.has_value()) {
    parsed.operand = Operand::namedBlock(block);
    return *named;
  }
  APInt number;
  if (OptionalParseResult integer = parser.parseOptionalInteger(number);
      integer.has_value()) {
    if (failed(*integer))
      return failure();
    if (number.isNegative() ? !number.isSignedIntN(64) : !number.isIntN(64))
      return parser.emitError(parsed.loc, "an immediate has at most 64 bits");
    parsed.operand = Operand::immediate(number.sextOrTrunc(64).getSExtValue());
    return success();
  }
  StringRef keyword;
  if (parser.parseOptionalKeyword(&keyword))
    return parser.emitError(parsed.loc, "expected an operand");
  return parseKeywordOperand(keyword, parsed);
}

ParseResult InstParser::parseOperand(ParsedOperand &parsed) {
  if (parseBareOperand(parsed))
    return failure();
  return parseList("tied",
                   [&] { return parser.parseInteger(parsed.operand.tiedTo); });
}

ParseResult InstParser::parseInputs() {
  return parser.parseCommaSeparatedList(
      hasRequiredInputs(opcode) ? AsmParser::Delimiter::None
                                : AsmParser::Delimiter::OptionalParen,
      [&] { return parseOperand(inputs.emplace_back()); });
}

ParseResult InstParser::parseModifiers() {
  SmallVector<StringRef> names;
  for (unsigned position = 0; position < desc.getNumOperands(); ++position)
    if (getModifierDefault(opcode, position))
      names.push_back(getSpelling(getOperandName(opcode, position)));
  StringRef name;
  for (SMLoc loc = parser.getCurrentLocation();
       succeeded(parser.parseOptionalKeyword(&name, names));
       loc = parser.getCurrentLocation()) {
    ParsedOperand parsed{Operand::immediate(1)};
    if (succeeded(parser.parseOptionalLParen()) &&
        (parseOperand(parsed) || parser.parseRParen()))
      return failure();
    if (parsed.operand.isRead() || parsed.operand.isWrite() ||
        parsed.wrappers || parsed.number)
      return parser.emitError(loc) << name << " takes a constant";
    unsigned position = *findOperand(opcode, *parseOperandName(name));
    if (!modifiers.try_emplace(position, parsed.operand).second)
      return parser.emitError(loc) << name << " is given twice";
  }
  return success();
}

ParseResult InstParser::parseFlag() {
  std::optional<unsigned> bit;
  auto find = [](StringRef name) -> std::optional<unsigned> {
    ArrayRef<StringRef> names = InstProperties::getFlagNames();
    const StringRef *found = llvm::find(names, name);
    if (found == names.end())
      return std::nullopt;
    return found - names.begin();
  };
  if (parseNamed(parser, "flag", bit, find))
    return failure();
  draft.properties.flags |= 1u << *bit;
  return success();
}

ParseResult InstParser::parseLine() {
  LineAttr line;
  if (parseBody(parser, line))
    return failure();
  state.location = line.at(state.location);
  return success();
}

ParseResult InstParser::parseWrites() {
  if (failed(parser.parseOptionalColon()))
    return success();
  return parser.parseCommaSeparatedList([&]() -> ParseResult {
    ParsedOperand &write = writes.emplace_back();
    bool isImplicit = succeeded(parser.parseOptionalKeyword("implicit")) ||
                      (!desc.isVariadic() && writes.size() > desc.getNumDefs());
    bool isEarly = succeeded(parser.parseOptionalKeyword("early_clobber"));
    OptionalParseResult type = parser.parseOptionalType(write.type);
    PhysReg reg;
    if (type.has_value() ? *type : parseRegister(parser, reg))
      return failure();
    write.operand = write.type ? Operand::result(0) : Operand::fixedResult(reg);
    write.operand.isImplicit = isImplicit;
    write.operand.isEarlyClobber = isEarly;
    return success();
  });
}

void InstParser::append(const ParsedOperand &parsed, bool isImplicit) {
  Operand &added = parsed.type    ? draft.addResult(parsed.type)
                   : parsed.value ? draft.addUse(parsed.value)
                                  : draft.add(parsed.operand);
  added.isImplicit = isImplicit;
  added.isEarlyClobber = parsed.operand.isEarlyClobber;
  added.tiedTo = parsed.operand.tiedTo;
}

ParseResult InstParser::assemble() {
  auto error = [&] { return parser.emitError(parser.getNameLoc()); };
  auto isWrite = [](const ParsedOperand &input) {
    return input.operand.isWrite();
  };
  // In inline assembly, every write has its place among the inputs.
  auto *firstImplicit = llvm::find_if(writes, [&](const ParsedOperand &one) {
    return one.operand.isImplicit && !isInlineAssembly(opcode);
  });
  ArrayRef<ParsedOperand> explicitWrites(writes.begin(), firstImplicit);
  size_t placed = llvm::count_if(inputs, isWrite);
  if (explicitWrites.size() < desc.getNumDefs() + placed)
    return error() << "needs " << desc.getNumDefs() + placed
                   << " result types after a colon";
  if (isInlineAssembly(opcode) && explicitWrites.size() > placed)
    return error() << "needs a 'def' among its inputs for each result";
  while (explicitWrites.size() > placed)
    append(explicitWrites.consume_front(), false);

  ArrayRef<ParsedOperand> rest = inputs;
  bool hasPlaceForWrappers = false;
  for (unsigned position = draft.properties.operands.size();
       position < desc.getNumOperands() || !rest.empty(); ++position) {
    if (std::optional<int64_t> value = getModifierDefault(opcode, position)) {
      hasPlaceForWrappers =
          isSourceModifier(opcode, position) && !modifiers.contains(position);
      if (hasPlaceForWrappers && !rest.empty())
        *value ^= rest.front().wrappers;
      draft.add(modifiers.lookup_or(position, Operand::immediate(*value)));
      continue;
    }
    if (rest.empty())
      return error() << "has too few operands";
    const ParsedOperand &input = rest.consume_front();
    if (!std::exchange(hasPlaceForWrappers, false) && input.wrappers)
      return parser.emitError(input.loc, "this operand takes no modifier");
    if (position >= desc.getNumOperands() && !desc.isVariadic() &&
        !input.operand.getAttribute())
      return parser.emitError(input.loc, "one operand too many");
    const ParsedOperand &next =
        isWrite(input) ? explicitWrites.consume_front() : input;
    append(next, next.operand.isImplicit);
    if (!input.number)
      continue;
    std::optional<int64_t> bits = readFloat(opcode, position, *input.number);
    if (!bits)
      return parser.emitError(
          input.loc, "this operand cannot hold that float; write its bits");
    draft.properties.operands.back() = Operand::immediate(*bits);
  }

  for (const ParsedOperand &write :
       llvm::make_range(firstImplicit, writes.end()))
    append(write, true);
  for (const ParsedOperand &read : implicit) {
    if (!read.operand.isRead() || read.wrappers)
      return parser.emitError(read.loc, "expected a register");
    append(read, true);
  }
  state.addOperands(draft.uses);
  state.addTypes(draft.resultTypes);
  state.getOrAddProperties<InstProperties>() = std::move(draft.properties);
  return success();
}

ParseResult InstOp::parse(OpAsmParser &parser, OperationState &state) {
  return InstParser(parser, state).parse();
}

LogicalResult gcn::resolveSpellings(Operation *root, const Chip &chip) {
  WalkResult result = root->walk([&](InstOp inst) -> WalkResult {
    for (auto [position, operand] :
         llvm::enumerate(inst.getProperties().operands))
      if (auto text = dyn_cast_if_present<StringAttr>(operand.getAttribute())) {
        llvm::Expected<int64_t> bits =
            readFields(chip, inst.getOpcode(), position, text);
        if (!bits)
          return emitError(inst.getLoc(), toString(bits.takeError()));
        operand = Operand::immediate(*bits);
      }
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}
