//===- Select.cpp - From banked code to instructions ----------------------===//

#include "Rules.h"
#include "gcn/Dialect/Variables.h"
#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "gcn-select"

using namespace gcn;
using namespace gcn::select;
using namespace mlir;

static ArrayRef<std::pair<StringRef, Rules>> getFamilies() {
  static const std::pair<StringRef, Rules> families[] = {
      {"Moves", getMoveRules()},     {"Integer arithmetic", getIntegerRules()},
      {"Bits", getBitRules()},       {"Conditions", getConditionRules()},
      {"Floats", getFloatRules()},   {"Small floats", getSmallFloatRules()},
      {"Memory", getMemoryRules()},  {"Atomics", getAtomicRules()},
      {"Buffers", getBufferRules()}, {"The wave", getWaveRules()},
      {"Matrices", getMatrixRules()}};
  return families;
}

static const RuleIndex &getOwnRules() {
  static const RuleIndex index = [] {
    RuleIndex all;
    for (const auto &[title, rules] : getFamilies())
      all.add(rules);
    return all;
  }();
  return index;
}

std::vector<Rule> gcn::listOwnRules() {
  std::vector<Rule> all;
  for (const auto &[title, rules] : getFamilies())
    llvm::append_range(all, rules);
  return all;
}

bool gcn::isRuleName(StringRef name) {
  return llvm::any_of(getFamilies(), [&](const auto &family) {
    return llvm::any_of(family.second,
                        [&](const Rule &rule) { return rule.name == name; });
  });
}

bool gcn::hasRuleFor(StringRef intrinsic, ArrayRef<Rule> added) {
  RuleIndex users;
  users.add(added);
  return getOwnRules().hasRules(intrinsic) || users.hasRules(intrinsic);
}

void gcn::printRules(raw_ostream &out) {
  for (const auto &[title, rules] : getFamilies()) {
    out << "\n### " << title
        << "\n\n| rule | matches | builds |\n|---|---|---|\n";
    for (const Rule &rule : rules) {
      StringRef quote = rule.build ? "" : "`";
      out << "| " << rule.name << " | `"
          << llvm::join(llvm::split(rule.left, " | "), "`, `") << '`'
          << (rule.condition ? ", on a condition" : "") << " | " << quote
          << rule.right << quote << " |\n";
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

static Refusal explainFailure(const Selector &selector, InstOp op) {
  StringRef name = getIntrinsic(op);
  return {op.getLoc(),
          (name.empty() ? op->getName().getStringRef() : name).str(),
          getOwnRules().hasRules(op)
              ? ("no instruction of " + selector.chip.getName() + " does this")
                    .str()
              : "no rule selects it"};
}

static void convertBlock(Selector &selector, Block &block, Refusal &refusal,
                         function_ref<bool(InstOp)> convert) {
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
      if (!isGeneric) {
        passThrough(selector, op);
      } else if (!convert(inst)) {
        refusal = explainFailure(selector, inst);
        return;
      }
    }
    Operation *done = std::exchange(op, op->getPrevNode());
    if (isDead || isGeneric)
      done->erase();
  }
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

LogicalResult
select::forEachBlock(FuncOp func, Refusal &refusal,
                     function_ref<void(Selector &, Block &)> visit) {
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
  Selector selector(func, loops ? &*loops : nullptr);
  for (Block *block : llvm::post_order(&body.front()))
    if (!refusal)
      visit(selector, *block);
  return failure(bool(refusal));
}

LogicalResult gcn::selectInstructions(FuncOp func, ArrayRef<Rule> added,
                                      ArrayRef<std::string> disabled,
                                      FunctionLog &log) {
  if (!func->hasAttr(nativeAttrName)) {
    log.refusal = {func.getLoc(), func.getSymName().str(),
                   "it is not banked code of the native selector"};
    return failure();
  }
  RuleIndex users;
  users.add(added);
  DenseMap<const Rule *, unsigned> counts;
  auto visit = [&](Selector &selector, Block &block) {
    convertBlock(selector, block, log.refusal, [&](InstOp op) {
      const Rule *rule = users.apply(selector, op, disabled);
      rule = rule ? rule : getOwnRules().apply(selector, op, disabled);
      LLVM_DEBUG(llvm::dbgs() << op->getName() << " at " << op.getLoc() << ": "
                              << (rule ? rule->name : "no rule") << '\n');
      return rule && ++counts[rule];
    });
  };
  if (failed(forEachBlock(func, log.refusal, visit)))
    return failure();
  Selector selector(func, /*loops=*/nullptr);
  for (Block &block : func.getBody())
    for (Value argument : block.getArguments())
      argument.setType(selector.getType(argument));
  for (auto [rule, count] : counts)
    log.rules[rule->name] += count;
  markFirstUses(func);
  func.setStage(Stage::Selected);
  return success();
}
