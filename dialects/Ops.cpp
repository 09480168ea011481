//===- Ops.cpp - The structural ops ---------------------------------------===//

#include "gcn/Dialect/Ops.h"
#include "Syntax.h"
#include "gcn/Dialect/Banked.h"
#include "gcn/Dialect/Inst.h"
#include "gcn/Dialect/Spelling.h"
#include "gcn/Machine/Chip.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace gcn;

#define GET_OP_CLASSES
#include "gcn/Dialect/Ops.cpp.inc"

//===----------------------------------------------------------------------===//
// ModuleOp
//===----------------------------------------------------------------------===//

void gcn::ModuleOp::build(OpBuilder &builder, OperationState &state,
                          ChipAttr chip) {
  build(builder, state, GCNDialect::formatVersion, chip, nullptr);
  state.regions.front()->emplaceBlock();
}

static LogicalResult checkVersion(function_ref<InFlightDiagnostic()> emitError,
                                  uint64_t version) {
  if (version >= 1 && version <= GCNDialect::formatVersion)
    return success();
  return emitError() << "this is gcn format version " << version
                     << ", and this release reads version "
                     << GCNDialect::formatVersion << " and earlier ones";
}

ParseResult gcn::ModuleOp::parse(OpAsmParser &parser, OperationState &state) {
  Properties &properties = state.getOrAddProperties<Properties>();
  SMLoc loc = parser.getCurrentLocation();
  unsigned version;
  if (parser.parseKeyword("version") || parser.parseLParen() ||
      parser.parseInteger(version) || parser.parseRParen() ||
      failed(checkVersion([&] { return parser.emitError(loc); }, version)) ||
      parser.parseKeyword("chip") || parser.parseLParen() ||
      parseBody(parser, properties.chip) || parser.parseRParen() ||
      parser.parseOptionalAttrDictWithKeyword(state.attributes) ||
      parser.parseRegion(*state.addRegion()))
    return failure();
  properties.version = parser.getBuilder().getI32IntegerAttr(version);
  if (state.regions.front()->empty())
    state.regions.front()->emplaceBlock();
  for (FuncOp func : state.regions.front()->getOps<FuncOp>())
    if (ChipAttr chip =
            func.getChipAttr() ? func.getChipAttr() : properties.chip;
        failed(resolveSpellings(
            func,
            llvm::cantFail(Chip::get(chip.getName(), chip.getFeatures())))))
      return failure();

  std::string text, line;
  if (succeeded(parser.parseOptionalKeyword("object"))) {
    SmallVector<Attribute> lines;
    if (parser.parseLBrace())
      return failure();
    while (succeeded(parser.parseOptionalString(&line)))
      lines.push_back(parser.getBuilder().getStringAttr(line));
    state.attributes.set(objectAttrName,
                         parser.getBuilder().getArrayAttr(lines));
    if (parser.parseRBrace())
      return failure();
  }
  if (failed(parser.parseOptionalKeyword("llvm_ir")))
    return success();
  if (parser.parseLBrace())
    return failure();
  while (succeeded(parser.parseOptionalString(&line)))
    text.append(line).push_back('\n');
  properties.llvm_ir = parser.getBuilder().getStringAttr(text);
  return parser.parseRBrace();
}

void gcn::ModuleOp::print(OpAsmPrinter &printer) {
  printer << " version(" << getVersion() << ") chip(";
  printBody(printer, getChip());
  printer << ')';
  auto object = (*this)->getAttrOfType<ArrayAttr>(objectAttrName);
  auto elided = llvm::to_vector(getAttributeNames());
  elided.append(bool(object), objectAttrName);
  printer.printOptionalAttrDictWithKeyword((*this)->getAttrs(), elided);
  printer << ' ';
  printer.printRegion(getBodyRegion(), /*printEntryBlockArgs=*/false);
  if (object) {
    printer << " object {";
    for (Attribute line : object) {
      printer.printNewline();
      printer << "  " << line;
    }
    printer.printNewline();
    printer << '}';
  }
  if (!getLlvmIr())
    return;
  printer << " llvm_ir {";
  printer.increaseIndent();
  for (StringRef line : llvm::split(getLlvmIr()->rtrim('\n'), '\n')) {
    printer.printNewline();
    printer << '"';
    llvm::ListSeparator quote("\\\"");
    for (StringRef piece : llvm::split(line, '"')) {
      printer << StringRef(quote);
      llvm::printEscapedString(piece, printer.getStream());
    }
    printer << '"';
  }
  printer.decreaseIndent();
  printer.printNewline();
  printer << '}';
}

LogicalResult gcn::ModuleOp::verify() {
  for (Operation &op : *getBody())
    if (!isa<FuncOp>(op))
      return op.emitOpError("must be inside a gcn.func");
  return checkVersion([&] { return emitOpError(); }, getVersion());
}

//===----------------------------------------------------------------------===//
// FuncOp
//===----------------------------------------------------------------------===//

void FuncOp::build(OpBuilder &builder, OperationState &state, StringRef name,
                   Stage stage) {
  Properties &properties = state.getOrAddProperties<Properties>();
  properties.sym_name = builder.getStringAttr(name);
  properties.stage = StageAttr::get(builder.getContext(), stage);
  state.addRegion();
}

const Chip &FuncOp::getTarget() {
  ChipAttr chip = getChipAttr();
  return (chip ? chip : getParentOp().getChip()).getChip();
}

ParseResult gcn::resolveBranches(Region &body, Location loc) {
  for (Block &block : body) {
    SmallVector<Operand *> branches;
    SetVector<Block *> targets;
    bool fallsThrough = block.getNextNode();
    for (InstOp inst : block.getOps<InstOp>()) {
      fallsThrough &= !inst.getDesc().isBarrier();
      for (Operand &operand : inst.getProperties().operands)
        if (operand.getKind() == Operand::NamedBlock) {
          branches.push_back(&operand);
          targets.insert(operand.getNamedBlock());
        }
    }
    if (!block.mightHaveTerminator()) {
      if (fallsThrough)
        targets.insert(block.getNextNode());
      OpBuilder builder(loc.getContext());
      builder.setInsertionPointToEnd(&block);
      GotoOp::create(builder, block.empty() ? loc : block.back().getLoc(),
                     SmallVector<ValueRange>(targets.size()), nullptr,
                     targets.getArrayRef());
    }
    for (Operand *branch : branches) {
      SuccessorRange successors = block.getSuccessors();
      auto found = llvm::find(successors, branch->getNamedBlock());
      if (found == successors.end())
        return block.back().emitError(
            "a branch in this block goes to a block that is not listed here");
      *branch = Operand::successor(found - successors.begin());
    }
  }
  return success();
}

ParseResult FuncOp::parse(OpAsmParser &parser, OperationState &state) {
  Properties &properties = state.getOrAddProperties<Properties>();
  SmallVector<OpAsmParser::Argument> arguments;
  if (parser.parseSymbolName(properties.sym_name) ||
      parser.parseArgumentList(arguments, OpAsmParser::Delimiter::Paren,
                               /*allowType=*/true))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("kernel")))
    properties.kernel = parser.getBuilder().getUnitAttr();
  std::optional<Stage> stage;
  if (parser.parseKeyword("stage") || parser.parseLParen() ||
      parseNamed(parser, "stage", stage, symbolizeEnum<Stage>) ||
      parser.parseRParen())
    return failure();
  properties.stage = StageAttr::get(parser.getContext(), *stage);

  auto field = [&](StringRef name, auto &attr) {
    return succeeded(parser.parseOptionalKeyword(name)) &&
           parser.parseAttribute(attr);
  };
  Region &body = *state.addRegion();
  if (succeeded(parser.parseOptionalKeyword("chip")) &&
      (parser.parseLParen() || parseBody(parser, properties.chip) ||
       parser.parseRParen()))
    return failure();
  if (field("reserved", properties.reserved) ||
      field("preserved", properties.preserved) ||
      field("frame", properties.frame) || field("abi", properties.abi) ||
      parser.parseOptionalAttrDictWithKeyword(state.attributes) ||
      parser.parseRegion(body, arguments))
    return failure();
  return resolveBranches(body, state.location);
}

void FuncOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  printer.printSymbolName(getSymName());
  printer << '(';
  llvm::interleaveComma(getBody().getArguments(), printer, [&](auto argument) {
    printer.printRegionArgument(argument);
  });
  printer << (getKernel() ? ") kernel" : ")") << " stage("
          << stringifyStage(getStage()) << ')';
  auto field = [&](StringRef name, Attribute attr) {
    if (!attr)
      return;
    printer.printNewline();
    printer << "    " << name << ' ' << attr;
  };
  if (getChipAttr()) {
    printer.printNewline();
    printer << "    chip(";
    printBody(printer, getChipAttr());
    printer << ')';
  }
  field("reserved", getReservedAttr());
  field("preserved", getPreservedAttr());
  field("frame", getFrameAttr());
  field("abi", getAbiAttr());
  printer.printOptionalAttrDictWithKeyword((*this)->getAttrs(),
                                           getAttributeNames());
  printer << ' ';
  PrintedRegion order(getBody());
  printer.printRegion(getBody(), /*printEntryBlockArgs=*/false);
}

LogicalResult FuncOp::verify() {
  HalfSet taken;
  for (BlockArgument argument : getBody().getArguments()) {
    PhysReg reg = getPhysReg(argument);
    if (!reg)
      return emitError() << "argument " << argument.getArgNumber()
                         << " must name the register that it arrives in";
    if (taken.overlaps(reg.getSpan()))
      return emitError() << "two arguments arrive in " << reg.getName();
    taken.insert(reg.getSpan());
  }
  return success();
}

static LogicalResult verifyTypeAtStage(Value value, Stage stage) {
  Type type = value.getType();
  if (!isa<ValType, RegType, SubType>(type))
    return emitError(value.getLoc()) << type << " is not a register type";
  if (isa<SubType>(type) && !value.getDefiningOp<SubOp>())
    return emitError(value.getLoc()) << "only gcn.sub can define " << type;
  if ((stage > Stage::Banked && isa<ValType>(type)) ||
      (stage >= Stage::AllocatedEarly && !getPhysReg(type)))
    return emitError(value.getLoc())
           << type << " cannot be used at stage " << stringifyStage(stage);
  return success();
}

LogicalResult FuncOp::verifyRegions() {
  const Chip &chip = getTarget();
  for (Block &block : getBody()) {
    for (Value argument : block.getArguments())
      if (failed(verifyTypeAtStage(argument, getStage())))
        return failure();
    for (Operation &op : block) {
      if (op.getDialect() != (*this)->getDialect())
        return op.emitOpError("is not machine code");
      for (Value result : op.getResults())
        if (failed(verifyTypeAtStage(result, getStage())))
          return failure();
    }
  }
  for (InstOp inst : getOps<InstOp>())
    if (failed(inst.verifyFor(chip, getStage())))
      return failure();
  return success();
}

//===----------------------------------------------------------------------===//
// LabelOp and GotoOp
//===----------------------------------------------------------------------===//

LogicalResult LabelOp::verify() {
  if (getAlignment() && !llvm::isPowerOf2_32(*getAlignment()))
    return emitOpError("needs an alignment that is a power of two");
  return success();
}

SuccessorOperands GotoOp::getSuccessorOperands(unsigned index) {
  return SuccessorOperands(getPassedMutable()[index]);
}

bool GotoOp::areTypesCompatible(Type passed, Type argument) {
  if (!isa<ValType, RegType, SubType>(passed) ||
      !isa<ValType, RegType>(argument))
    return false;
  // An edge moves nothing between physical registers. Between virtual ones it
  // is a copy, which may change the class.
  if (getPhysReg(passed) || getPhysReg(argument))
    return getPhysReg(passed) == getPhysReg(argument);
  if (isVector(passed) && !isVector(argument))
    return false;
  return getBits(passed) == getBits(argument) || isa<ValType>(passed) ||
         isa<ValType>(argument) ||
         std::min(getBits(passed), getBits(argument)) <= 16;
}

ParseResult GotoOp::parse(OpAsmParser &parser, OperationState &state) {
  SmallVector<int32_t> segments;
  Block *target;
  OptionalParseResult first = parser.parseOptionalSuccessor(target);
  if (first.has_value() && failed(*first))
    return failure();
  for (bool more = first.has_value(); more;) {
    size_t before = state.operands.size();
    state.addSuccessors(target);
    if (parser.parseCommaSeparatedList(
            OpAsmParser::Delimiter::OptionalParen,
            [&] { return parseUse(parser, state.operands); }))
      return failure();
    segments.push_back(state.operands.size() - before);
    more = succeeded(parser.parseOptionalComma());
    if (more && parser.parseSuccessor(target))
      return failure();
  }
  Properties &properties = state.getOrAddProperties<Properties>();
  properties.segments = parser.getBuilder().getDenseI32ArrayAttr(segments);
  if (succeeded(parser.parseOptionalKeyword("weights"))) {
    SmallVector<int64_t> weights;
    if (parser.parseCommaSeparatedList(OpAsmParser::Delimiter::Paren, [&] {
          return parser.parseInteger(weights.emplace_back());
        }))
      return failure();
    properties.weights = parser.getBuilder().getDenseI64ArrayAttr(weights);
  }
  return parser.parseOptionalAttrDict(state.attributes);
}

void GotoOp::print(OpAsmPrinter &printer) {
  llvm::ListSeparator comma(",");
  for (auto [target, passed] : llvm::zip(getTargets(), getPassed())) {
    printer << StringRef(comma) << ' ' << target;
    if (passed.empty())
      continue;
    printer << '(';
    llvm::interleaveComma(
        passed, printer, [&](Value value) { printUse(printer, *this, value); });
    printer << ')';
  }
  if (getWeights()) {
    printer << " weights(";
    llvm::interleaveComma(*getWeights(), printer, [&](int64_t weight) {
      printer << "0x" << llvm::utohexstr(weight);
    });
    printer << ')';
  }
  printer.printOptionalAttrDict((*this)->getAttrs(), getAttributeNames());
}

LogicalResult GotoOp::verify() {
  if (llvm::SmallPtrSet<Block *, 2>(llvm::from_range, getTargets()).size() !=
      getTargets().size())
    return emitOpError("lists a block twice");
  if (getWeights() && (getWeights()->size() != getTargets().size() ||
                       llvm::any_of(*getWeights(), [](uint64_t weight) {
                         return weight > (uint64_t{1} << 31);
                       })))
    return emitOpError("needs one weight from 0 to 2^31 for each successor");
  return success();
}

//===----------------------------------------------------------------------===//
// SubOp and TupleOp
//===----------------------------------------------------------------------===//

static ParseResult parseView(OpAsmParser &parser, OperationState &state) {
  return failure(parser.parseCommaSeparatedList([&] {
    return parseUse(parser, state.operands);
  }) || parser.parseOptionalAttrDict(state.attributes) ||
                 parser.parseColonType(state.types.emplace_back()));
}

static void printView(OpAsmPrinter &printer, Operation *view) {
  printer << ' ';
  llvm::interleaveComma(view->getOperands(), printer,
                        [&](Value value) { printUse(printer, view, value); });
  printer.printOptionalAttrDict(view->getAttrs());
  printer << " : " << view->getResult(0).getType();
}

ParseResult SubOp::parse(OpAsmParser &parser, OperationState &state) {
  return parseView(parser, state);
}
void SubOp::print(OpAsmPrinter &printer) { printView(printer, *this); }

LogicalResult SubOp::verify() {
  PhysReg whole = getPhysReg(getSource());
  PhysReg part = getPhysReg(getResult());
  auto view = dyn_cast<SubType>(getType());
  if (whole ? part && whole.getSpan().contains(part.getSpan())
            : view && view.getRegClass() == getRegClass(getSource().getType()))
    return success();
  return emitOpError() << "cannot view " << getSource().getType() << " as "
                       << getType();
}

ParseResult TupleOp::parse(OpAsmParser &parser, OperationState &state) {
  return parseView(parser, state);
}
void TupleOp::print(OpAsmPrinter &printer) { printView(printer, *this); }

LogicalResult TupleOp::verify() {
  Span whole = getPhysReg(getResult()).getSpan();
  unsigned next = whole.begin;
  bool adjacent = llvm::all_of(getParts(), [&](Value part) {
    Span span = getPhysReg(part).getSpan();
    return span.size && std::exchange(next, span.end()) == span.begin;
  });
  if (whole.size && adjacent && next == whole.end())
    return success();
  return emitOpError() << "needs physical registers that make up " << getType()
                       << ", in order";
}

//===----------------------------------------------------------------------===//
// CastOp
//===----------------------------------------------------------------------===//

LogicalResult CastOp::verify() {
  auto isRegister = llvm::IsaPred<RegType, SubType>;
  Type reg = getSource().getType(), plain = getType();
  if (isRegister(plain))
    std::swap(reg, plain);
  if (!isRegister(reg) || isRegister(plain) || isa<SubType>(getType()))
    return emitOpError("needs a register on exactly one side");
  if (getPhysReg(reg))
    return emitOpError("takes a class, not a physical register");
  return success();
}
