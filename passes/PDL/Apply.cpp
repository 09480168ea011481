//===- Apply.cpp - Running a user's patterns ------------------------------===//
//
// PDL sees only an op's SSA operands. So a pattern matches no instruction with
// an immediate or a modifier that it does not name, and the instructions that
// it builds get theirs from attributes.
//
//===----------------------------------------------------------------------===//

#include "Constraints.h"
#include "Prepare.h"
#include "gcn/Dialect/InstBuilder.h"
#include "gcn/Passes/Patterns.h"

#include "mlir/Dialect/PDL/IR/PDL.h"
#include "mlir/Dialect/PDLInterp/IR/PDLInterp.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace mlir;
using namespace gcn;

/// What the instruction has that a pattern which asks for `named` overlooks.
static std::string findOverlooked(InstOp inst, ArrayAttr named) {
  if (inst.isInBundle())
    return "a place in a bundle";
  for (auto [position, operand] : llvm::enumerate(inst.getMachineOperands())) {
    if (inst.getValue(operand) || operand.isImplicit)
      continue;
    StringRef name = getSpelling(getOperandName(inst.getOpcode(), position));
    std::optional<int64_t> usual =
        getModifierDefault(inst.getOpcode(), position);
    if (operand.isImmediate() &&
        (usual == operand.getImmediate() ||
         llvm::is_contained(named.getAsValueRange<StringAttr>(), name)))
      continue;
    if (usual)
      return ("the modifier " + name).str();
    return "a constant as " +
           (name.empty() ? "operand " + std::to_string(position) : name.str());
  }
  return {};
}

/// Gives an instruction that PDL has just created its machine operands.
static LogicalResult complete(InstOp inst) {
  unsigned opcode = inst.getOpcode();
  const llvm::MCInstrDesc &desc = inst.getDesc();
  auto error = [&] {
    return emitError(inst.getLoc()) << "a pattern builds " << inst->getName();
  };
  if (inst->getNumResults() < desc.getNumDefs())
    return error() << " with too few result types";
  SmallVector<Input> inputs;
  SmallVector<Modifier> modifiers;
  OperandRange values = inst->getOperands();
  for (unsigned index = desc.getNumDefs(); index < desc.getNumOperands();
       ++index) {
    OperandName name = getOperandName(opcode, index);
    Attribute attr = inst->removeDiscardableAttr(getSpelling(name));
    std::optional<int64_t> number = attr ? getImmediate(attr) : std::nullopt;
    if (attr && !number)
      return error() << " with " << attr << ", which is no number";
    if (getModifierDefault(opcode, index)) {
      if (number)
        modifiers.push_back({name, *number});
    } else if (number) {
      inputs.push_back(*number);
    } else if (values.empty()) {
      return error() << " with too few operands";
    } else {
      inputs.push_back(values.front());
      values = values.drop_front();
    }
  }
  // What is left are implicit operands, such as SCC.
  for (Value value : values) {
    if (!desc.isVariadic() && !getPhysReg(value))
      return error() << " with too many operands";
    inputs.push_back(value);
  }
  OpBuilder nowhere(inst.getContext());
  OwningOpRef<InstOp> model =
      buildInst(nowhere, inst.getLoc(), opcode,
                llvm::to_vector(inst->getResultTypes()), inputs, modifiers);
  inst.getProperties() = model->getProperties();
  return success();
}

namespace {
class PatternRun : public RewriterBase::Listener {
public:
  explicit PatternRun(std::map<std::string, RewriteLog> &logs) : logs(logs) {}

  void registerCalls(PDLPatternModule &patterns) {
    patterns.registerConstraintFunction(
        guardName, [this](PatternRewriter &, Operation *op, Attribute pattern,
                          Attribute named) {
          return guard(op, cast<StringAttr>(pattern), cast<ArrayAttr>(named));
        });
    patterns.registerRewriteFunction(
        announcementName, [this](PatternRewriter &, Attribute pattern) {
          ++logs[cast<StringAttr>(pattern).str()].fired;
        });
  }

  LogicalResult run(FuncOp func, const FrozenRewritePatternSet &patterns,
                    StringRef name) {
    constexpr unsigned maxRounds = 16, rewritesForEachOp = 16;
    auto config =
        GreedyRewriteConfig()
            .setListener(this)
            .setUseTopDownTraversal()
            .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled)
            .setMaxIterations(1)
            .setMaxNumRewrites(rewritesForEachOp *
                               llvm::range_size(func.getOps()))
            .enableFolding(false)
            .enableConstantCSE(false);
    // What a round that changes nothing declines is what stays undone.
    for (unsigned round = 0; round < maxRounds; ++round) {
      declines.clear();
      bool isDone = succeeded(applyPatternsGreedily(func, patterns, config));
      if (hasFailed)
        return failure();
      if (!isDone)
        continue;
      for (const auto &[pattern, op, reason] : declines)
        ++logs[pattern].declined[reason];
      return verify(func);
    }
    return emitError(func.getLoc())
           << "the patterns of " << name << " never stop changing the code";
  }

private:
  LogicalResult guard(Operation *op, StringAttr pattern, ArrayAttr named) {
    if (hasFailed)
      return failure();
    auto inst = dyn_cast<InstOp>(op);
    std::string overlooked = inst ? findOverlooked(inst, named) : "";
    if (overlooked.empty())
      return success();
    declines.emplace(pattern.str(), op,
                     (op->getName().stripDialect() + " has " + overlooked +
                      ", which the pattern does not name")
                         .str());
    return failure();
  }

  void notifyPatternBegin(const Pattern &, Operation *root) override {
    rootLoc = root->getLoc();
  }

  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    // PDL fuses the locations of all that matched, which hides the debug line.
    op->setLoc(rootLoc);
    if (auto inst = dyn_cast<InstOp>(op); inst && !hasFailed)
      hasFailed = failed(complete(inst));
  }

  void notifyOperationErased(Operation *op) override {
    if (op->use_empty())
      return;
    if (!std::exchange(hasFailed, true))
      emitError(op->getLoc()) << "a pattern removes " << op->getName()
                              << ", whose result is still used";
    OpBuilder builder(op);
    for (Value result : op->getResults())
      result.replaceAllUsesWith(
          UndefOp::create(builder, op->getLoc(), result.getType()));
  }

  std::map<std::string, RewriteLog> &logs;
  std::set<std::tuple<std::string, Operation *, std::string>> declines;
  LocationAttr rootLoc;
  bool hasFailed = false;
};
} // namespace

LogicalResult
PatternFile::apply(FuncOp func, std::map<std::string, RewriteLog> &logs) const {
  MLIRContext *context = func.getContext();
  context->loadDialect<pdl::PDLDialect, pdl_interp::PDLInterpDialect>();
  auto module = parseSourceString<mlir::ModuleOp>(text, context, name);
  if (!module)
    return failure();
  FailureOr<SmallVector<std::string>> names =
      preparePatterns(*module, llvm::sys::path::filename(name));
  if (failed(names))
    return failure();
  for (const std::string &pattern : *names)
    logs.try_emplace(pattern);

  PDLPatternModule patterns(std::move(module));
  PatternRun run(logs);
  registerConstraints(patterns);
  run.registerCalls(patterns);
  return run.run(func, RewritePatternSet(std::move(patterns)), name);
}
