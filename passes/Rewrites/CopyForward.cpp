//===- CopyForward.cpp - Read a copy's source, not its result -------------===//

#include "Roots.h"
#include "gcn/Dialect/Legality.h"
#include "gcn/Dialect/Liveness.h"
#include "gcn/Machine/Chip.h"
#include "gcn/Passes/Rewrites.h"

using namespace mlir;
using namespace gcn;

/// How far below a copy its uses are sought. It keeps the time linear.
static constexpr unsigned reach = 256;

bool gcn::isCopyForwardRoot(Operation *op) {
  InstOp copy = InstOp::match(op, opcode::COPY);
  // Implicit operands other than EXEC keep a wider register alive.
  return copy && op->getNumResults() == 1 && op->getNumOperands() <= 1 &&
         copy.getMachineOperands().front().getKind() == Operand::Result &&
         copy.getMachineOperands()[1].isRead() &&
         (op->getNumOperands() == 1) !=
             copy.getMachineOperands()[1].isFixed() &&
         !copy.isInBundle();
}

/// The value that `value` is a view of, or `value` itself.
static Value getWhole(Value value) {
  while (auto view = value.getDefiningOp<SubOp>())
    value = view.getSource();
  return value;
}

/// Uses by ops that are not views. Views that lead to none do not count.
static unsigned countReads(Value value) {
  unsigned reads = 0;
  for (Operation *user : value.getUsers())
    reads += isView(user) ? countReads(user->getResult(0)) : 1;
  return reads;
}

static bool isRead(Value value) {
  return llvm::any_of(value.getUsers(), [](Operation *user) {
    return !isView(user) || isRead(user->getResult(0));
  });
}

static bool writes(InstOp inst, const Chip &chip, Span span) {
  bool overlaps = false;
  inst.forEachWrittenSpan(
      chip, [&](Span written) { overlaps |= written.overlaps(span); });
  return overlaps;
}

static bool isCopied(Value value, Operation *except = nullptr) {
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    return isView(user) ? isCopied(user->getResult(0))
                        : user != except && isCopyForwardRoot(user);
  });
}

/// Calls `visit` on the instructions below `copy` while it returns true.
static void scanBelow(InstOp copy, function_ref<bool(InstOp)> visit) {
  unsigned left = reach;
  for (Operation *op = copy->getNextNode(); op && left; op = op->getNextNode())
    if (auto inst = dyn_cast<InstOp>(op);
        inst && !isDebugInstruction(inst.getOpcode()))
      if (--left; !visit(inst))
        return;
}

namespace {
struct Copy {
  explicit Copy(InstOp op)
      : op(op), result(op->getResult(0)),
        source(op.getValue(op.getMachineOperands()[1])), to(getPhysReg(result)),
        from(op.getRegister(op.getMachineOperands()[1])) {}

  InstOp op;
  /// `source` is null if `from` is a special register.
  Value result, source;
  PhysReg to, from;
};

class CopyPattern : public InstPattern<isCopyForwardRoot> {
public:
  CopyPattern(FuncOp func, PatternBenefit benefit)
      : InstPattern(func, benefit) {
    if (func.getReserved())
      reserved = func.getReservedAttr().getHalves();
  }

protected:
  HalfSet reserved;
};

/// v1 = copy v1  =>  nothing
struct EraseNoOpCopy : CopyPattern {
  using CopyPattern::CopyPattern;

  LogicalResult rewrite(InstOp inst, PatternRewriter &rewriter) const override {
    Copy copy(inst);
    if (copy.to != copy.from || copy.source.getDefiningOp<UndefOp>())
      return failure();
    rewriter.replaceOp(inst, copy.source);
    return success();
  }
};

/// v1 = copy v0, and nothing reads v1  =>  nothing
class EraseDeadCopy : public CopyPattern {
public:
  EraseDeadCopy(FuncOp func, PatternBenefit benefit)
      : CopyPattern(func, benefit) {
    if (func.getPreserved())
      preserved = func.getPreservedAttr().getHalves();
  }

  LogicalResult rewrite(InstOp inst, PatternRewriter &rewriter) const override {
    Copy copy(inst);
    if (isRead(copy.result) || reserved.overlaps(copy.to.getSpan()))
      return failure();
    Fate fate = findFate(copy);
    if (preserved.overlaps(copy.to.getSpan()) && fate == Fate::Unknown)
      return rewriter.notifyMatchFailure(inst,
                                         "the caller may read the register");
    if (copy.to.isVector() && fate == Fate::Unknown) {
      if (!showsLanes)
        showsLanes = edgesShowInactiveLanes(func);
      if (!*showsLanes)
        return rewriter.notifyMatchFailure(inst,
                                           "inactive lanes may keep the value");
    }
    forgetDebugUses(copy, rewriter);
    eraseWithViews(inst, rewriter);
    return success();
  }

private:
  enum class Fate { Lost, Unknown };

  /// Whether every lane that the copy wrote is written again, or ends.
  Fate findFate(const Copy &copy) const {
    Span span = copy.to.getSpan();
    uint64_t left = llvm::maskTrailingOnes<uint64_t>(span.size);
    scanBelow(copy.op, [&](InstOp inst) {
      if (inst.getOpcode() == opcode::S_ENDPGM)
        left = 0;
      for (Value result : inst->getResults()) {
        Span written = getPhysReg(result).getSpan();
        for (unsigned half = written.begin; half < written.end(); ++half)
          if (span.contains({half, 1}))
            left &= ~(uint64_t{1} << (half - span.begin));
      }
      return left && !inst.getDesc().isTerminator() &&
             !(copy.to.isVector() && inst.writesExec());
    });
    return left ? Fate::Unknown : Fate::Lost;
  }

  void forgetDebugUses(const Copy &copy, PatternRewriter &rewriter) const {
    unsigned left = reach;
    for (Operation *op = copy.op->getNextNode(); op && left--;
         op = op->getNextNode()) {
      auto inst = dyn_cast<InstOp>(op);
      if (inst && writes(inst, chip, copy.to.getSpan()))
        return;
      if (!inst || !isDebugInstruction(inst.getOpcode()))
        continue;
      for (Operand &operand : inst.getProperties().operands)
        if (operand.isFixed() &&
            operand.getFixed().getSpan().overlaps(copy.to.getSpan()))
          rewriter.modifyOpInPlace(
              inst, [&] { operand = Operand::fixedUse(PhysReg()); });
    }
  }

  static void eraseWithViews(Operation *op, PatternRewriter &rewriter) {
    while (!op->use_empty())
      eraseWithViews(*op->user_begin(), rewriter);
    rewriter.eraseOp(op);
  }

  HalfSet preserved;
  /// Deleting copies does not change it.
  mutable std::optional<bool> showsLanes;
};

/// v1 = copy v0; ...; v1 = copy v0  =>  v1 = copy v0; ...
struct EraseRepeatedCopy : CopyPattern {
  using CopyPattern::CopyPattern;

  LogicalResult rewrite(InstOp inst, PatternRewriter &rewriter) const override {
    Copy copy(inst);
    if (!copy.source || !isCopied(copy.source, inst) ||
        reserved.overlaps(copy.to.getSpan()))
      return failure();
    InstOp repeat;
    scanBelow(inst, [&](InstOp below) {
      if (isCopyForwardRoot(below) && Copy(below).source == copy.source &&
          Copy(below).to == copy.to)
        repeat = below;
      return !writes(below, chip, copy.to.getSpan()) &&
             !(copy.to.isVector() && below.writesExec());
    });
    if (!repeat)
      return failure();
    rewriter.replaceOp(repeat, copy.result);
    return success();
  }
};

/// v[4:5] = copy null  =>  v4 = v_mov_b32 0; v5 = v_mov_b32 0
struct ExpandNullCopy : CopyPattern {
  using CopyPattern::CopyPattern;

  LogicalResult rewrite(InstOp inst, PatternRewriter &rewriter) const override {
    Copy copy(inst);
    if (!copy.from.isNull() || copy.to.getBits() <= 32 ||
        !chip.splitsCopy(copy.to, copy.from))
      return failure();
    Span span = copy.to.getSpan();
    unsigned move = opcode::S_MOV_B32;
    if (copy.to.isVector())
      move = span.getBank() == Bank::VGPR ? opcode::V_MOV_B32_e32
                                          : opcode::V_ACCVGPR_WRITE_B32_e64;
    SmallVector<Value> words;
    for (unsigned half = span.begin; half < span.end(); half += 2)
      words.push_back(
          buildInst(rewriter, inst.getLoc(), move,
                    RegType::get(getContext(), PhysReg::get({half, 2})), {0})
              ->getResult(0));
    rewriter.replaceOpWithNewOp<TupleOp>(inst, copy.result.getType(), words);
    return success();
  }
};

/// s6 = copy s10; v4 = copy s6  =>  s6 = copy s10; v4 = copy s10
class ForwardSource : public CopyPattern {
public:
  using CopyPattern::CopyPattern;

  LogicalResult rewrite(InstOp inst, PatternRewriter &rewriter) const override {
    Copy copy(inst);
    // A copy between widths converts, and one that overlaps destroys its
    // source.
    if (!isRead(copy.result) || copy.to.getBits() != copy.from.getBits() ||
        copy.to == PhysReg::scc() ||
        copy.to.getSpan().overlaps(copy.from.getSpan()))
      return failure();
    if (reserved.overlaps(copy.to.getSpan()) ||
        (copy.source ? reserved.overlaps(copy.from.getSpan())
                     : !copy.from.isConstant()))
      return rewriter.notifyMatchFailure(
          inst, "the register is reserved and not constant");

    if (copy.from.isVector() && !isCopied(copy.result) &&
        copy.from.getSpan().getBank() != copy.to.getSpan().getBank())
      return rewriter.notifyMatchFailure(
          inst, "a user does not take the source's class");

    unsigned unseen = countReads(copy.result);
    bool hasForwarded = false;
    StringRef obstacle = "a use is out of reach or needs this register";
    scanBelow(inst, [&](InstOp user) {
      for (unsigned index = 0; index < user.getMachineOperands().size();
           ++index) {
        const Operand &operand = user.getMachineOperands()[index];
        if (operand.getKind() != Operand::Use ||
            getWhole(user.getValue(operand)) != copy.result)
          continue;
        if (StringRef why = forward(copy, user, user.getRegister(operand),
                                    unseen, rewriter);
            why.empty()) {
          hasForwarded = true;
        } else {
          obstacle = why;
          --unseen;
        }
      }
      if (unseen && writes(user, chip, copy.from.getSpan()))
        obstacle = "the source is overwritten";
      else if (unseen && copy.to.isVector() && user.writesExec())
        obstacle = "EXEC changes";
      else
        return unseen > 0;
      return false;
    });
    return hasForwarded ? success()
                        : rewriter.notifyMatchFailure(inst, obstacle);
  }

private:
  /// Replaces all of the user's reads of `read`, or says why not.
  StringRef forward(const Copy &copy, InstOp user, PhysReg read,
                    unsigned &unseen, PatternRewriter &rewriter) const {
    Span span = read.getSpan();
    PhysReg replacement = copy.from;
    if (read != copy.to)
      replacement = copy.from.getSubReg(SubReg::get(
          span.begin - copy.to.getSpan().begin, read.getBits() / 16));
    if (!replacement ||
        (replacement.isSpecial() && read != copy.to && !replacement.isNull()))
      return "the source lacks a subregister";
    if (StringRef why = checkUser(user, read, replacement); !why.empty())
      return why;

    rewriter.setInsertionPoint(user);
    Value value = copy.source ? buildView(rewriter, user.getLoc(), copy.source,
                                          replacement)
                              : nullptr;
    rewriter.modifyOpInPlace(user, [&] {
      SmallVector<Value> uses;
      for (Operand &operand : user.getProperties().operands) {
        if (operand.getKind() != Operand::Use)
          continue;
        Value old = user->getOperand(operand.getIndex());
        bool isReplaced = getPhysReg(old) == read;
        unseen -= isReplaced && getWhole(old) == copy.result;
        if (isReplaced && !value) {
          operand = Operand::fixedUse(replacement);
          continue;
        }
        operand.setIndex(uses.size());
        uses.push_back(isReplaced ? value : old);
      }
      user->setOperands(uses);
    });
    return {};
  }

  StringRef checkUser(InstOp user, PhysReg read, PhysReg replacement) const {
    unsigned opcode = user.getOpcode();
    bool isCopy = isCopyForwardRoot(user);
    const llvm::MCInstrDesc &desc = user.getDesc();
    if (user.isInBundle() || desc.isCall() || desc.isTerminator() ||
        (!isCopy && !chip.getEncoding(opcode) && !isExpandedByEmitter(opcode)))
      return "a user needs this very register";
    for (auto [position, operand] :
         llvm::enumerate(user.getMachineOperands())) {
      PhysReg reg = user.getRegister(operand);
      if (operand.isImplicit
              ? reg.getSpan().overlaps(read.getSpan())
              : operand.isRead() && reg == read &&
                    (user.getTiedWrite(position) ||
                     (!isCopy && !chip.getOperandClass(opcode, position))))
        return "a user needs this very register";
    }
    if (isCopy)
      return checkCopy(Copy(user), replacement);

    // The copy left the inactive lanes of its result as they were.
    if (read.isVector() && readsOtherLanes(opcode) && !isMatrix(opcode) &&
        opcode != opcode::V_READFIRSTLANE_B32)
      return "a user reads other lanes";
    bool isPlainALU =
        hasFormat(opcode, Format::SALU | Format::VALU) &&
        !hasFormat(opcode, Format::VOP3P | Format::SDWA | Format::DPP) &&
        !readsOtherLanes(opcode);
    bool changesBank =
        replacement.isSpecial() ||
        read.getSpan().getBank() != replacement.getSpan().getBank();
    if (changesBank &&
        (!isPlainALU || replacement.isVector() || read.getBits() < 32))
      return "a user does not take the source's class";
    Candidate candidate(user, chip, read, replacement);
    if (candidate.findEarlyClobberOverlap())
      return "an early-clobber result would overlap the source";
    if (!candidate.findProblem().empty())
      return "a user does not take the source's class, alignment or constant "
             "bus use";
    return {};
  }

  StringRef checkCopy(const Copy &user, PhysReg replacement) const {
    if (user.to.getBits() != user.from.getBits() || user.to == PhysReg::scc())
      return "a user needs this very register";
    for (unsigned word = 0;
         replacement.getBits() > 32 && !replacement.isNull() &&
         word < replacement.getBits() / 32;
         ++word)
      if (!replacement.getSubReg(SubReg::get(2 * word, 2)))
        return "the source lacks a subregister";
    if (!chip.copiesDirectly(user.to, replacement) ||
        (user.to.getBits() < 32 && !replacement.isVector()) ||
        (user.to != replacement &&
         user.to.getSpan().overlaps(replacement.getSpan())))
      return "the target has no such move";
    return {};
  }
};
} // namespace

void gcn::populateCopyForwardPatterns(RewritePatternSet &patterns,
                                      FuncOp func) {
  patterns.add<EraseNoOpCopy>(func, 5);
  patterns.add<EraseDeadCopy>(func, 4);
  patterns.add<ForwardSource>(func, 3);
  patterns.add<EraseRepeatedCopy>(func, 2);
  patterns.add<ExpandNullCopy>(func, 1);
}
