//===- Program.h - The allocator's working form -----------------*- C++ -*-===//
//
// Scheduling and allocation may take several tries, and must leave the function
// alone if they give up. So they work on this compact copy of it, in which a
// register is a variable of one or more units, and each unit has its own life.
//
// A unit is a 32-bit word; in the vector files of a function that has 16-bit
// values, it is a half.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_PASSES_ANALYSIS_PROGRAM_H
#define GCN_PASSES_ANALYSIS_PROGRAM_H

#include "gcn/Dialect/Inst.h"
#include "gcn/Machine/Placement.h"

#include <deque>

namespace gcn::alloc {

using UnitMask = uint64_t;

inline UnitMask getUnitMask(unsigned offset, unsigned size) {
  return llvm::maskTrailingOnes<UnitMask>(size) << offset;
}

/// Calls `visit(offset, size)` for each run of set bits, lowest first.
template <typename Visitor>
void forEachRun(UnitMask mask, Visitor visit) {
  while (mask) {
    unsigned offset = llvm::countr_zero(mask);
    unsigned size = llvm::countr_one(mask >> offset);
    visit(offset, size);
    mask &= ~getUnitMask(offset, size);
  }
}

template <typename Visitor>
void forEachUnit(UnitMask mask, Visitor visit) {
  for (; mask; mask &= mask - 1)
    visit(static_cast<unsigned>(llvm::countr_zero(mask)));
}

/// The banks, and the two places that only spills go to.
enum File : uint8_t { SGPR, VGPR, AGPR, Lanes, Scratch };

/// Where the first unit of a variable may lie.
struct Constraint {
  static constexpr int anywhere = -1;

  /// Adds what `part` asks of the unit at `offset`. Fails, and changes nothing,
  /// if no place would be left.
  bool meet(const Constraint &part, unsigned offset);
  bool allows(int origin) const;

  /// A bit for each File.
  uint8_t files = 0;
  /// The origin is `phase` past a multiple of `alignment`.
  uint8_t alignment = 1, phase = 0;
  bool allowsVCC = true;
  int last = INT_MAX, fixed = anywhere;
};

struct Variable {
  File getFile() const { return File(llvm::countr_zero(constraint.files)); }
  bool isScalar() const { return getFile() == SGPR || getFile() == Lanes; }
  bool isFixed() const { return constraint.fixed != Constraint::anywhere; }
  /// SCC, VCC or M0.
  bool isSpecial() const {
    return getFile() == SGPR && constraint.fixed >= vccNumber;
  }

  Constraint constraint;
  uint8_t size = 0;
  /// Whether the input names its register. A pin is only a constraint.
  bool isPhysical = false;
  /// Whether writes reach inactive lanes, so that no ordinary value may ever
  /// share its register.
  bool ownsAllLanes = false;
  /// Whether VCC would allow a shorter encoding.
  bool prefersVCC = false;
  /// Whether it is a block argument, whose next value wants its register.
  bool isArgument = false;
  /// Whether it holds the spilled units of another variable.
  bool isSpillSlot = false;
  /// Among the units of all variables.
  unsigned firstUnit = 0;
  /// The variable that splitComponents() cut it from, or else itself.
  unsigned whole = 0;
  /// The origin that assignment chose.
  int place = Constraint::anywhere;
  mlir::LocationAttr location;
};

/// A node's use of adjacent units.
struct Access {
  static Access read(unsigned variable, unsigned offset, unsigned size) {
    return {variable, uint8_t(offset), uint8_t(size)};
  }
  static Access write(unsigned variable, unsigned offset, unsigned size) {
    return {variable, uint8_t(offset), uint8_t(size), /*isWrite=*/true};
  }
  Access slice(unsigned from, unsigned count) const {
    Access part = *this;
    part.offset += from;
    part.size = count;
    return part;
  }
  Access asRead() const { return {variable, offset, size}; }
  Access asWrite() const { return write(variable, offset, size); }
  /// The units that matter, within the variable.
  UnitMask getMask() const { return getUnitMask(offset, size) & ~undefined; }

  unsigned variable = 0;
  uint8_t offset = 0, size = 0;
  bool isWrite = false;
  /// Whether the write comes before the node's reads are over.
  bool isEarly = false;
  /// The index of the write that must share this read's register.
  int8_t tiedTo = -1;
  /// Units that are read, but hold nothing and need no register of their own.
  UnitMask undefined = 0;
};

struct Node {
  enum Kind : uint8_t {
    /// Accesses follow the results and uses of `form`; the rest are clobbers.
    Inst,
    /// Pairs of a write and a read; after splitCopies(), one pair.
    Copy,
    /// Writes `constant` to one or two words.
    Constant,
    /// Starts the life of units that hold nothing yet.
    Undefine,
    /// What arrives in a register at the function's entry.
    Argument,
    /// Either end of a block argument, until coalescing.
    Edge,
    /// Emits nothing, and keeps what it reads alive.
    Keep,
  };
  /// The parts of a block, in order. Vector code must lie between the head,
  /// which turns lanes on, and the tail, which turns them off.
  enum Part : uint8_t { Head, Body, Handover, Tail, Branch };

  static Node copy(Access to, Access from, mlir::Operation *origin, Part part) {
    Node node{Copy, part, origin};
    node.accesses = {to.asWrite(), from};
    node.accesses[1].isWrite = node.accesses[1].isEarly = false;
    node.accesses[1].tiedTo = -1;
    return node;
  }

  Kind kind;
  Part part;
  /// For its location, and for the scheduling pass.
  mlir::Operation *origin;
  bool isWholeWave = false;
  /// A copy that gives a tied operand a register to overwrite.
  bool feedsTie = false;
  /// An EXEC restore that brings back a whole saved mask, not a difference.
  bool restoresAll = false;
  unsigned opcode = 0;
  /// Names an instruction or argument of the source program through all steps.
  /// 0 for any other node.
  unsigned id = 0;
  union {
    const InstProperties *form = nullptr;
    int64_t constant;
  };
  llvm::SmallVector<Access, 4> accesses;
};

struct BasicBlock {
  mlir::Block *source;
  std::vector<Node> nodes;
  llvm::SmallVector<unsigned, 2> predecessors, successors;
  /// The header of the innermost loop, and how many loops are around it.
  int loop = -1;
  unsigned depth = 0;
  bool keepsOrder = false;
};

/// Two variables that must get the same register.
struct Join {
  unsigned into, from;
};

/// Two words whose register numbers should differ modulo `banks`.
struct BankRivals {
  Access first, second;
  unsigned banks;
};

struct Program {
  unsigned addVariable(Variable variable);
  /// A variable like those of `access`, with no constraint but their kind.
  unsigned addTemporary(Access access);
  Access whole(unsigned variable) const {
    return Access::read(variable, 0, variables[variable].size);
  }
  unsigned getUnitsPerWord(File file) const {
    return file == SGPR || file == Lanes ? 1 : vectorUnitsPerWord;
  }
  unsigned getFirstUnit(Access access) const {
    return variables[access.variable].firstUnit + access.offset;
  }
  /// An instruction from its operands, with the clobbers of LLVM's table.
  Node makeInst(unsigned opcode, llvm::ArrayRef<Operand> operands,
                llvm::ArrayRef<Access> accesses, mlir::Operation *origin,
                Node::Part part);
  void addClobbers(Node &node);
  /// One past the highest unit of `file` that a variable was given.
  unsigned getUnitsInUse(File file) const;

  void print(llvm::raw_ostream &out) const;
  void print(llvm::raw_ostream &out, const Node &node) const;
  void dump() const;

  const Chip *chip = nullptr;
  unsigned vectorUnitsPerWord = 1, numUnits = 0;
  /// In reverse post-order.
  std::vector<BasicBlock> blocks;
  std::vector<Variable> variables;
  std::vector<Join> joins;
  std::vector<BankRivals> bankRivals;
  /// Set if EXEC changes where the edges do not show which lanes run.
  mlir::Operation *irregularExecWrite = nullptr;
  /// What any of its calls may overwrite. Empty if it makes none.
  HalfSet clobberedByCalls;
  bool hasWholeWaveCode = false, hasVGPRAccumulators = false;
  /// Operand lists that no op holds. Copies of the program share them.
  std::shared_ptr<std::deque<InstProperties>> forms =
      std::make_shared<std::deque<InstProperties>>();
  llvm::SmallDenseMap<unsigned, unsigned, 4> clobbered;
};

bool isCall(const Node &node);
bool writesSpecialRegister(const Node &node);
/// Whether no node may move across this one.
bool isBoundary(const Node &node);
/// Whether the node does more than write its results.
bool hasSideEffects(const Node &node);

} // namespace gcn::alloc

#endif // GCN_PASSES_ANALYSIS_PROGRAM_H
