//===- Select.cpp - From banked code to instructions ----------------------===//

#include "Selector.h"
#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/Pass/Pass.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/StringExtras.h"

using namespace gcn;
using namespace gcn::select;
using namespace mlir;

namespace {
struct Family {
  llvm::StringLiteral name;
  void (*populate)(Conversions &);
};

class PatternIndex {
public:
  PatternIndex();
  const Conversion *find(InstOp op) const;

private:
  Conversions patterns;
  DenseMap<unsigned, const Conversion *> byOpcode;
  llvm::StringMap<const Conversion *> byIntrinsic;
};
} // namespace

static constexpr Family families[] = {
    {"Moves", populateMovePatterns},
    {"Integer arithmetic", populateIntegerPatterns},
    {"Bits", populateBitPatterns},
    {"Conditions", populateConditionPatterns},
    {"Floats", populateFloatPatterns},
    {"Small floats", populateSmallFloatPatterns},
    {"Memory", populateMemoryPatterns},
    {"Merged accesses", populatePairPatterns},
    {"Atomics", populateAtomicPatterns},
    {"Buffers", populateBufferPatterns},
    {"The wave", populateWavePatterns},
    {"Matrices", populateMatrixPatterns}};

PatternIndex::PatternIndex() {
  for (const Family &family : families)
    family.populate(patterns);
  for (const Conversion &pattern : patterns) {
    for (unsigned opcode : pattern.opcodes)
      byOpcode[opcode] = &pattern;
    for (StringRef name : pattern.intrinsics)
      byIntrinsic[name] = &pattern;
  }
}

const Conversion *PatternIndex::find(InstOp op) const {
  StringRef name = getIntrinsic(op);
  if (name.empty())
    return byOpcode.lookup(op.getOpcode());
  for (; !name.empty(); name = name.take_front(name.drop_back().rfind('.') + 1))
    if (const Conversion *pattern = byIntrinsic.lookup(name))
      return pattern;
  return nullptr;
}

void gcn::printSelectionPatterns(raw_ostream &out) {
  for (const Family &family : families) {
    out << "\n### " << family.name
        << "\n\n| banked op or intrinsic | instructions |\n|---|---|\n";
    Conversions patterns;
    family.populate(patterns);
    for (const Conversion &pattern : patterns) {
      llvm::ListSeparator comma;
      out << "| ";
      for (unsigned opcode : pattern.opcodes)
        out << comma << '`' << getOpcodeName(opcode).lower() << '`';
      for (StringRef name : pattern.intrinsics)
        out << comma << '`' << name << (name.ends_with(".") ? "*`" : "`");
      out << " | " << pattern.summary << " |\n";
    }
  }
}

/// An instruction that is selected already only needs its registers.
static void passThrough(Selector &selector, Operation *op) {
  for (OpOperand &use : op->getOpOperands())
    if (Source source = resolve(use.get()); !source.value)
      use.set(selector.materialize(use.get(), selector.getType(use.get())));
  for (Value result : op->getResults())
    result.setType(selector.getType(result));
}

/// Moves for the block arguments go before the branches.
static void convertEdges(Selector &selector, GotoOp edges) {
  selector.startAt(findFirstTerminator(*edges->getBlock()));
  OpOperand *use = edges->getOpOperands().begin();
  for (Block *target : edges.getTargets())
    for (Value argument : target->getArguments()) {
      if (Value passed = use->get();
          !resolve(passed).value ||
          isVector(argument.getType()) != isVector(passed.getType()))
        use->set(selector.materialize(passed, selector.getType(argument)));
      ++use;
    }
}

static LogicalResult convertGeneric(Selector &selector, InstOp op,
                                    Refusal &refusal) {
  static const PatternIndex index;
  const Conversion *pattern = index.find(op);
  if (pattern && succeeded(pattern->convert(selector, op)))
    return success();
  StringRef name = getIntrinsic(op);
  refusal = {
      op.getLoc(), (name.empty() ? op->getName().getStringRef() : name).str(),
      pattern ? ("no instruction of " + selector.chip.getName() + " does this")
                    .str()
              : "no pattern selects it"};
  return failure();
}

static LogicalResult convertBlock(Selector &selector, Block &block,
                                  Refusal &refusal) {
  shareProducts(selector, block);
  mergeAccesses(selector, block);
  for (Operation *op = &block.back(); op;) {
    auto inst = dyn_cast<InstOp>(op);
    bool isGeneric = inst && inst.getDesc().isPreISelOpcode();
    bool isDead = op->getNumResults() &&
                  (isGeneric || llvm::any_of(op->getResultTypes(),
                                             llvm::IsaPred<ValType>)) &&
                  isOpTriviallyDead(op);
    if (auto edges = dyn_cast<GotoOp>(op)) {
      convertEdges(selector, edges);
    } else if (!isDead) {
      selector.startAt(op);
      if (!isGeneric)
        passThrough(selector, op);
      else if (failed(convertGeneric(selector, inst, refusal)))
        return failure();
    }
    Operation *done = std::exchange(op, op->getPrevNode());
    if (isDead || isGeneric)
      done->erase();
  }
  return success();
}

/// What the patterns take for granted, and a user's pass may have broken.
static StringRef findFlaw(InstOp op) {
  const llvm::MCInstrDesc &desc = op.getDesc();
  if (!desc.isPreISelOpcode())
    return "";
  for (auto [info, operand] :
       llvm::zip(desc.operands(), op.getMachineOperands()))
    if (info.isGenericType() && !op.getValue(operand))
      return "it takes a value where it has a constant; g_constant makes one";
  bool isScalarOp = op->getNumResults() == 1 && isScalar(op->getResult(0)) &&
                    !desc.isConvergent() && !desc.hasUnmodeledSideEffects() &&
                    op.getOpcode() != opcode::G_AMDGPU_COPY_SCC_VCC;
  if (isScalarOp && !llvm::all_of(op->getOperands(), isScalar))
    return "its result is scalar, and one of its operands is not";
  return "";
}

LogicalResult gcn::selectInstructions(FuncOp func, Refusal &refusal) {
  if (func.getStage() != Stage::Banked || !func->hasAttr(nativeAttrName)) {
    refusal = {func.getLoc(), func.getSymName().str(),
               "it is not banked code of the native selector"};
    return failure();
  }
  Region &body = func.getBody();
  for (InstOp op : body.getOps<InstOp>())
    if (StringRef flaw = findFlaw(op); !flaw.empty()) {
      refusal = {op.getLoc(), op->getName().getStringRef().str(), flaw.str()};
      return failure();
    }
  eraseDeadCode(func);
  DominanceInfo dominance;
  std::optional<CFGLoopInfo> loops;
  if (!body.hasOneBlock())
    loops.emplace(dominance.getDomTree(&body));
  bool changesMode = llvm::any_of(body.getOps(), [](Operation &op) {
    return getIntrinsic(&op) == "llvm.amdgcn.s.setreg";
  });
  if (loops && !changesMode)
    for (Block *block : llvm::post_order(&body.front()))
      sinkIntoUsers(*block, *loops);
  Selector selector(func, loops ? &*loops : nullptr);
  for (Block *block : llvm::post_order(&body.front()))
    if (failed(convertBlock(selector, *block, refusal)))
      return failure();
  for (Block &block : body)
    for (Value argument : block.getArguments())
      argument.setType(selector.getType(argument));
  func.setStage(Stage::Selected);
  return success();
}

namespace {
struct SelectPass : PassWrapper<SelectPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SelectPass)

  StringRef getArgument() const override { return "gcn-select"; }
  StringRef getDescription() const override {
    return "Select instructions for the native selector's banked code";
  }

  void runOnOperation() override {
    getOperation()->walk<WalkOrder::PreOrder>([&](FuncOp func) {
      Refusal refusal;
      if (func.getStage() == Stage::Banked &&
          failed(selectInstructions(func, refusal))) {
        emitError(refusal.location)
            << "'" << refusal.what
            << "' cannot be selected natively: " << refusal.reason;
        signalPassFailure();
      }
      return WalkResult::skip();
    });
  }
};
} // namespace

std::unique_ptr<Pass> gcn::createSelectPass() {
  return std::make_unique<SelectPass>();
}

void gcn::registerSelectPass() { registerPass(createSelectPass); }
