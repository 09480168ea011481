//===- Check.cpp - Comparing a program before and after allocation --------===//
//
// Each read of an instruction expects a value of the source program in some
// place. The checker carries that expectation backwards along every path,
// through copies, lanes and spill slots, to the last write of the place. That
// write must be the value's definition.
//
// It uses neither the allocator's liveness nor its variables, only the places.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "gcn/Machine/Forms.h"

#include <set>

using namespace gcn;
using namespace gcn::alloc;
using llvm::SmallVector;
using mlir::LogicalResult;

/// Everything here is counted in halves, of 16 bits.
static unsigned getHalvesPerUnit(const Program &program, Access access) {
  return 2 /
         program.getUnitsPerWord(program.variables[access.variable].getFile());
}

static unsigned getNumHalves(const Program &program, Access access) {
  return access.size * getHalvesPerUnit(program, access);
}

static bool matters(const Program &program, Access access, unsigned half) {
  unsigned unit = access.offset + half / getHalvesPerUnit(program, access);
  return access.getMask() >> unit & 1;
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

namespace {
/// A half that an instruction or a block argument defines, or a constant.
using ValueNumber = int64_t;
constexpr ValueNumber undefinedValue = -1;

/// Numbers the values of a program in SSA form. A copy makes no new value.
class SourceValues {
public:
  explicit SourceValues(const Program &program);

  ValueNumber get(Access access, unsigned half) const;
  /// What `value` is called in `predecessor`, on the edge into `block`.
  ValueNumber translate(ValueNumber value, unsigned block,
                        unsigned predecessor) const;
  /// Whether `value` is `wanted`, or a block argument that gets nothing else.
  bool isAlways(ValueNumber value, ValueNumber wanted) const;

private:
  unsigned getIndex(Access access, unsigned half) const {
    return 2 * program.variables[access.variable].firstUnit +
           access.offset * getHalvesPerUnit(program, access) + half;
  }
  void number(const Node &node, unsigned block);

  struct BlockArgument {
    unsigned block, variable, half;
  };

  const Program &program;
  std::vector<ValueNumber> numbers;
  llvm::DenseMap<ValueNumber, BlockArgument> blockArguments;
  llvm::DenseMap<unsigned, unsigned> argumentOf;
  /// The variable that a block passes to a block argument.
  llvm::DenseMap<std::pair<unsigned, unsigned>, unsigned> passed;
};
} // namespace

static ValueNumber numberConstant(int64_t constant, unsigned half) {
  return undefinedValue - 1 - uint16_t(constant >> 16 * half);
}

SourceValues::SourceValues(const Program &program)
    : program(program), numbers(2 * program.numUnits, undefinedValue) {
  for (Join join : program.joins)
    argumentOf[join.from] = join.into;
  for (auto [index, block] : llvm::enumerate(program.blocks))
    for (const Node &node : block.nodes)
      number(node, index);
}

void SourceValues::number(const Node &node, unsigned block) {
  for (auto [position, access] : llvm::enumerate(node.accesses)) {
    if (node.kind == Node::Edge && !access.isWrite)
      passed[{block, argumentOf.at(access.variable)}] = access.variable;
    if (!access.isWrite || node.kind == Node::Undefine)
      continue;
    for (unsigned half : llvm::seq(getNumHalves(program, access))) {
      ValueNumber value = getIndex(access, half);
      if (node.kind == Node::Copy)
        value = get(node.accesses[position + 1], half);
      else if (node.kind == Node::Constant)
        value = numberConstant(node.constant, half);
      else if (node.kind == Node::Edge)
        blockArguments[value] = {block, access.variable, half};
      numbers[getIndex(access, half)] = value;
    }
  }
}

ValueNumber SourceValues::get(Access access, unsigned half) const {
  return matters(program, access, half) ? numbers[getIndex(access, half)]
                                        : undefinedValue;
}

ValueNumber SourceValues::translate(ValueNumber value, unsigned block,
                                    unsigned predecessor) const {
  auto found = blockArguments.find(value);
  if (found == blockArguments.end() || found->second.block != block)
    return value;
  const BlockArgument &argument = found->second;
  return get(program.whole(passed.at({predecessor, argument.variable})),
             argument.half);
}

bool SourceValues::isAlways(ValueNumber value, ValueNumber wanted) const {
  llvm::SmallSetVector<ValueNumber, 4> reached;
  reached.insert(value);
  for (unsigned at = 0; at < reached.size(); ++at) {
    ValueNumber next = reached[at];
    if (next == wanted || next == undefinedValue)
      continue;
    auto found = blockArguments.find(next);
    if (found == blockArguments.end())
      return false;
    unsigned block = found->second.block;
    for (unsigned predecessor : program.blocks[block].predecessors)
      reached.insert(translate(next, block, predecessor));
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Places
//===----------------------------------------------------------------------===//

/// A half within a file.
using Place = std::pair<unsigned, unsigned>;

static Place getPlace(const Program &program, Access access, unsigned half) {
  const Variable &variable = program.variables[access.variable];
  return {variable.getFile(),
          (variable.place + access.offset) * getHalvesPerUnit(program, access) +
              half};
}

/// Whether the allocator added the node, to keep an SGPR in a lane of a VGPR.
static bool isLaneSpill(const Node &node, unsigned opcode) {
  return node.kind == Node::Inst && !node.id && node.opcode == opcode;
}

/// The target and the source of each half that the node moves.
static SmallVector<std::pair<Place, Place>> getMoves(const Program &program,
                                                     const Node &node) {
  bool writesLane = isLaneSpill(node, opcode::V_WRITELANE_B32);
  bool readsLane = isLaneSpill(node, opcode::V_READLANE_B32);
  if (node.kind != Node::Copy && !writesLane && !readsLane)
    return {};
  auto locate = [&](Access access, unsigned half, bool isLane) {
    if (!isLane)
      return getPlace(program, access, half);
    unsigned word = getPlace(program, access, 0).second / 2;
    unsigned lane = node.form->operands[2].getImmediate();
    return Place(Lanes, 2 * (word * program.chip->getLanes() + lane) + half);
  };
  SmallVector<std::pair<Place, Place>> moves;
  for (unsigned half : llvm::seq(getNumHalves(program, node.accesses[0])))
    moves.emplace_back(locate(node.accesses[0], half, writesLane),
                       locate(node.accesses[1], half, readsLane));
  return moves;
}

static LogicalResult reportFault(const Node &node, const llvm::Twine &fault,
                                 const Node *other = nullptr) {
  mlir::InFlightDiagnostic error = emitError(node.origin->getLoc())
                                   << "the allocation is wrong: " << fault;
  if (other)
    error.attachNote(other->origin->getLoc()) << "that write is here";
  return error;
}

//===----------------------------------------------------------------------===//
// The flow of values
//===----------------------------------------------------------------------===//

namespace {
struct Expectation {
  ValueNumber value;
  const Node *reader;
};
using Expectations = llvm::DenseMap<Place, SmallVector<Expectation, 1>>;

class FlowChecker {
public:
  FlowChecker(const Program &source, const Program &allocated);
  LogicalResult run();

private:
  LogicalResult stepOver(const Node &node, Expectations &open) const;
  LogicalResult checkSurvivors(const Node &call,
                               const Expectations &open) const;
  LogicalResult addReads(const Node &node, Expectations &open) const;
  LogicalResult visit(unsigned block, bool addsReads);

  const Program &allocated;
  SourceValues values;
  /// The source's nodes by id.
  llvm::DenseMap<unsigned, const Node *> originals;
  /// At the end of each block: all that has arrived, and what is new of it.
  std::vector<llvm::DenseSet<std::pair<Place, ValueNumber>>> seen;
  std::vector<Expectations> pending;
  std::set<unsigned> worklist;
};
} // namespace

static void expect(Expectations &open, Place place, Expectation expectation) {
  SmallVector<Expectation, 1> &list = open[place];
  if (llvm::none_of(list, [&](Expectation other) {
        return other.value == expectation.value;
      }))
    list.push_back(expectation);
}

static SmallVector<Expectation, 1> take(Expectations &open, Place place) {
  auto found = open.find(place);
  if (found == open.end())
    return {};
  SmallVector<Expectation, 1> taken = std::move(found->second);
  open.erase(found);
  return taken;
}

FlowChecker::FlowChecker(const Program &source, const Program &allocated)
    : allocated(allocated), values(source), seen(source.blocks.size()),
      pending(source.blocks.size()) {
  for (const BasicBlock &block : source.blocks)
    for (const Node &node : block.nodes)
      if (node.id)
        originals[node.id] = &node;
}

/// Takes the expectations from after the node to before it.
LogicalResult FlowChecker::stepOver(const Node &node,
                                    Expectations &open) const {
  if (auto moves = getMoves(allocated, node); !moves.empty()) {
    SmallVector<std::pair<Place, Expectation>> moved;
    for (auto [target, source] : moves)
      for (Expectation expectation : take(open, target))
        moved.emplace_back(source, expectation);
    for (auto [source, expectation] : moved)
      expect(open, source, expectation);
    return mlir::success();
  }
  for (auto [position, access] : llvm::enumerate(node.accesses)) {
    if (!access.isWrite)
      continue;
    for (unsigned half : llvm::seq(getNumHalves(allocated, access))) {
      // A unit whose life never starts has no register.
      if (node.kind == Node::Undefine && !matters(allocated, access, half))
        continue;
      ValueNumber written = undefinedValue;
      if (node.kind == Node::Constant)
        written = numberConstant(node.constant, half);
      else if (node.id)
        written = values.get(originals.at(node.id)->accesses[position], half);
      for (auto [value, reader] : take(open, getPlace(allocated, access, half)))
        // A constant is made again wherever a variable is known to hold it.
        if (node.kind == Node::Constant ? !values.isAlways(value, written)
                                        : value != written)
          return reportFault(
              *reader, "another value overwrites one that this reads", &node);
    }
  }
  return mlir::success();
}

LogicalResult FlowChecker::checkSurvivors(const Node &call,
                                          const Expectations &open) const {
  HalfSet clobbered = llvm::cast<InstOp>(call.origin).getClobbers().getHalves();
  for (const auto &[place, list] : open) {
    auto [file, half] = place;
    unsigned word = half / 2 / (file == Lanes ? allocated.chip->getLanes() : 1);
    if (file != Scratch &&
        clobbered.overlaps(
            Span::ofWords(file == Lanes ? Bank::VGPR : Bank(file), word, 1)))
      return reportFault(*list.front().reader,
                         "a call overwrites a value that this reads", &call);
  }
  return mlir::success();
}

LogicalResult FlowChecker::addReads(const Node &node,
                                    Expectations &open) const {
  llvm::SmallDenseSet<Place> writtenEarly;
  for (Access access : node.accesses)
    for (unsigned half : llvm::seq(getNumHalves(allocated, access)))
      if (access.isEarly)
        writtenEarly.insert(getPlace(allocated, access, half));
  for (auto [access, original] :
       llvm::zip_equal(node.accesses, originals.at(node.id)->accesses)) {
    if (access.isWrite)
      continue;
    bool isTied = access.tiedTo >= 0;
    if (isTied && getPlace(allocated, access, 0) !=
                      getPlace(allocated, node.accesses[access.tiedTo], 0))
      return reportFault(node, "its tied operands are in different registers");
    for (unsigned half : llvm::seq(getNumHalves(allocated, access))) {
      ValueNumber value = values.get(original, half);
      Place place = getPlace(allocated, access, half);
      if (value == undefinedValue)
        continue;
      if (!isTied && writtenEarly.contains(place))
        return reportFault(node, "its result overwrites an input too early");
      expect(open, place, {value, &node});
    }
  }
  return mlir::success();
}

LogicalResult FlowChecker::visit(unsigned index, bool addsReads) {
  const BasicBlock &block = allocated.blocks[index];
  worklist.erase(index);
  Expectations open = std::exchange(pending[index], Expectations());
  for (const Node &node : llvm::reverse(block.nodes))
    if (failed(stepOver(node, open)) ||
        (isCall(node) && failed(checkSurvivors(node, open))) ||
        (addsReads && node.id && failed(addReads(node, open))))
      return mlir::failure();
  if (index == 0 && !open.empty())
    return reportFault(*open.begin()->second.front().reader,
                       "on some path, nothing writes a value that this reads");
  for (unsigned predecessor : block.predecessors)
    for (const auto &[place, list] : open)
      for (auto [value, reader] : list) {
        value = values.translate(value, index, predecessor);
        if (value == undefinedValue ||
            !seen[predecessor].insert({place, value}).second)
          continue;
        expect(pending[predecessor], place, {value, reader});
        worklist.insert(predecessor);
      }
  return mlir::success();
}

LogicalResult FlowChecker::run() {
  for (unsigned block = allocated.blocks.size(); block--;)
    if (failed(visit(block, /*addsReads=*/true)))
      return mlir::failure();
  while (!worklist.empty())
    if (failed(visit(*worklist.rbegin(), /*addsReads=*/false)))
      return mlir::failure();
  return mlir::success();
}

//===----------------------------------------------------------------------===//
// EXEC
//===----------------------------------------------------------------------===//

/// Whether the node moves data in just the active lanes.
static bool isVectorMove(const Program &program, const Node &node) {
  return (node.kind == Node::Copy || node.kind == Node::Constant) &&
         !program.variables[node.accesses[0].variable].isScalar();
}

static bool writesExec(const Program &program, const Node &node) {
  if (node.kind != Node::Inst)
    return false;
  const MaskOpcodes &masks = MaskOpcodes::get(*program.chip);
  return node.opcode == masks.andSaveExec || node.opcode == masks.orSaveExec ||
         llvm::any_of(node.form->operands, [](const Operand &operand) {
           return operand.getKind() == Operand::FixedResult &&
                  operand.getFixed().isExec();
         });
}

/// The flow check takes a move to reach every lane that passes its block. Those
/// lanes are on after the last write of EXEC that adds some, and before the
/// first that removes some.
static LogicalResult checkMovesReachAllLanes(const Program &program,
                                             const BasicBlock &block) {
  const MaskOpcodes &masks = MaskOpcodes::get(*program.chip);
  const Node *move = nullptr, *narrowing = nullptr;
  for (const Node &node : block.nodes) {
    if (isVectorMove(program, node) && narrowing)
      return reportFault(
          node, "a vector move follows a write of EXEC that turns lanes off",
          narrowing);
    if (isVectorMove(program, node))
      move = &node;
    if (!writesExec(program, node))
      continue;
    if (node.opcode != masks.bitOr && node.opcode != masks.orSaveExec)
      narrowing = &node;
    else if (move)
      return reportFault(
          *move, "a vector move precedes a write of EXEC that turns lanes on",
          &node);
  }
  return mlir::success();
}

/// A write that ignores EXEC reaches lanes on other paths, whose values the
/// flow check does not see there. So no ordinary value may use its register.
static LogicalResult checkWholeWaveWrites(const Program &program) {
  llvm::DenseMap<Place, const Node *> writers[2];
  for (const BasicBlock &block : program.blocks)
    for (const Node &node : block.nodes) {
      bool ignoresExec =
          node.isWholeWave || isLaneSpill(node, opcode::V_WRITELANE_B32);
      for (Access access : node.accesses) {
        if (!access.isWrite || node.kind == Node::Undefine ||
            program.variables[access.variable].isScalar())
          continue;
        for (unsigned half : llvm::seq(getNumHalves(program, access))) {
          Place place = getPlace(program, access, half);
          if (const Node *other = writers[!ignoresExec].lookup(place))
            return reportFault(
                node, "a whole-wave value shares a register with another",
                other);
          writers[ignoresExec][place] = &node;
        }
      }
    }
  return mlir::success();
}

//===----------------------------------------------------------------------===//
// The whole check
//===----------------------------------------------------------------------===//

static LogicalResult checkIsComplete(const Program &program,
                                     const BasicBlock &source,
                                     const BasicBlock &allocated) {
  llvm::SmallDenseMap<unsigned, unsigned> counts;
  for (const Node &node : allocated.nodes) {
    ++counts[node.id];
    for (Access access : node.accesses)
      if (program.variables[access.variable].place < 0)
        return reportFault(node, "one of its operands has no register");
  }
  for (const Node &node : source.nodes)
    if (node.id && counts.lookup(node.id) != 1)
      return reportFault(node, "it is not in its block exactly once");
  return mlir::success();
}

LogicalResult alloc::checkAllocation(const Program &source,
                                     const Program &allocated) {
  for (auto [before, after] : llvm::zip_equal(source.blocks, allocated.blocks))
    if (failed(checkIsComplete(allocated, before, after)) ||
        (!source.irregularExecWrite &&
         failed(checkMovesReachAllLanes(allocated, after))))
      return mlir::failure();
  if (failed(checkWholeWaveWrites(allocated)))
    return mlir::failure();
  return FlowChecker(source, allocated).run();
}
