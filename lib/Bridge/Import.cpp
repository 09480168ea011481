//===- Import.cpp - From Machine IR to the dialect ------------------------===//
//
// Virtual registers are in SSA form already. Physical registers are put into it
// here, half by half: block arguments go on the dominance frontiers of their
// writes, and a walk down the dominator tree tracks what each half holds.
//
//===----------------------------------------------------------------------===//

#include "MachineLiveness.h"
#include "gcn/Bridge/Operands.h"
#include "gcn/Bridge/Translate.h"
#include "gcn/Dialect/InstBuilder.h"
#include "gcn/Machine/Chip.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/RegisterBank.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/MemoryModelRelaxationAnnotations.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gcn;
using mlir::Block;
using mlir::Location;

namespace {
class Importer {
public:
  Importer(MachineFunction &function, FuncOp func, IRLinks &links,
           InstrLocator locate)
      : function(function), registers(function.getRegInfo()), func(func),
        chip(func.getTarget()), links(links), locate(locate),
        context(func.getContext()), builder(context), loc(func.getLoc()),
        dialect(*context->getLoadedDialect<GCNDialect>()),
        translator(function, links, context), dominators(function),
        blocks(function.getNumBlockIDs()),
        virtuals(registers.getNumVirtRegs()) {}

  LogicalResult run();

private:
  void importRegisterSets();
  std::vector<HalfSet> findMerges(const MachineLiveness &liveness);
  LogicalResult createBlocks();
  LogicalResult importBlock(MachineBasicBlock &source);
  LogicalResult importInstruction(const MachineInstr &instr);
  LogicalResult importOperand(const MachineInstr &instr, unsigned position,
                              InstDraft &draft);
  LogicalResult importEdges(MachineBasicBlock &source);

  mlir::Type getType(Register reg);
  mlir::Type getType(PhysReg reg);
  mlir::Value read(const MachineOperand &operand);
  mlir::Value read(PhysReg reg);
  void readParts(Span span, mlir::Value from,
                 SmallVectorImpl<mlir::Value> &out);
  mlir::Value getView(mlir::Value whole, mlir::Type type);
  LogicalResult define(Register reg, mlir::Value value);
  void write(Span span, mlir::Value value);
  Location getLocation(const MachineInstr &instr);

  MachineFunction &function;
  MachineRegisterInfo &registers;
  FuncOp func;
  const Chip &chip;
  IRLinks &links;
  InstrLocator locate;
  mlir::MLIRContext *context;
  mlir::OpBuilder builder;
  /// Of the instruction being imported.
  Location loc;
  bool isReachable = true;
  GCNDialect &dialect;
  OperandTranslator translator;
  MachineDominatorTree dominators;
  HalfSet reserved;

  std::vector<Block *> blocks;
  std::vector<mlir::Value> virtuals;
  /// What each half holds here, and a log to take writes back.
  std::array<mlir::Value, Span::spaceSize> halves;
  std::vector<std::pair<unsigned, mlir::Value>> overwritten;
  DenseMap<std::pair<mlir::Value, mlir::Type>, mlir::Value> viewsInBlock;
  DenseMap<unsigned, mlir::Type> physicalTypes, classTypes;
};
} // namespace

//===----------------------------------------------------------------------===//
// Types and values
//===----------------------------------------------------------------------===//

mlir::Type Importer::getType(PhysReg reg) {
  mlir::Type &type = physicalTypes[reg.getId()];
  if (!type)
    type = RegType::get(context, reg);
  return type;
}

mlir::Type Importer::getType(Register reg) {
  if (reg.isPhysical())
    return getType(PhysReg(reg));
  Shape shape = func.getStage() == Stage::Banked
                    ? importShape(registers.getType(reg))
                    : Shape();
  if (const TargetRegisterClass *members = registers.getRegClassOrNull(reg)) {
    RegClass regClass(members->getID());
    if (shape.isKnown())
      return ValType::get(context, regClass, shape);
    mlir::Type &type = classTypes[regClass.getId()];
    if (!type)
      type = RegType::get(context, regClass);
    return type;
  }
  const RegisterBank *bank = registers.getRegBankOrNull(reg);
  if (!bank || !shape.isKnown()) {
    emitError(loc) << "register %" << reg.virtRegIndex() << " has no "
                   << (func.getStage() == Stage::Banked ? "bank" : "class")
                   << ", so this code is not at stage "
                   << stringifyStage(func.getStage());
    return nullptr;
  }
  return ValType::get(context,
                      StringSwitch<Bank>(bank->getName())
                          .Case("SGPR", Bank::SGPR)
                          .Case("VGPR", Bank::VGPR)
                          .Case("AGPR", Bank::AGPR)
                          .Default(Bank::LaneMask),
                      shape);
}

mlir::Value Importer::getView(mlir::Value whole, mlir::Type type) {
  if (whole.getType() == type)
    return whole;
  mlir::Value &view = viewsInBlock[{whole, type}];
  if (!view)
    view = SubOp::create(builder, loc, type, whole);
  return view;
}

/// Appends the widest registers that make up `span`, all held by `from`.
void Importer::readParts(Span span, mlir::Value from,
                         SmallVectorImpl<mlir::Value> &out) {
  while (span.size) {
    Span part = span;
    while (!PhysReg::get(part))
      --part.size;
    mlir::Type type = getType(PhysReg::get(part));
    out.push_back(from ? getView(from, type)
                       : UndefOp::create(builder, loc, type));
    span = {part.end(), span.size - part.size};
  }
}

mlir::Value Importer::read(PhysReg reg) {
  Span span = reg.getSpan();
  SmallVector<mlir::Value> parts;
  for (unsigned begin = span.begin, end; begin < span.end(); begin = end) {
    mlir::Value from = halves[begin];
    for (end = begin + 1; end < span.end() && halves[end] == from;)
      ++end;
    if (end - begin == span.size)
      return from ? getView(from, getType(reg))
                  : UndefOp::create(builder, loc, getType(reg));
    readParts({begin, end - begin}, from, parts);
  }
  return TupleOp::create(builder, loc, getType(reg), parts);
}

mlir::Value Importer::read(const MachineOperand &operand) {
  Register reg = operand.getReg();
  mlir::Value value;
  if (!operand.isUndef())
    value =
        reg.isPhysical() ? read(PhysReg(reg)) : virtuals[reg.virtRegIndex()];
  if (!value) {
    mlir::Type type = getType(reg);
    if (!type)
      return nullptr;
    if (!operand.isUndef() && !registers.def_empty(reg) && isReachable) {
      emitError(loc) << "register %" << reg.virtRegIndex()
                     << " is read where its definition does not reach";
      return nullptr;
    }
    value = UndefOp::create(builder, loc, type);
  }
  if (!operand.getSubReg())
    return value;
  RegClass regClass = getRegClass(value.getType());
  SubReg part(operand.getSubReg());
  if (!regClass || reg.isPhysical() || !part.getSize()) {
    emitError(loc, "this subregister does not exist");
    return nullptr;
  }
  return getView(value, SubType::get(context, regClass, part));
}

void Importer::write(Span span, mlir::Value value) {
  for (unsigned half = span.begin; half < span.end(); ++half)
    overwritten.emplace_back(half, std::exchange(halves[half], value));
}

LogicalResult Importer::define(Register reg, mlir::Value value) {
  if (reg.isPhysical()) {
    write(PhysReg(reg).getSpan(), value);
    return success();
  }
  if (std::exchange(virtuals[reg.virtRegIndex()], value))
    return emitError(loc) << "register %" << reg.virtRegIndex()
                          << " is defined twice; before allocation the code "
                             "must be in SSA form";
  return success();
}

Location Importer::getLocation(const MachineInstr &instr) {
  mlir::LocationAttr place = locate ? locate(instr) : nullptr;
  if (const DILocation *line = instr.getDebugLoc().get())
    return translator.importLine(line, place);
  return place ? Location(place) : func.getLoc();
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

/// Whether the dialect leaves the operand out: see InstProperties::operands.
static bool isImplied(const MachineOperand &operand, const Chip &chip) {
  if (!operand.isReg() || !operand.isImplicit() || operand.isTied() ||
      !operand.getReg().isPhysical())
    return false;
  PhysReg reg(operand.getReg());
  if (!reg.isSpecial() &&
      !(operand.isDef() && operand.isDead() && reg.isCondition()))
    return false;
  const MCInstrDesc &desc = operand.getParent()->getDesc();
  return any_of(
      operand.isDef() ? desc.implicit_defs() : desc.implicit_uses(),
      [&](unsigned entry) { return chip.getImplicitRegister(entry) == reg; });
}

LogicalResult Importer::importOperand(const MachineInstr &instr,
                                      unsigned position, InstDraft &draft) {
  const MachineOperand &operand = instr.getOperand(position);
  // A scope's number depends on the order in which the context met the names.
  if (instr.getOpcode() == opcode::ATOMIC_FENCE && position == 1 &&
      operand.isImm())
    if (std::optional<StringRef> name =
            instr.getMF()->getFunction().getContext().getSyncScopeName(
                operand.getImm())) {
      draft.add(Operand::attribute(
          RefAttr::get(loc.getContext(), RefKind::Scope, *name)));
      return success();
    }
  if (operand.isImm()) {
    draft.add(instr.isOperandSubregIdx(position)
                  ? Operand::part(SubReg(operand.getImm()))
                  : Operand::immediate(operand.getImm()));
    return success();
  }
  if (operand.isMBB()) {
    auto successors = instr.getParent()->successors();
    auto found = find(successors, operand.getMBB());
    if (found == successors.end())
      return emitError(loc, "this branch goes to a block that is no successor");
    draft.add(Operand::successor(found - successors.begin()));
    return success();
  }
  if (!operand.isReg()) {
    mlir::Attribute constant = translator.importConstant(operand);
    if (!constant)
      return emitError(loc) << "operand " << position << " of "
                            << getOpcodeName(instr.getOpcode())
                            << " is of a kind that the gcn dialect lacks";
    draft.add(Operand::attribute(constant));
    return success();
  }

  Register reg = operand.getReg();
  if (instr.isDebugInstr() && reg.isVirtual()) {
    // A debug use must not be the only one that breaks dominance.
    const MachineInstr *definition = registers.getUniqueVRegDef(reg);
    if (!definition || !virtuals[reg.virtRegIndex()] ||
        !dominators.dominates(definition->getParent(), instr.getParent()))
      reg = Register();
  }
  if (!reg.isVirtual() && (PhysReg(reg).isSpecial() || instr.isDebugInstr())) {
    draft.add(operand.isDef() ? Operand::fixedResult(PhysReg(reg))
                              : Operand::fixedUse(PhysReg(reg)));
  } else if (operand.isDef()) {
    if (operand.getSubReg())
      return emitError(loc, "this writes part of a virtual register; before "
                            "allocation the code must be in SSA form");
    mlir::Type type = getType(reg);
    if (!type)
      return failure();
    draft.addResult(type);
  } else {
    mlir::Value value = read(operand);
    if (!value)
      return failure();
    draft.addUse(value);
  }
  Operand &added = draft.properties.operands.back();
  added.isImplicit = operand.isImplicit();
  added.isEarlyClobber = operand.isDef() && operand.isEarlyClobber() &&
                         !isEarlyClobber(instr.getOpcode(), position);
  return success();
}

LogicalResult Importer::importInstruction(const MachineInstr &instr) {
  loc = getLocation(instr);
  InstDraft draft(instr.getOpcode());
  SmallVector<int16_t, 16> newPositions;
  SmallVector<Register, 4> results;
  for (auto [position, operand] : enumerate(instr.operands())) {
    newPositions.push_back(draft.properties.operands.size());
    if (isImplied(operand, chip))
      continue;
    if (failed(importOperand(instr, position, draft)))
      return failure();
    Operand &added = draft.properties.operands.back();
    if (added.getKind() == Operand::Result)
      results.push_back(operand.getReg());
    if (added.isRead() && operand.isTied() &&
        !getTiedResult(instr.getOpcode(), position)) {
      unsigned tied = instr.findTiedOperandIdx(position);
      if (tied > position)
        return emitError(loc, "an operand is tied to a later one");
      added.tiedTo = newPositions[tied];
    }
  }
  for (const MachineMemOperand *access : instr.memoperands())
    draft.properties.memory.push_back(translator.importAccess(*access));
  draft.properties.flags = instr.getFlags() & ~(MachineInstr::BundledPred |
                                                MachineInstr::BundledSucc);
  if (instr.getMMRAMetadata()) {
    MMRAMetadata tags(instr.getMMRAMetadata());
    if (tags.hasTag("amdgpu-synchronize-as", "local"))
      draft.properties.flags |= InstProperties::syncsLocal;
    if (tags.hasTag("amdgpu-synchronize-as", "global"))
      draft.properties.flags |= InstProperties::syncsGlobal;
  }
  if (instr.isBundledWithPred() && !instr.getPrevNode()->isBundle())
    draft.properties.flags |= InstProperties::bundled;

  InstOp inst = draft.create(dialect, loc);
  builder.insert(inst);
  if (any_of(results, [&](Register reg) {
        return reg.isVirtual() && registers.getSimpleHint(reg) ==
                                      PhysReg::vcc(chip.getLanes()).getId();
      }))
    inst->setDiscardableAttr(vccHintName, builder.getUnitAttr());
  if (inst.getDesc().isCall() || !inst.getDesc().implicit_defs().empty())
    inst.forEachWrittenSpan(chip, [&](Span span) {
      if (!inst.getDesc().isCall() || !reserved.overlaps(span))
        write(span, nullptr);
    });
  // An explicit result wins over an implicit tuple that contains it.
  for (auto [reg, value] : reverse(zip_equal(results, inst->getResults())))
    if (failed(define(reg, value)))
      return failure();
  return success();
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

static const MachineOperand *findIncoming(const MachineInstr &phi,
                                          const MachineBasicBlock &from) {
  for (unsigned i = 1; i + 1 < phi.getNumOperands(); i += 2)
    if (phi.getOperand(i + 1).getMBB() == &from)
      return &phi.getOperand(i);
  return nullptr;
}

LogicalResult Importer::importEdges(MachineBasicBlock &source) {
  SmallVector<Block *> targets;
  SmallVector<SmallVector<mlir::Value>> passed;
  SmallVector<int64_t> weights;
  for (auto edge = source.succ_begin(); edge != source.succ_end(); ++edge) {
    Block *target = targets.emplace_back(blocks[(*edge)->getNumber()]);
    SmallVector<mlir::Value> &values = passed.emplace_back();
    for (const MachineInstr &phi : (*edge)->phis()) {
      const MachineOperand *incoming = findIncoming(phi, source);
      if (!incoming || !incoming->getReg().isVirtual())
        return emitError(
            getLocation(phi),
            "a PHI needs a virtual register from each predecessor");
      if (!values.emplace_back(read(*incoming)))
        return failure();
    }
    for (mlir::Value argument :
         target->getArguments().drop_front(values.size()))
      values.push_back(read(getPhysReg(argument)));
    if (source.hasSuccessorProbabilities() && source.succ_size() > 1)
      weights.push_back(source.getSuccProbability(edge).getNumerator());
  }
  GotoOp::create(builder, loc, to_vector_of<mlir::ValueRange>(passed),
                 weights.empty() ? nullptr
                                 : builder.getDenseI64ArrayAttr(weights),
                 targets);
  return success();
}

LogicalResult Importer::importBlock(MachineBasicBlock &source) {
  Block *block = blocks[source.getNumber()];
  builder.setInsertionPointToEnd(block);
  viewsInBlock.clear();
  isReachable = dominators.isReachableFromEntry(&source);
  loc = func.getLoc();
  if (source.isEHPad() || source.hasAddressTaken())
    return emitError(loc, "the gcn dialect has no landing pads and no blocks "
                          "whose address is taken");
  std::optional<unsigned> origin = links.findBlock(source.getBasicBlock());
  unsigned alignment = source.getAlignment().value();
  if (origin || alignment > 1)
    LabelOp::create(
        builder, loc, origin ? builder.getI32IntegerAttr(*origin) : nullptr,
        alignment > 1 ? builder.getI32IntegerAttr(alignment) : nullptr);
  for (mlir::Value argument : block->getArguments())
    write(getPhysReg(argument).getSpan(), argument);

  for (const MachineInstr &instr : source.instrs()) {
    if (instr.isPHI() || instr.isBundle())
      continue;
    if (failed(importInstruction(instr)))
      return failure();
    if (!instr.getDesc().isReturn())
      continue;
    if (!source.succ_empty() ||
        any_of(make_range(std::next(instr.getIterator()),
                          std::as_const(source).instr_end()),
               [](const MachineInstr &next) { return !next.isDebugInstr(); }))
      return emitError(loc, "a return must end a block that has no successors");
    return success();
  }
  return importEdges(source);
}

/// For each block, the halves that may hold different values on its edges.
std::vector<HalfSet> Importer::findMerges(const MachineLiveness &liveness) {
  std::vector<SmallVector<MachineBasicBlock *, 2>> frontiers(blocks.size());
  for (MachineBasicBlock &join : function) {
    MachineDomTreeNode *node = dominators.getNode(&join);
    if (!node || join.pred_size() < 2)
      continue;
    for (MachineBasicBlock *above : join.predecessors())
      for (MachineDomTreeNode *runner = dominators.getNode(above);
           runner && runner != node->getIDom(); runner = runner->getIDom()) {
        auto &frontier = frontiers[runner->getBlock()->getNumber()];
        if (!frontier.empty() && frontier.back() == &join)
          break;
        frontier.push_back(&join);
      }
  }

  std::vector<HalfSet> merges(blocks.size());
  SetVector<MachineBasicBlock *> worklist(
      from_range, make_pointer_range(reverse(function)));
  for (HalfSet changed; !worklist.empty();) {
    MachineBasicBlock *block = worklist.pop_back_val();
    changed = liveness.getWritten(*block);
    changed |= merges[block->getNumber()];
    for (MachineBasicBlock *join : frontiers[block->getNumber()])
      if (changed.test(merges[join->getNumber()])) {
        merges[join->getNumber()] |= changed;
        worklist.insert(join);
      }
  }
  return merges;
}

static SmallVector<PhysReg> getListedLiveIns(const MachineBasicBlock &block) {
  SmallVector<PhysReg> listed;
  for (const auto &liveIn : block.liveins_dbg())
    listed.emplace_back(liveIn.PhysReg.id());
  return listed;
}

LogicalResult Importer::createBlocks() {
  HalfSet declared, atEntry = reserved;
  for (PhysReg reg : getListedLiveIns(function.front()))
    declared.insert(reg.getSpan());
  atEntry |= declared;
  if (!registers.tracksLiveness())
    atEntry.set();
  MachineLiveness liveness(function, atEntry, HalfSet(), reserved);
  std::vector<HalfSet> arguments = findMerges(liveness);

  for (MachineBasicBlock &source : function) {
    Block *block = blocks[source.getNumber()] = &func.getBody().emplaceBlock();
    for (const MachineInstr &phi : source.phis()) {
      loc = getLocation(phi);
      Register reg = phi.getOperand(0).getReg();
      if (!reg.isVirtual())
        return emitError(loc, "a PHI must define a virtual register");
      mlir::Type type = getType(reg);
      if (!type || failed(define(reg, block->addArgument(type, loc))))
        return failure();
    }
    HalfSet &physical = arguments[source.getNumber()];
    if (source.isEntryBlock())
      (physical = declared) |= liveness.getLiveIn(source);
    else
      physical &= liveness.getLiveIn(source);
    if (physical.any())
      for (PhysReg reg : cover(physical, getListedLiveIns(source)))
        block->addArgument(getType(reg), func.getLoc());
  }
  return success();
}

void Importer::importRegisterSets() {
  BitVector computed;
  if (!registers.reservedRegsFrozen())
    computed = registers.getTargetRegisterInfo()->getReservedRegs(function);
  const BitVector &all =
      registers.reservedRegsFrozen() ? registers.getReservedRegs() : computed;
  SmallVector<PhysReg, 0> words;
  for (PhysReg word : getWordRegisters()) {
    Span span = word.getSpan();
    if (span.size && all[word.getId()] &&
        (!word.isGeneral() ||
         span.getFirstWord() < chip.getNumRegisters(span.getBank())))
      words.push_back(word);
  }
  func.setReservedAttr(RegisterSetAttr::get(context, words));
  reserved = func.getReservedAttr().getHalves();
  if (func.getKernel() || !func.isAllocated())
    return;
  func.setPreservedAttr(getPreservedRegisters(function, context));
}

RegisterSetAttr gcn::getPreservedRegisters(const MachineFunction &function,
                                           mlir::MLIRContext *context) {
  // LLVM's returns do not list the return address as an operand.
  HalfSet preserved;
  preserved.insert(getReturnAddress().getSpan());
  for (const MCPhysReg *reg = function.getRegInfo().getCalleeSavedRegs(); *reg;
       ++reg)
    preserved.insert(PhysReg(*reg).getSpan());
  return RegisterSetAttr::get(context, cover(preserved, {}));
}

LogicalResult Importer::run() {
  importRegisterSets();
  if (failed(createBlocks()))
    return failure();

  // The length of the log at the end of each block on the path from the root.
  SmallVector<size_t> marks;
  auto visit = [&](MachineBasicBlock &block, unsigned depth) {
    marks.truncate(depth);
    for (size_t keep = depth ? marks.back() : 0; overwritten.size() > keep;
         overwritten.pop_back())
      halves[overwritten.back().first] = overwritten.back().second;
    LogicalResult result = importBlock(block);
    marks.push_back(overwritten.size());
    return result;
  };
  for (MachineDomTreeNode *node : depth_first(dominators.getRootNode()))
    if (failed(visit(*node->getBlock(), node->getLevel())))
      return failure();
  for (MachineBasicBlock &block : function)
    if (!dominators.isReachableFromEntry(&block) && failed(visit(block, 0)))
      return failure();
  return success();
}

/// MLIR's entry block has no predecessors, and LLVM's may.
static void separateEntry(MachineFunction &function) {
  if (!function.empty() && function.front().pred_empty())
    return;
  MachineBasicBlock *entry = function.CreateMachineBasicBlock();
  if (!function.empty()) {
    for (const auto &liveIn : function.front().liveins_dbg())
      entry->addLiveIn(liveIn);
    entry->addSuccessor(&function.front());
  }
  function.push_front(entry);
}

FuncOp gcn::importFunction(MachineFunction &function, Stage stage,
                           ModuleOp module, IRLinks &links, Location loc,
                           InstrLocator locate) {
  auto builder = mlir::OpBuilder::atBlockEnd(module.getBody());
  auto func = FuncOp::create(builder, loc, function.getName(), stage);
  func.setKernel(function.getFunction().getCallingConv() ==
                 CallingConv::AMDGPU_KERNEL);
  const Function &ir = function.getFunction();
  auto setting = [&](StringRef name, StringRef byDefault) {
    Attribute attr = ir.getFnAttribute(name);
    return attr.isValid() ? attr.getValueAsString() : byDefault;
  };
  ChipAttr chip = ChipAttr::getChecked(
      [&] { return emitError(loc); }, module.getContext(),
      setting("target-cpu", module.getChip().getName()),
      setting("target-features", module.getChip().getFeatures()));
  if (!chip) {
    func.erase();
    return nullptr;
  }
  if (chip != module.getChip())
    func.setChipAttr(chip);

  separateEntry(function);
  if (succeeded(Importer(function, func, links, locate).run()))
    return func;
  func.erase();
  return nullptr;
}
