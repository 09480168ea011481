//===- Coalesce.cpp - Leaving SSA form ------------------------------------===//
//
// Two units may share a register where only one is live, or where both are
// copies of one value. A variable only ever merges into one that contains it,
// so no tuple grows.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "gcn/Machine/Forms.h"
#include "gcn/Machine/Instructions.h"
#include "llvm/MC/MCInstrDesc.h"
#include <numeric>

using namespace gcn;
using namespace gcn::alloc;
using llvm::ArrayRef;
using llvm::SmallVector;

/// Gives a tied input a copy to overwrite, and an undefined input of an early
/// write a register of its own.
static void isolateInputs(Program &program, Node &node,
                          std::vector<Node> &out) {
  bool writesEarly = llvm::any_of(node.accesses, std::mem_fn(&Access::isEarly));
  for (Access &input : node.accesses) {
    bool isTied = input.tiedTo >= 0;
    if (!isTied && (input.isWrite || !writesEarly || input.getMask()))
      continue;
    Variable like =
        program
            .variables[(isTied ? node.accesses[input.tiedTo] : input).variable];
    if (!isTied && like.size != input.size)
      continue;
    Access own = program.whole(program.addVariable(like));
    own.tiedTo = input.tiedTo;
    if (isTied) {
      program.joins.push_back(
          {node.accesses[input.tiedTo].variable, own.variable});
      own.undefined = input.undefined >> input.offset;
    } else {
      out.push_back({Node::Undefine, node.part, node.origin});
      out.back().accesses.push_back(own.asWrite());
    }
    forEachRun(
        input.getMask() >> input.offset, [&](unsigned at, unsigned size) {
          out.push_back(Node::copy(own.slice(at, size), input.slice(at, size),
                                   node.origin, node.part));
          out.back().isWholeWave = node.isWholeWave;
          out.back().feedsTie = size == input.size;
        });
    input = own;
  }
}

static void splitCopiesAndTies(Program &program) {
  std::vector<Node> out;
  for (BasicBlock &block : program.blocks) {
    out.reserve(block.nodes.size() * 3 / 2);
    for (Node &node : block.nodes) {
      if (node.kind == Node::Inst)
        isolateInputs(program, node, out);
      if (node.kind != Node::Copy) {
        out.push_back(std::move(node));
        continue;
      }
      for (unsigned at = 0; at < node.accesses.size(); at += 2) {
        out.push_back(Node::copy(node.accesses[at], node.accesses[at + 1],
                                 node.origin, node.part));
        out.back().isWholeWave = node.isWholeWave;
      }
    }
    block.nodes = std::exchange(out, {});
  }
}

namespace {
/// A part of a unit's life, and the unit that first held its value.
struct LiveRange {
  unsigned start, end, value;
};
using Life = SmallVector<LiveRange, 1>;

class Coalescer {
public:
  Coalescer(Program &program, bool mergesPins)
      : program(program), mergesPins(mergesPins), lives(program.numUnits),
        values(program.numUnits), constants(program.numUnits),
        parents(program.variables.size()) {}

  void run();

private:
  struct Position {
    unsigned variable, offset;
  };

  void numberValues(const Node &node);
  bool isMergeable(const Node &copy) const;
  Position find(unsigned variable);
  bool merge(Access a, Access b, bool isForced);
  bool rematerialize(const Node &copy, Access to, std::vector<Node> &out);
  bool untie(Node &node, std::vector<Node> &out);
  void rewrite(BasicBlock &block);

  Program &program;
  bool mergesPins;
  std::vector<Life> lives;
  std::vector<unsigned> values;
  /// For the first unit of a word.
  std::vector<std::optional<uint32_t>> constants;
  std::vector<Position> parents;
};
} // namespace

bool Coalescer::isMergeable(const Node &copy) const {
  const Variable &to = program.variables[copy.accesses[0].variable];
  const Variable &from = program.variables[copy.accesses[1].variable];
  return to.isScalar() == from.isScalar() &&
         to.ownsAllLanes == from.ownsAllLanes;
}

void Coalescer::numberValues(const Node &node) {
  if (node.kind != Node::Copy && node.kind != Node::Constant)
    return;
  Access to = node.accesses[0];
  auto perWord = [&](Access access) {
    return program.getUnitsPerWord(
        program.variables[access.variable].getFile());
  };
  unsigned first = program.getFirstUnit(to), step = perWord(to);
  for (unsigned word = 0; word < to.size / step; ++word)
    if (node.kind == Node::Constant)
      constants[first + word * step] = node.constant >> 32 * word;
    else if (to.offset % step == 0)
      constants[first + word * step] =
          constants[program.getFirstUnit(node.accesses[1]) +
                    word * perWord(node.accesses[1])];
  if (node.kind == Node::Copy && isMergeable(node))
    std::copy_n(&values[program.getFirstUnit(node.accesses[1])], to.size,
                &values[first]);
}

Coalescer::Position Coalescer::find(unsigned variable) {
  Position top{variable, 0};
  while (parents[top.variable].variable != top.variable)
    top = {parents[top.variable].variable,
           top.offset + parents[top.variable].offset};
  for (unsigned offset = top.offset; variable != top.variable;) {
    Position old = std::exchange(parents[variable], {top.variable, offset});
    offset -= old.offset;
    variable = old.variable;
  }
  return top;
}

static const LiveRange *findOverlap(const Life &life, LiveRange range) {
  return llvm::partition_point(
      life, [&](const LiveRange &other) { return other.end < range.start; });
}

static bool interferes(const Life &a, const Life &b) {
  if (a.size() > b.size())
    return interferes(b, a);
  for (LiveRange range : a)
    for (const LiveRange *other = findOverlap(b, range);
         other != b.end() && other->start <= range.end; ++other)
      if (other->value != range.value)
        return true;
  return false;
}

static void unite(Life &into, Life &other) {
  // Unlike a swap, these moves take over the long life's storage.
  Life from = std::move(other);
  if (into.size() < from.size())
    from = std::exchange(into, std::move(from));
  for (LiveRange range : from) {
    const LiveRange *first = findOverlap(into, range), *last = first;
    for (; last != into.end() && last->start <= range.end; ++last)
      range = {std::min(range.start, last->start),
               std::max(range.end, last->end), range.value};
    into.insert(into.erase(first, last), range);
  }
}

bool Coalescer::merge(Access a, Access b, bool isForced) {
  Position wide = find(a.variable), narrow = find(b.variable);
  wide.offset += a.offset;
  narrow.offset += b.offset;
  if (wide.variable == narrow.variable)
    return wide.offset == narrow.offset;
  if (program.variables[wide.variable].size <
      program.variables[narrow.variable].size)
    std::swap(wide, narrow);
  Variable &outer = program.variables[wide.variable];
  Variable &inner = program.variables[narrow.variable];
  int shift = int(wide.offset) - int(narrow.offset);
  if (shift < 0 || shift + inner.size > outer.size)
    return false;

  Life *outerLives = &lives[outer.firstUnit + shift];
  Life *innerLives = &lives[inner.firstUnit];
  if (!isForced) {
    Constraint both = outer.constraint;
    if (outer.isPhysical || inner.isPhysical ||
        (!mergesPins && (outer.isFixed() || inner.isFixed())) ||
        !both.meet(inner.constraint, shift))
      return false;
    for (unsigned unit = 0; unit < inner.size; ++unit)
      if (interferes(outerLives[unit], innerLives[unit]))
        return false;
    outer.constraint = both;
  }
  for (unsigned unit = 0; unit < inner.size; ++unit)
    unite(outerLives[unit], innerLives[unit]);
  outer.prefersVCC |= inner.prefersVCC;
  parents[narrow.variable] = {wide.variable, unsigned(shift)};
  return true;
}

bool Coalescer::rematerialize(const Node &copy, Access to,
                              std::vector<Node> &out) {
  Variable &target = program.variables[to.variable];
  unsigned step = program.getUnitsPerWord(target.getFile());
  if (to.size % step || target.isSpecial())
    return false;
  SmallVector<uint32_t> words;
  for (unsigned at = 0; at < to.size; at += step) {
    std::optional<uint32_t> word =
        constants[program.getFirstUnit(copy.accesses[0]) + at];
    // A move into an AGPR has no room for a literal.
    if (!word || (target.getFile() == AGPR && !isInlineInteger(int32_t(*word))))
      return false;
    words.push_back(*word);
  }
  for (unsigned word = 0; word < words.size(); ++word) {
    Node &node = out.emplace_back(Node{Node::Constant, copy.part, copy.origin});
    node.isWholeWave = copy.isWholeWave;
    node.constant = int32_t(words[word]);
    bool isPair = word + 1 < words.size() && isInlineInteger(node.constant) &&
                  words[word + 1] == uint32_t(node.constant >> 32);
    node.accesses.push_back(to.slice(word * step, step << isPair));
    word += isPair;
  }
  return true;
}

/// r = copy c; r = v_fmac a, b, r  =>  r = v_fma a, b, c
bool Coalescer::untie(Node &node, std::vector<Node> &out) {
  if (out.empty() || !out.back().feedsTie || node.kind != Node::Inst ||
      !getDesc(node.opcode).isConvertibleTo3Addr())
    return false;
  std::optional<unsigned> untied = getUntiedForm(node.opcode);
  ArrayRef<Operand> operands = node.form->operands;
  if (!untied || operands.size() != getDesc(node.opcode).getNumOperands() ||
      (!program.chip->hasVOP3Literal() &&
       !hasFormat(node.opcode, Format::VOP3) &&
       llvm::any_of(operands, [](const Operand &operand) {
         return !operand.isRead() && !operand.isWrite() &&
                !(operand.isImmediate() &&
                  isInlineInteger(operand.getImmediate()));
       })))
    return false;

  InstProperties form = *node.form;
  form.operands.clear();
  for (unsigned at = 0; at < getDesc(*untied).getNumOperands(); ++at) {
    std::optional<unsigned> old =
        findOperand(node.opcode, getOperandName(*untied, at));
    form.operands.push_back(
        old ? operands[*old]
            : Operand::immediate(getModifierDefault(*untied, at).value_or(0)));
  }
  node.opcode = *untied;
  node.form = &program.forms->emplace_back(std::move(form));
  node.accesses.front().isEarly = isEarlyClobber(*untied, 0);
  for (Access &access : node.accesses)
    if (access.tiedTo >= 0)
      access = out.back().accesses[1];
  out.pop_back();
  return true;
}

void Coalescer::rewrite(BasicBlock &block) {
  auto locate = [&](Access access) {
    Position position = find(access.variable);
    access.variable = position.variable;
    access.offset += position.offset;
    access.undefined <<= position.offset;
    return access;
  };
  std::vector<Node> out;
  out.reserve(block.nodes.size());
  for (Node &node : block.nodes) {
    if (node.kind == Node::Edge)
      continue;
    if (node.kind == Node::Copy) {
      Access to = locate(node.accesses[0]), from = locate(node.accesses[1]);
      if ((to.variable == from.variable && to.offset == from.offset) ||
          (!node.feedsTie && rematerialize(node, to, out)))
        continue;
    }
    for (Access &access : node.accesses)
      access = locate(access);
    untie(node, out);
    out.push_back(std::move(node));
  }
  block.nodes = std::move(out);
}

/// The input that a matrix instruction adds to.
static std::optional<Access> findAccumulator(const Node &node) {
  if (node.kind != Node::Inst || !isMatrix(node.opcode) || node.isWholeWave)
    return std::nullopt;
  const Access *access = node.accesses.begin();
  for (auto [position, operand] : llvm::enumerate(node.form->operands)) {
    if (operand.getKind() > Operand::Use)
      continue;
    if (getOperandName(node.opcode, position) == OperandName::src2 &&
        access->size == node.accesses[0].size)
      return *access;
    ++access;
  }
  return std::nullopt;
}

void Coalescer::run() {
  std::iota(values.begin(), values.end(), 0);
  for (auto [index, parent] : llvm::enumerate(parents))
    parent = {unsigned(index), 0};

  SmallVector<std::tuple<int, unsigned, const Node *>, 0> copies;
  for (const BasicBlock &block : program.blocks)
    for (const Node &node : block.nodes) {
      numberValues(node);
      // A copy in a deep loop goes first, and then one that moves more.
      if (node.kind == Node::Copy && isMergeable(node))
        copies.emplace_back(-int(1024 * block.depth + 512 * node.feedsTie +
                                 256 * (node.part != Node::Body) +
                                 node.accesses[0].size),
                            copies.size(), &node);
    }
  llvm::sort(copies);

  for (Segment segment : Liveness(program).getSegments(
           [](const Variable &variable) { return !variable.isPhysical; }))
    for (unsigned first = program.variables[segment.variable].firstUnit +
                          segment.offset,
                  unit = first;
         unit < first + segment.size; ++unit) {
      Life &life = lives[unit];
      if (!life.empty() && life.back().end + 1 == segment.start)
        life.back().end = segment.end;
      else
        life.push_back({segment.start, segment.end, values[unit]});
    }

  // A tied input ends where an early write of its register begins.
  for (Join join : program.joins)
    for (unsigned at = 0; at < program.variables[join.into].size; ++at) {
      Life &result = lives[program.variables[join.into].firstUnit + at];
      Life &input = lives[program.variables[join.from].firstUnit + at];
      if (!input.empty() && !result.empty() &&
          input.back().end == result.front().start)
        --input.back().end;
    }
  for (Join join : std::exchange(program.joins, {}))
    merge(program.whole(join.into), program.whole(join.from),
          /*isForced=*/true);
  for (auto [priority, order, copy] : copies)
    merge(copy->accesses[0], copy->accesses[1], /*isForced=*/false);
  // A sum that stays in its place leaves no holes between the others.
  for (const BasicBlock &block : program.blocks)
    for (const Node &node : block.nodes)
      if (std::optional<Access> sum = findAccumulator(node))
        merge(node.accesses[0], *sum, /*isForced=*/false);
  for (BasicBlock &block : program.blocks)
    rewrite(block);
}

void alloc::dropUnreadMoves(Program &program) {
  Liveness liveness(program);
  LiveScan scan(program);

  for (auto [index, block] : llvm::enumerate(program.blocks)) {
    scan.add(liveness.getLiveOut(index));
    for (Node &node : llvm::reverse(block.nodes)) {
      if ((node.kind == Node::Constant || node.kind == Node::Copy) &&
          !(scan.units[node.accesses[0].variable] & node.accesses[0].getMask()))
        node = {Node::Keep, node.part, node.origin};
      scan.stepOver(node);
    }
    scan.remove(liveness.getLiveIn(index));
    llvm::erase_if(block.nodes, [](const Node &node) {
      return node.kind == Node::Keep && node.accesses.empty();
    });
  }
}

void alloc::coalesce(Program &program, bool mergesPins) {
  splitCopiesAndTies(program);
  Coalescer(program, mergesPins).run();
  // Rematerialising leaves constants with no reader.
  dropUnreadMoves(program);
}
