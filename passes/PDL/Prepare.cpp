//===- Prepare.cpp - Checking a user's patterns ---------------------------===//

#include "Prepare.h"
#include "Constraints.h"
#include "gcn/Dialect/Spelling.h"

#include "mlir/Dialect/PDL/IR/PDLOps.h"

using namespace mlir;
using namespace gcn;

/// Null for an attribute that is known only once the pattern has matched.
static Attribute getLiteral(Value value) {
  auto attribute = value.getDefiningOp<pdl::AttributeOp>();
  return attribute ? attribute.getValueAttr() : nullptr;
}

static std::optional<unsigned> findOpcodeOf(pdl::OperationOp op) {
  StringRef name = op ? op.getOpName().value_or("") : "";
  return name.consume_front("gcn.") ? findOpcodeOrMnemonic(name) : std::nullopt;
}

static bool namesOperand(Constraint::Parameter parameter) {
  return parameter == Constraint::InputName ||
         parameter == Constraint::ModifierName;
}

static std::optional<unsigned> findNamed(unsigned opcode, StringRef name) {
  std::optional<OperandName> parsed = parseOperandName(name);
  std::optional<unsigned> position =
      parsed ? findOperand(opcode, *parsed) : std::nullopt;
  return position >= getDesc(opcode).getNumDefs() ? position : std::nullopt;
}

static LogicalResult refuseOperand(Location loc, unsigned opcode,
                                   StringRef name) {
  InFlightDiagnostic error = emitError(loc)
                             << getOperationName(opcode) << " has no operand '"
                             << name << "'; it has:";
  const llvm::MCInstrDesc &desc = getDesc(opcode);
  for (unsigned index = desc.getNumDefs(); index < desc.getNumOperands();
       ++index)
    error << ' ' << getSpelling(getOperandName(opcode, index));
  return error;
}

static const Constraint *findConstraint(StringRef name) {
  const Constraint *found =
      llvm::find_if(getConstraints(),
                    [&](const Constraint &one) { return one.name == name; });
  return found == getConstraints().end() ? nullptr : found;
}

static bool fits(Constraint::Parameter parameter, Value argument) {
  if (parameter == Constraint::Value)
    return isa<pdl::ValueType>(argument.getType());
  if (parameter == Constraint::Op)
    return isa<pdl::OperationType>(argument.getType());
  if (Attribute literal = getLiteral(argument))
    return isValidArgument(parameter, literal);
  return (parameter == Constraint::Bits || parameter == Constraint::Integer) &&
         isa<pdl::AttributeType>(argument.getType());
}

static LogicalResult checkCall(pdl::ApplyNativeConstraintOp call) {
  Location loc = call.getLoc();
  const Constraint *constraint = findConstraint(call.getName());
  if (!constraint)
    return emitError(loc) << "unknown constraint '" << call.getName()
                          << "'; gcn/Patterns.pdll lists them";
  auto parameters = ArrayRef(constraint->parameters)
                        .take_while([](Constraint::Parameter parameter) {
                          return parameter != Constraint::None;
                        });
  if (call.getArgs().size() != parameters.size() ||
      call.getNumResults() != constraint->hasResult ||
      !llvm::all_of(call.getResultTypes(), llvm::IsaPred<pdl::AttributeType>) ||
      (call.getIsNegated() && constraint->hasResult))
    return emitError(loc) << call.getName()
                          << " is not called as gcn/Patterns.pdll declares it";
  for (auto [index, parameter, argument] :
       llvm::enumerate(parameters, call.getArgs())) {
    Attribute literal = getLiteral(argument);
    auto name = dyn_cast_if_present<StringAttr>(literal);
    std::optional<unsigned> opcode =
        findOpcodeOf(call.getArgs()[0].getDefiningOp<pdl::OperationOp>());
    if (namesOperand(parameter) && opcode && name && !findNamed(*opcode, name))
      return refuseOperand(loc, *opcode, name);
    if (fits(parameter, argument))
      continue;
    InFlightDiagnostic error = emitError(loc)
                               << call.getName() << " cannot take ";
    literal ? error << literal : error << argument.getType();
    return error << " as argument " << index + 1;
  }
  return success();
}

static LogicalResult checkOperation(pdl::OperationOp op) {
  MLIRContext *context = op.getContext();
  std::optional<unsigned> opcode = findOpcodeOf(op);
  std::optional<StringRef> name = op.getOpName();
  if (opcode)
    op.setOpName(context->getLoadedDialect<GCNDialect>()
                     ->getInstructionName(*opcode)
                     .getStringRef());
  else if (name && !(name->starts_with("gcn.") &&
                     RegisteredOperationName::lookup(*name, context)))
    return emitError(op.getLoc()) << "unknown op '" << *name << "'";
  if (!opcode || op.getAttributeValues().empty())
    return success();
  if (!isa<pdl::RewriteOp>(op->getParentOp()))
    return emitError(op.getLoc(), "an instruction has no attributes to match; "
                                  "use HasImmediate or HasModifier");
  for (auto operand : op.getAttributeValueNames().getAsValueRange<StringAttr>())
    if (!findNamed(*opcode, operand))
      return refuseOperand(op.getLoc(), *opcode, operand);
  return success();
}

/// The names of the operands that constraints look at.
static SmallVector<Attribute> findNamedOperands(pdl::OperationOp op) {
  SmallVector<Attribute> names;
  for (Operation *user : op->getUsers())
    if (auto call = dyn_cast<pdl::ApplyNativeConstraintOp>(user);
        call && namesOperand(findConstraint(call.getName())->parameters[1]))
      names.push_back(getLiteral(call.getArgs()[1]));
  return names;
}

static void addCalls(pdl::PatternOp pattern, StringRef name) {
  pdl::RewriteOp rewrite = pattern.getRewriter();
  OpBuilder builder(rewrite);
  Location loc = pattern.getLoc();
  auto literal = [&](Attribute attr) -> Value {
    return pdl::AttributeOp::create(builder, loc, attr);
  };
  StringAttr nameAttr = builder.getStringAttr(name);
  for (auto call : pattern.getOps<pdl::ApplyNativeConstraintOp>()) {
    OpBuilder above(call);
    // That a negated one does not hold is no reason to decline.
    call.getArgsMutable().append(
        pdl::AttributeOp::create(above, loc,
                                 call.getIsNegated() ? builder.getStringAttr("")
                                                     : nameAttr)
            .getResult());
  }
  for (auto op : pattern.getOps<pdl::OperationOp>())
    pdl::ApplyNativeConstraintOp::create(
        builder, loc, TypeRange(), guardName,
        ValueRange{op, literal(nameAttr),
                   literal(builder.getArrayAttr(findNamedOperands(op)))});
  builder.setInsertionPointToStart(&rewrite.getBodyRegion().front());
  SmallVector<Value> matched = {literal(nameAttr)};
  llvm::append_range(matched, pattern.getOps<pdl::OperationOp>());
  pdl::ApplyNativeRewriteOp::create(builder, loc, TypeRange(), announcementName,
                                    matched);
}

static LogicalResult check(Operation *op) {
  if (auto call = dyn_cast<pdl::ApplyNativeConstraintOp>(op))
    return checkCall(call);
  if (auto operation = dyn_cast<pdl::OperationOp>(op))
    return checkOperation(operation);
  auto rewrite = dyn_cast<pdl::RewriteOp>(op);
  if (isa<pdl::ApplyNativeRewriteOp>(op) || (rewrite && rewrite.getName()))
    return emitError(op->getLoc(), "there are no native rewrites; build the "
                                   "instructions in the pattern");
  return success();
}

static OpTree outline(pdl::OperationOp op) {
  OpTree tree{findOpcodeOf(op)};
  for (Value operand : op ? op.getOperandValues() : ValueRange()) {
    Operation *result = operand.getDefiningOp();
    if (!isa<pdl::ValueType>(operand.getType()))
      break;
    tree.operands.push_back(
        outline(isa<pdl::ResultOp, pdl::ResultsOp>(result)
                    ? result->getOperand(0).getDefiningOp<pdl::OperationOp>()
                    : nullptr));
  }
  return tree;
}

FailureOr<SmallVector<PatternOutline>>
gcn::preparePatterns(mlir::ModuleOp patterns, StringRef defaultName) {
  SmallVector<PatternOutline> outlines;
  for (Operation &op : *patterns.getBody()) {
    auto pattern = dyn_cast<pdl::PatternOp>(op);
    if (!pattern)
      return emitError(op.getLoc(), "expected a pdl.pattern");
    if (pattern
            ->walk([](Operation *inner) -> WalkResult { return check(inner); })
            .wasInterrupted())
      return failure();
    PatternOutline &own = outlines.emplace_back();
    own.name = pattern.getSymName().value_or(defaultName);
    if (Value root = pattern.getRewriter().getRoot())
      own.root = outline(root.getDefiningOp<pdl::OperationOp>());
    for (auto matched : pattern.getOps<pdl::OperationOp>())
      if (std::optional<unsigned> opcode = findOpcodeOf(matched))
        own.opcodes.push_back(*opcode);
    addCalls(pattern, own.name);
  }
  if (outlines.empty())
    return emitError(patterns.getLoc(), "this file has no pattern");
  return outlines;
}
