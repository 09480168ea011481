//===- Apply.cpp - Running a user's patterns ------------------------------===//
//
// PDL sees only an op's SSA operands. So a pattern matches no instruction with
// an immediate or a modifier that it does not name, and the instructions that
// it builds get theirs from attributes.
//
//===----------------------------------------------------------------------===//

#include "Constraints.h"
#include "Encodings.h"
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

static unsigned getDataBits(InstOp inst) {
  unsigned bits = 0;
  for (OperandName name :
       {OperandName::vdst, OperandName::sdst, OperandName::vdata,
        OperandName::data0, OperandName::data1})
    if (Value data = inst.getValue(name))
      bits += getBits(data.getType());
  return bits;
}

namespace {
/// What the instructions that a pattern matched hand down to those that it
/// builds.
struct Legacy {
  void add(InstOp matched);
  void giveTo(InstOp built) const;

  uint32_t flags = UINT32_MAX;
  struct Access {
    MemoryAttr attr;
    unsigned dataBits;
  };
  SmallVector<Access> accesses;
};
} // namespace

void Legacy::add(InstOp matched) {
  flags &= matched.getProperties().flags;
  for (MemoryAttr access : matched.getProperties().memory)
    accesses.push_back({access, getDataBits(matched)});
}

void Legacy::giveTo(InstOp built) const {
  // The other flags promise something of one operation's own operands.
  for (auto [bit, name] : llvm::enumerate(InstProperties::getFlagNames()))
    if (llvm::is_contained({"nnan", "ninf", "nsz", "arcp", "contract", "afn",
                            "reassoc", "nofpexcept"},
                           name))
      built.getProperties().flags |= flags & 1u << bit;
  for (auto [attr, dataBits] : accesses) {
    MemoryAccess access = attr.getAccess();
    if (!(access.flags & MemoryAccess::Load && built.getDesc().mayLoad()) &&
        !(access.flags & MemoryAccess::Store && built.getDesc().mayStore()))
      continue;
    if (dataBits != getDataBits(built)) {
      access.shape = Shape();
      access.nodes[MemoryAccess::Range] = -1;
    }
    built.getProperties().memory.push_back(
        MemoryAttr::get(built.getContext(), access));
  }
}

/// Why the code above `inst` is not what `tree` wants, or nothing.
static std::string findMismatch(InstOp inst, const OpTree &tree) {
  std::string name = inst->getName().stripDialect().str();
  if (!tree.operands.empty() && tree.operands.size() != inst->getNumOperands())
    return name + " reads " + std::to_string(inst->getNumOperands()) +
           " registers, not " + std::to_string(tree.operands.size());
  for (auto [index, wanted] : llvm::enumerate(tree.operands)) {
    if (!wanted.opcode)
      continue;
    InstOp source =
        InstOp::match(inst->getOperand(index).getDefiningOp(), *wanted.opcode);
    std::string mismatch = source ? findMismatch(source, wanted)
                                  : "operand " + std::to_string(index) +
                                        " of " + name + " is not from " +
                                        getOpcodeName(*wanted.opcode).lower();
    if (!mismatch.empty())
      return mismatch;
  }
  return "";
}

namespace {
class PatternRun : public RewriterBase::Listener {
public:
  PatternRun(std::map<std::string, RewriteLog> &logs, const PatternFile &file,
             ArrayRef<PatternOutline> outlines, LongEncodings &encodings)
      : logs(logs), file(file), outlines(outlines), encodings(encodings) {}

  void registerCalls(PDLPatternModule &patterns) {
    patterns.registerConstraintFunction(
        guardName, [this](PatternRewriter &, Operation *op, Attribute pattern,
                          Attribute named) {
          return guard(op, cast<StringAttr>(pattern), cast<ArrayAttr>(named));
        });
    patterns.registerRewriteFunction(
        announcementName,
        PDLRewriteFunction([this](PatternRewriter &, PDLResultList &,
                                  ArrayRef<PDLValue> arguments) {
          firingName = cast<StringAttr>(arguments.front().cast<Attribute>());
          ++logs[firingName.str()].fired;
          legacy = {};
          firingOps.clear();
          for (PDLValue matched : arguments.drop_front())
            if (auto inst = dyn_cast<InstOp>(
                    firingOps.emplace_back(matched.cast<Operation *>())))
              legacy.add(inst);
          return success();
        }));
    registerConstraints(
        patterns, [this](StringRef pattern, Operation *op, std::string reason) {
          if (!pattern.empty())
            declines.emplace(pattern.str(), op, std::move(reason));
        });
  }

  LogicalResult run(FuncOp func, const FrozenRewritePatternSet &patterns) {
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
      for (InstOp inst : func.getOps<InstOp>())
        for (const PatternOutline &pattern : outlines)
          if (pattern.root.opcode == inst.getOpcode())
            if (std::string mismatch = findMismatch(inst, pattern.root);
                !mismatch.empty())
              ++logs[pattern.name].declined[mismatch];
      encodings.restore(func);
      return verify(func);
    }
    return emitError(func.getLoc()) << "the patterns of " << file.name
                                    << " never stop changing the code";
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
    firingOps.push_back(op);
    auto inst = dyn_cast<InstOp>(op);
    if (!inst || hasFailed)
      return;
    hasFailed = failed(complete(inst));
    if (!hasFailed)
      legacy.giveTo(inst);
  }

  using Listener::notifyOperationReplaced;
  void notifyOperationReplaced(Operation *op, ValueRange values) override {
    if (file.observer && !hasFailed)
      file.observer({firingName, firingOps, op, values});
  }

  void notifyOperationErased(Operation *op) override {
    llvm::erase(firingOps, op);
    encodings.forget(op);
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
  const PatternFile &file;
  ArrayRef<PatternOutline> outlines;
  LongEncodings &encodings;
  Legacy legacy;
  StringRef firingName;
  SmallVector<Operation *> firingOps;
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
  FailureOr<SmallVector<PatternOutline>> outlines =
      preparePatterns(*module, llvm::sys::path::filename(name));
  if (failed(outlines))
    return failure();
  SmallVector<unsigned> opcodes;
  for (const PatternOutline &pattern : *outlines) {
    logs.try_emplace(pattern.name);
    llvm::append_range(opcodes, pattern.opcodes);
  }

  PDLPatternModule patterns(std::move(module));
  LongEncodings encodings(func, opcodes);
  PatternRun run(logs, *this, *outlines, encodings);
  run.registerCalls(patterns);
  return run.run(func, RewritePatternSet(std::move(patterns)));
}
