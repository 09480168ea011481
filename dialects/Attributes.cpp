//===- Attributes.cpp - Attributes of machine code ------------------------===//

#include "gcn/Dialect/Attributes.h"
#include "Syntax.h"
#include "gcn/Machine/Chip.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gcn;
using llvm::AtomicOrdering;

#include "gcn/Dialect/Enums.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "gcn/Dialect/Attributes.cpp.inc"

void GCNDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "gcn/Dialect/Attributes.cpp.inc"
      >();
}

/// Parses `<` body `>`, where the body is what instructions print in place.
template <typename AttrT>
static Attribute parseInAngles(AsmParser &parser,
                               ParseResult (*parseBody)(AsmParser &, AttrT &)) {
  AttrT attr;
  if (parser.parseLess() || parseBody(parser, attr) || parser.parseGreater())
    return {};
  return attr;
}

template <typename AttrT>
static void printInAngles(AsmPrinter &printer, AttrT attr) {
  printer << '<';
  printBody(printer, attr);
  printer << '>';
}

//===----------------------------------------------------------------------===//
// ChipAttr
//===----------------------------------------------------------------------===//

LogicalResult ChipAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               StringRef name, StringRef features) {
  if (llvm::Error error = Chip::get(name, features).takeError())
    return emitError() << toString(std::move(error));
  return success();
}

const Chip &ChipAttr::getChip() const {
  return cantFail(Chip::get(getName(), getFeatures()));
}

ParseResult gcn::parseBody(AsmParser &parser, ChipAttr &attr) {
  SMLoc loc = parser.getCurrentLocation();
  std::string name, features;
  if (parser.parseString(&name) ||
      (succeeded(parser.parseOptionalComma()) && parser.parseString(&features)))
    return failure();
  attr = parser.getChecked<ChipAttr>(loc, parser.getContext(), StringRef(name),
                                     StringRef(features));
  return success(attr != nullptr);
}

void gcn::printBody(AsmPrinter &printer, ChipAttr attr) {
  printer.printString(attr.getName());
  if (attr.getFeatures().empty())
    return;
  printer << ", ";
  printer.printString(attr.getFeatures());
}

Attribute ChipAttr::parse(AsmParser &parser, Type) {
  // A module in generic form has this attribute before its body, and the parser
  // has no hook for a generic op that is not registered yet.
  parser.getContext()
      ->getLoadedDialect<GCNDialect>()
      ->registerAllInstructions();
  return parseInAngles<ChipAttr>(parser, parseBody);
}
void ChipAttr::print(AsmPrinter &printer) const {
  printInAngles(printer, *this);
}

//===----------------------------------------------------------------------===//
// TargetAttr
//===----------------------------------------------------------------------===//

LogicalResult TargetAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 StringRef chip, StringRef features,
                                 ArrayAttr options) {
  if (llvm::Error error = Chip::checkFeatures(features))
    return emitError() << toString(std::move(error));
  if (options && !llvm::all_of(options, llvm::IsaPred<StringAttr>))
    return emitError() << "options are strings, such as \"O=2\"";
  return ChipAttr::verify(emitError, chip, features);
}

//===----------------------------------------------------------------------===//
// RegisterSetAttr
//===----------------------------------------------------------------------===//

HalfSet RegisterSetAttr::getHalves() const {
  HalfSet halves;
  for (PhysReg word : getWords())
    halves.insert(word.getSpan());
  return halves;
}

Attribute RegisterSetAttr::parse(AsmParser &parser, Type) {
  SmallVector<PhysReg> words;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater, [&] {
        return parseRegisterRun(parser, words);
      }))
    return {};
  return get(parser.getContext(), words);
}

void RegisterSetAttr::print(AsmPrinter &printer) const {
  printer << '<';
  ArrayRef<PhysReg> rest = getWords();
  for (llvm::ListSeparator comma; !rest.empty();) {
    Span first = rest.front().getSpan();
    size_t count = 1;
    while (count < rest.size() && rest.front().isGeneral() &&
           rest[count].isGeneral() &&
           rest[count].getSpan().getBank() == first.getBank() &&
           rest[count].getSpan().begin == first.begin + 2 * count)
      ++count;
    std::string name = rest.front().getName();
    printer << StringRef(comma);
    if (count == 1)
      printer << name;
    else
      printer << name.front() << '[' << first.getFirstWord() << ':'
              << first.getFirstWord() + count - 1 << ']';
    rest = rest.drop_front(count);
  }
  printer << '>';
}

//===----------------------------------------------------------------------===//
// RefAttr
//===----------------------------------------------------------------------===//

static bool isNumbered(RefKind kind) {
  return kind == RefKind::Frame || kind == RefKind::Node ||
         kind == RefKind::Value;
}

ParseResult gcn::parseRefArguments(AsmParser &parser, RefKind kind,
                                   RefAttr &attr) {
  std::string name, relocation;
  int64_t number = 0;
  if (parser.parseLParen() || (isNumbered(kind) ? parser.parseInteger(number)
                                                : parser.parseString(&name)))
    return failure();
  while (!isNumbered(kind) && succeeded(parser.parseOptionalComma()))
    if (parser.parseOptionalString(&relocation) && parser.parseInteger(number))
      return failure();
  attr = RefAttr::get(parser.getContext(), kind, name, number, relocation);
  return parser.parseRParen();
}

ParseResult gcn::parseBody(AsmParser &parser, RefAttr &attr) {
  std::optional<RefKind> kind;
  if (parseNamed(parser, "kind of reference", kind, symbolizeEnum<RefKind>))
    return failure();
  return parseRefArguments(parser, *kind, attr);
}

void gcn::printBody(AsmPrinter &printer, RefAttr attr) {
  printer << stringifyRefKind(attr.getKind()) << '(';
  if (isNumbered(attr.getKind())) {
    printer << attr.getNumber() << ')';
    return;
  }
  printer.printString(attr.getName());
  if (attr.getNumber())
    printer << ", " << attr.getNumber();
  if (!attr.getRelocation().empty()) {
    printer << ", ";
    printer.printString(attr.getRelocation());
  }
  printer << ')';
}

Attribute RefAttr::parse(AsmParser &parser, Type) {
  return parseInAngles<RefAttr>(parser, parseBody);
}
void RefAttr::print(AsmPrinter &printer) const {
  printInAngles(printer, *this);
}

//===----------------------------------------------------------------------===//
// MemoryAttr
//===----------------------------------------------------------------------===//

/// By bit number.
static const StringRef accessFlagNames[] = {
    "load",      "store",     "volatile", "nontemporal", "dereferenceable",
    "invariant", "noclobber", "last_use", "cooperative", "target_flag_4"};
static const StringRef accessNodeNames[MemoryAccess::NumNodes] = {
    "tbaa", "tbaa_struct", "alias_scope", "noalias", "noalias_space", "range"};

static std::optional<AtomicOrdering> findOrdering(StringRef name) {
  for (AtomicOrdering ordering :
       {AtomicOrdering::Unordered, AtomicOrdering::Monotonic,
        AtomicOrdering::Acquire, AtomicOrdering::Release,
        AtomicOrdering::AcquireRelease, AtomicOrdering::SequentiallyConsistent})
    if (name == toIRString(ordering))
      return ordering;
  return std::nullopt;
}

static ParseResult parseAccessField(AsmParser &parser, StringRef field,
                                    SMLoc loc, MemoryAccess &access) {
  if (field == "addrspace")
    return parser.parseInteger(access.addressSpace);
  if (field == "offset")
    return parser.parseInteger(access.offset);
  if (field == "syncscope")
    return parser.parseAttribute(access.syncScope);
  if (field == "align") {
    if (parser.parseInteger(access.alignment))
      return failure();
    if (!llvm::isPowerOf2_64(access.alignment))
      return parser.emitError(loc, "an alignment must be a power of two");
    return success();
  }
  if (field == "atomic" || field == "on_failure") {
    std::optional<AtomicOrdering> ordering;
    if (parseNamed(parser, "ordering", ordering, findOrdering))
      return failure();
    (field == "atomic" ? access.ordering : access.failureOrdering) = *ordering;
    return success();
  }
  const StringRef *node = llvm::find(accessNodeNames, field);
  if (node == std::end(accessNodeNames))
    return parser.emitError(loc) << "unknown part of an access: " << field;
  return parser.parseInteger(access.nodes[node - accessNodeNames]);
}

ParseResult gcn::parseBody(AsmParser &parser, MemoryAttr &attr) {
  MemoryAccess access;
  StringRef word;
  SMLoc loc = parser.getCurrentLocation();
  while (succeeded(parser.parseOptionalKeyword(&word, accessFlagNames)))
    access.flags |= 1 << (llvm::find(accessFlagNames, word) - accessFlagNames);
  if (!(access.flags & (MemoryAccess::Load | MemoryAccess::Store)))
    return parser.emitError(loc, "expected 'load' or 'store'");
  if (parseShape(parser, access.shape))
    return failure();
  auto readWord = [&] {
    loc = parser.getCurrentLocation();
    return succeeded(parser.parseOptionalKeyword(&word));
  };
  while (readWord()) {
    if (std::optional<RefKind> kind = symbolizeRefKind(word)) {
      RefAttr base;
      if (parseRefArguments(parser, *kind, base))
        return failure();
      access.base = base;
    } else if (parser.parseLParen() ||
               parseAccessField(parser, word, loc, access) ||
               parser.parseRParen()) {
      return failure();
    }
  }
  attr = MemoryAttr::get(parser.getContext(), access);
  return success();
}

void gcn::printBody(AsmPrinter &printer, MemoryAttr attr) {
  const MemoryAccess access = attr.getAccess();
  for (auto [bit, name] : llvm::enumerate(accessFlagNames))
    if (access.flags >> bit & 1)
      printer << name << ' ';
  printer << access.shape.getName();
  auto field = [&](StringRef name, auto value, bool isSet) {
    if (isSet)
      printer << ' ' << name << '(' << value << ')';
  };
  field("addrspace", access.addressSpace, access.addressSpace);
  field("align", access.alignment, access.alignment != 1);
  if (access.base) {
    printer << ' ';
    printBody(printer, cast<RefAttr>(access.base));
  }
  field("offset", access.offset, access.offset);
  field("atomic", toIRString(access.ordering),
        access.ordering != AtomicOrdering::NotAtomic);
  field("on_failure", toIRString(access.failureOrdering),
        access.failureOrdering != AtomicOrdering::NotAtomic);
  field("syncscope", access.syncScope, access.syncScope != nullptr);
  for (auto [name, node] : llvm::zip(accessNodeNames, access.nodes))
    field(name, node, node >= 0);
}

Attribute MemoryAttr::parse(AsmParser &parser, Type) {
  return parseInAngles<MemoryAttr>(parser, parseBody);
}
void MemoryAttr::print(AsmPrinter &printer) const {
  printInAngles(printer, *this);
}

//===----------------------------------------------------------------------===//
// LineAttr
//===----------------------------------------------------------------------===//

LineAttr LineAttr::of(Location location) {
  auto fused = dyn_cast<FusedLoc>(location);
  return fused ? dyn_cast_if_present<LineAttr>(fused.getMetadata()) : nullptr;
}

Location LineAttr::at(Location place) const {
  return FusedLoc::get(getContext(), {place}, *this);
}

ParseResult gcn::parseBody(AsmParser &parser, LineAttr &attr) {
  unsigned line, column;
  int scope, inlinedAt = -1;
  if (parser.parseInteger(line) || parser.parseColon() ||
      parser.parseInteger(column) || parser.parseKeyword("scope") ||
      parser.parseInteger(scope) ||
      (succeeded(parser.parseOptionalKeyword("inlined")) &&
       parser.parseInteger(inlinedAt)))
    return failure();
  attr = LineAttr::get(parser.getContext(), line, column, scope, inlinedAt);
  return success();
}

void gcn::printBody(AsmPrinter &printer, LineAttr attr) {
  printer << attr.getLine() << ':' << attr.getColumn() << " scope "
          << attr.getScope();
  if (attr.getInlinedAt() >= 0)
    printer << " inlined " << attr.getInlinedAt();
}

Attribute LineAttr::parse(AsmParser &parser, Type) {
  return parseInAngles<LineAttr>(parser, parseBody);
}
void LineAttr::print(AsmPrinter &printer) const {
  printInAngles(printer, *this);
}
