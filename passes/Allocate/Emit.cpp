//===- Emit.cpp - From the working form to allocated code -----------------===//

#include "Steps.h"

#include "gcn/Dialect/InstBuilder.h"
#include "gcn/Dialect/Variables.h"
#include "gcn/Machine/Forms.h"
#include "gcn/Machine/Instructions.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace gcn;
using namespace gcn::alloc;
using namespace mlir;

namespace {
class Emitter {
public:
  Emitter(const Program &program, FuncOp func)
      : program(program), chip(*program.chip), func(func), liveness(program),
        builder(func.getContext()), loc(func.getLoc()),
        dialect(*func.getContext()->getLoadedDialect<GCNDialect>()),
        held(program.numUnits), merged(program.variables.size()) {}

  void run();

private:
  const Variable &variableOf(Access access) const {
    return program.variables[access.variable];
  }
  unsigned getHalvesPerUnit(Access access) const {
    return 2 / program.getUnitsPerWord(variableOf(access).getFile());
  }
  /// Within its file, in halves.
  unsigned getStart(Access access) const {
    return (variableOf(access).place + access.offset) *
           getHalvesPerUnit(access);
  }
  PhysReg getRegister(Access access) const;
  Type getType(Access access);
  /// Calls `visit` on the widest registers that make up the access.
  void forEachRegister(Access access, function_ref<void(Access)> visit) const;
  void forEachRegister(unsigned variable, UnitMask units,
                       function_ref<void(Access)> visit) const {
    forEachRun(units, [&](unsigned at, unsigned size) {
      forEachRegister(Access::read(variable, at, size), visit);
    });
  }

  Value read(Access access);
  void write(Access access, Value value);
  void emitInst(const Node &node);
  void emitConstant(Access to, int64_t constant);
  void emitSpill(Access value, Access slot, bool isStore);
  void emitCopy(Access to, Access from);
  PhysReg getPair(Access low, Access high) const;
  bool emitPair(const Node &first, const Node &second);
  void emitBlock(unsigned index);

  const Program &program;
  const Chip &chip;
  FuncOp func;
  Liveness liveness;
  OpBuilder builder;
  Location loc;
  GCNDialect &dialect;
  /// The value in each unit; null if it holds nothing.
  std::vector<Value> held;
  /// Units whose value may depend on the path, and so are block arguments.
  std::vector<UnitMask> merged;
  std::vector<Block *> blocks;
  std::vector<SmallVector<Access, 0>> arguments;
  DenseMap<unsigned, Type> types;
  RefAttr spillArea;
  Value stackPointer;
};
} // namespace

PhysReg Emitter::getRegister(Access access) const {
  auto bank = Bank(variableOf(access).getFile());
  return PhysReg::get({Span::ofWords(bank, 0, 0).begin + getStart(access),
                       access.size * getHalvesPerUnit(access)});
}

Type Emitter::getType(Access access) {
  PhysReg reg = getRegister(access);
  Type &type = types[reg.getId()];
  if (!type)
    type = RegType::get(func.getContext(), reg);
  return type;
}

void Emitter::forEachRegister(Access access,
                              function_ref<void(Access)> visit) const {
  for (unsigned at = 0, size; at < access.size; at += size) {
    for (size = access.size - at; !getRegister(access.slice(at, size));)
      --size;
    visit(access.slice(at, size));
  }
}

Value Emitter::read(Access access) {
  const Value *values = &held[program.getFirstUnit(access)];
  auto valueAt = [&](unsigned at) {
    return access.undefined >> (access.offset + at) & 1 ? Value() : values[at];
  };
  SmallVector<Value> parts;
  for (unsigned at = 0, next; at < access.size; at = next) {
    Value source = valueAt(at);
    for (next = at + 1; next < access.size && valueAt(next) == source;)
      ++next;
    forEachRegister(access.slice(at, next - at), [&](Access part) {
      Type type = getType(part);
      if (!source)
        parts.push_back(UndefOp::create(builder, loc, type));
      else if (source.getType() == type)
        parts.push_back(source);
      else
        parts.push_back(SubOp::create(builder, loc, type, source));
    });
  }
  if (parts.size() == 1)
    return parts.front();
  return TupleOp::create(builder, loc, getType(access), parts);
}

void Emitter::write(Access access, Value value) {
  std::fill_n(&held[program.getFirstUnit(access)], access.size, value);
}

void Emitter::emitInst(const Node &node) {
  InstDraft draft(node.opcode);
  draft.properties = *node.form;
  const Access *access = node.accesses.begin();
  for (Operand &operand : draft.properties.operands)
    if (operand.getKind() == Operand::Result) {
      operand.setIndex(draft.resultTypes.size());
      draft.resultTypes.push_back(getType(*access++));
    } else if (operand.getKind() == Operand::Use) {
      operand.setIndex(draft.uses.size());
      draft.uses.push_back(read(*access++));
    }
  Operation *inst = builder.insert(draft.create(dialect, loc));
  // Another form of the instruction has its inputs in other places.
  if (InstOp source = node.id ? dyn_cast<InstOp>(node.origin) : nullptr)
    for (ValueMark mark : getMarks(source))
      if (source.getOpcode() == node.opcode ||
          (!mark.position && getUntiedForm(source.getOpcode()) == node.opcode))
        addMark(inst, mark);
  unsigned result = 0;
  for (const Access &written : ArrayRef(node.accesses.begin(), access))
    if (written.isWrite)
      write(written, inst->getResult(result++));
}

void Emitter::emitConstant(Access to, int64_t constant) {
  File file = variableOf(to).getFile();
  unsigned step = program.getUnitsPerWord(file);
  PhysReg reg = getRegister(to);
  bool isPair = to.size > step;
  if (isPair && (!reg || !chip.isAligned(reg) || file == AGPR)) {
    emitConstant(to.slice(0, step), int32_t(constant));
    return emitConstant(to.slice(step, step), constant >> 32);
  }
  unsigned move = isPair ? opcode::V_MOV_B64_PSEUDO : opcode::V_MOV_B32_e32;
  if (file == AGPR)
    move = opcode::V_ACCVGPR_WRITE_B32_e64;
  else if (file == SGPR && isPair)
    move = isInlineInteger(constant) ? opcode::S_MOV_B64
                                     : opcode::S_MOV_B64_IMM_PSEUDO;
  else if (file == SGPR)
    move = opcode::S_MOV_B32;
  write(to,
        buildInst(builder, loc, move, getType(to), {constant})->getResult(0));
}

void Emitter::emitSpill(Access value, Access slot, bool isStore) {
  unsigned halves = value.size * getHalvesPerUnit(value);
  MemoryAccess access;
  access.flags = isStore ? MemoryAccess::Store : MemoryAccess::Load;
  access.shape = Shape::scalar(16 * halves);
  access.addressSpace = llvm::AMDGPUAS::PRIVATE_ADDRESS;
  access.alignment = 4;
  access.base = spillArea;
  access.offset = 2 * getStart(slot);

  InstDraft draft(
      getSpillOpcode(Bank(variableOf(value).getFile()), halves, isStore));
  isStore ? draft.addUse(read(value)) : draft.addResult(getType(value));
  draft.add(Operand::attribute(spillArea));
  draft.addUse(stackPointer);
  draft.add(Operand::immediate(access.offset));
  draft.properties.memory.push_back(MemoryAttr::get(func.getContext(), access));
  Operation *inst = builder.insert(draft.create(dialect, loc));
  if (!isStore)
    write(value, inst->getResult(0));
}

void Emitter::emitCopy(Access to, Access from) {
  File toFile = variableOf(to).getFile(), fromFile = variableOf(from).getFile();
  if (toFile == fromFile && getStart(to) == getStart(from)) {
    std::copy_n(&held[program.getFirstUnit(from)], to.size,
                &held[program.getFirstUnit(to)]);
    return;
  }

  // A piece is what one instruction moves.
  bool spills = toFile == Scratch || fromFile == Scratch;
  auto slice = [&](Access access, unsigned at, unsigned halves) {
    unsigned scale = getHalvesPerUnit(access);
    return access.slice(at / scale, llvm::divideCeil(halves, scale));
  };
  auto isOnePiece = [&](Access target, Access source) {
    for (Access side : {target, source})
      if (variableOf(side).getFile() == Scratch
              ? getStart(side) % 2
              : !getRegister(side) || !chip.isAligned(getRegister(side)))
        return false;
    return spills || !chip.splitsCopy(getRegister(target), getRegister(source));
  };
  SmallVector<std::pair<Access, Access>> pieces;
  for (unsigned at = 0, total = to.size * getHalvesPerUnit(to); at < total;) {
    unsigned halves = std::min((total - at) & ~1u, spills ? 8u : 4u);
    while (halves &&
           !isOnePiece(slice(to, at, halves), slice(from, at, halves)))
      halves -= 2;
    halves = std::max(halves, 1u);
    pieces.emplace_back(slice(to, at, halves), slice(from, at, halves));
    at += halves;
  }
  // A copy upwards within a file must not overwrite what it has yet to read.
  if (toFile == fromFile && getStart(to) > getStart(from))
    std::reverse(pieces.begin(), pieces.end());
  for (auto [target, source] : pieces)
    if (spills)
      toFile == Scratch ? emitSpill(source, target, /*isStore=*/true)
                        : emitSpill(target, source, /*isStore=*/false);
    else
      write(target, buildCopy(builder, loc, getType(target), read(source)));
}

/// The aligned register of two SGPRs or VGPRs, if they form one.
PhysReg Emitter::getPair(Access low, Access high) const {
  File file = variableOf(low).getFile();
  unsigned step = program.getUnitsPerWord(file);
  if (file > VGPR || variableOf(high).getFile() != file || low.size != step ||
      high.size != step || getStart(low) % 4 ||
      getStart(high) != getStart(low) + 2 ||
      (file == SGPR && getStart(low) >= 2 * vccNumber))
    return {};
  return PhysReg::get({getRegister(low).getSpan().begin, 4});
}

/// v_mov_b32 v2, v6; v_mov_b32 v3, v7  =>  v_mov_b64 v[2:3], v[6:7]
bool Emitter::emitPair(const Node &first, const Node &second) {
  if (first.kind != second.kind ||
      (first.kind != Node::Copy && first.kind != Node::Constant))
    return false;
  bool isRising = getStart(first.accesses[0]) < getStart(second.accesses[0]);
  const Node &low = isRising ? first : second,
             &high = isRising ? second : first;
  PhysReg to = getPair(low.accesses[0], high.accesses[0]);
  if (!to)
    return false;
  auto getPairType = [&](PhysReg reg) {
    return RegType::get(func.getContext(), reg);
  };
  Value result;
  if (first.kind == Node::Copy) {
    PhysReg from = getPair(low.accesses[1], high.accesses[1]);
    if (!from || from == to || chip.splitsCopy(to, from))
      return false;
    Value halves[] = {read(low.accesses[1]), read(high.accesses[1])};
    result = buildCopy(
        builder, loc, getPairType(to),
        TupleOp::create(builder, loc, getPairType(from), halves).getResult());
  } else {
    int64_t constant = llvm::Make_64(high.constant, low.constant);
    if (!isInlineInteger(constant) || chip.splitsCopy(to, to))
      return false;
    unsigned move =
        to.isVector() ? opcode::V_MOV_B64_PSEUDO : opcode::S_MOV_B64;
    result = buildInst(builder, loc, move, getPairType(to), {constant})
                 ->getResult(0);
  }
  write(low.accesses[0], result);
  write(high.accesses[0], result);
  return true;
}

void Emitter::emitBlock(unsigned index) {
  const BasicBlock &block = program.blocks[index];
  builder.setInsertionPointToEnd(blocks[index]);
  if (auto label = dyn_cast<LabelOp>(block.source->front()))
    builder.clone(*label);
  for (auto [access, value] :
       llvm::zip(arguments[index], blocks[index]->getArguments()))
    write(access, value);

  for (ArrayRef<Node> rest = block.nodes; !rest.empty();) {
    const Node &node = rest.consume_front();
    loc = node.origin->getLoc();
    if (!rest.empty() && emitPair(node, rest.front())) {
      rest.consume_front();
      continue;
    }
    switch (node.kind) {
    case Node::Inst:
      emitInst(node);
      break;
    case Node::Copy:
      emitCopy(node.accesses[0], node.accesses[1]);
      break;
    case Node::Constant:
      emitConstant(node.accesses[0], node.constant);
      break;
    case Node::Undefine:
      forEachRegister(node.accesses[0].variable, node.accesses[0].getMask(),
                      [&](Access part) {
                        write(part,
                              buildInst(builder, loc, opcode::IMPLICIT_DEF,
                                        getType(part), {})
                                  ->getResult(0));
                      });
      break;
    case Node::Argument:
    case Node::Edge:
    case Node::Keep:
      break;
    }
  }

  auto edges = dyn_cast<GotoOp>(block.source->back());
  if (!edges)
    return;
  loc = edges.getLoc();
  SmallVector<Block *> targets;
  SmallVector<SmallVector<Value>> passed;
  for (unsigned successor : block.successors) {
    targets.push_back(blocks[successor]);
    passed.push_back(llvm::map_to_vector(
        arguments[successor], [&](Access access) { return read(access); }));
  }
  GotoOp::create(builder, loc, llvm::to_vector_of<ValueRange>(passed),
                 edges.getWeightsAttr(), targets);
}

void Emitter::run() {
  std::vector<UnitMask> written(program.variables.size());
  for (Live live : liveness.getLiveIn(0))
    merged[live.variable] = live.units;
  for (const BasicBlock &block : program.blocks)
    for (const Node &node : block.nodes)
      for (const Access &access : node.accesses)
        if (access.isWrite) {
          merged[access.variable] |=
              written[access.variable] & access.getMask();
          written[access.variable] |= access.getMask();
        }

  DenseMap<Block *, Block *> replacements;
  for (auto [index, block] : llvm::enumerate(program.blocks)) {
    replacements[block.source] = blocks.emplace_back(new Block);
    SmallVector<Access, 0> &own = arguments.emplace_back();
    if (index == 0)
      own.assign(block.nodes.front().accesses);
    for (Live live : liveness.getLiveIn(index))
      if (index && program.variables[live.variable].getFile() <= AGPR)
        forEachRegister(live.variable, live.units & merged[live.variable],
                        [&](Access part) { own.push_back(part); });
    for (Access access : own)
      blocks.back()->addArgument(getType(access), func.getLoc());
  }

  if (unsigned scratchUnits = program.getUnitsInUse(Scratch)) {
    spillArea = RefAttr::get(
        func.getContext(), RefKind::Frame,
        addSpillArea(func, 4 * scratchUnits / program.vectorUnitsPerWord));
    // Frame lowering replaces it, and a kernel's frame needs no register.
    builder.setInsertionPointToEnd(blocks.front());
    stackPointer = UndefOp::create(
        builder, loc, RegType::get(func.getContext(), getStackPointer()));
  }
  for (unsigned index = 0; index < blocks.size(); ++index) {
    emitBlock(index);
    setAssignments(*blocks[index],
                   getAssignments(*program.blocks[index].source));
  }
  if (stackPointer && isa<LabelOp>(stackPointer.getDefiningOp()->getNextNode()))
    stackPointer.getDefiningOp()->moveAfter(
        stackPointer.getDefiningOp()->getNextNode());

  Region body;
  for (Block &old : func.getBody())
    if (Block *replacement = replacements.lookup(&old))
      body.push_back(replacement);
  func.getBody().takeBody(body);
  func.setStage(Stage::AllocatedEarly);
}

void alloc::emit(const Program &program, FuncOp func) {
  Emitter(program, func).run();
}
