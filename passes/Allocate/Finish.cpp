//===- Finish.cpp - Code that depends on the chosen registers -------------===//

#include "Steps.h"

#include "gcn/Machine/Forms.h"

using namespace gcn;
using namespace gcn::alloc;

void alloc::lowerLaneSpills(Program &program) {
  unsigned numLanes = program.getUnitsInUse(Lanes);
  unsigned waveSize = program.chip->getLanes();
  unsigned firstHolder = program.variables.size();
  std::vector<Node> &entry = program.blocks.front().nodes;
  for (unsigned lane = 0; lane < numLanes; lane += waveSize) {
    Variable holder{{1 << VGPR}, uint8_t(program.vectorUnitsPerWord)};
    holder.ownsAllLanes = true;
    holder.location = entry.front().origin->getLoc();
    Node start{Node::Undefine, Node::Head, entry.front().origin};
    start.accesses.push_back(
        program.whole(program.addVariable(holder)).asWrite());
    entry.insert(entry.begin() + 1, start);
  }

  std::vector<Node> out;
  for (BasicBlock &block : program.blocks) {
    for (Node &node : block.nodes) {
      auto isInLanes = [&](unsigned side) {
        return node.kind == Node::Copy &&
               program.variables[node.accesses[side].variable].getFile() ==
                   Lanes;
      };
      bool isStore = isInLanes(0);
      if (!isStore && !isInLanes(1)) {
        out.push_back(std::move(node));
        continue;
      }
      Access slot = node.accesses[!isStore], value = node.accesses[isStore];
      for (unsigned at = 0; at < value.size; ++at) {
        unsigned lane =
            program.variables[slot.variable].place + slot.offset + at;
        Access holder = program.whole(firstHolder + lane / waveSize);
        llvm::SmallVector<Operand, 4> operands = {
            Operand::result(0), Operand::use(0),
            Operand::immediate(lane % waveSize), Operand::use(1)};
        Access kept = holder;
        kept.tiedTo = 0;
        out.push_back(
            isStore
                ? program.makeInst(opcode::V_WRITELANE_B32, operands,
                                   {holder.asWrite(), value.slice(at, 1), kept},
                                   node.origin, node.part)
                : program.makeInst(opcode::V_READLANE_B32,
                                   llvm::ArrayRef(operands).drop_back(),
                                   {value.slice(at, 1), holder}, node.origin,
                                   node.part));
      }
    }
    block.nodes = std::exchange(out, {});
  }
}

/// v_set_inactive active, inactive  =>  v_cndmask inactive, active, saved EXEC
static void lowerSetInactive(Program &program, Node &node, Access saved) {
  llvm::SmallVector<Operand, 8> operands = node.form->operands;
  llvm::SmallVector<Access, 4> accesses = {node.accesses[0]};
  bool hasActive = operands[2].getKind() == Operand::Use;
  if (operands[4].getKind() == Operand::Use)
    accesses.push_back(node.accesses[1 + hasActive]);
  if (hasActive)
    accesses.push_back(node.accesses[1]);
  accesses.push_back(saved);
  node = program.makeInst(opcode::V_CNDMASK_B32_e64,
                          {operands[0], operands[3], operands[4], operands[1],
                           operands[2], Operand::use(0)},
                          accesses, node.origin, node.part);
}

void alloc::bracketWholeWaveCode(Program &program, unsigned place) {
  const Chip &chip = *program.chip;
  Variable variable{{1 << SGPR}, uint8_t(chip.getLanes() / 32)};
  variable.place = place;
  Access saved = program.whole(program.addVariable(variable));
  PhysReg exec = PhysReg::exec(chip.getLanes());

  std::vector<Node> out;
  for (BasicBlock &block : program.blocks) {
    bool isOpen = false;
    // Unlike s_or_saveexec, plain moves leave SCC alone.
    auto move = [&](Operand to, Operand from, llvm::ArrayRef<Access> accesses) {
      out.push_back(program.makeInst(MaskOpcodes::get(chip).move, {to, from},
                                     accesses, &block.source->back(),
                                     Node::Body));
    };
    auto setOpen = [&](bool open) {
      if (std::exchange(isOpen, open) == open)
        return;
      if (!open)
        return move(Operand::fixedResult(exec), Operand::use(0), saved);
      move(Operand::result(0), Operand::fixedUse(exec), saved.asWrite());
      move(Operand::fixedResult(exec), Operand::immediate(-1), {});
    };
    for (Node &node : block.nodes) {
      if (node.kind == Node::Inst ||
          ((node.kind == Node::Copy || node.kind == Node::Constant) &&
           !program.variables[node.accesses[0].variable].isScalar()))
        setOpen(node.isWholeWave);
      if (node.kind == Node::Inst && node.opcode == opcode::V_SET_INACTIVE_B32)
        lowerSetInactive(program, node, saved);
      out.push_back(std::move(node));
    }
    setOpen(false);
    block.nodes = std::exchange(out, {});
  }
}

static bool emitsCode(const Program &program, const Node &node) {
  if (node.kind != Node::Copy)
    return node.kind == Node::Inst || node.kind == Node::Constant;
  auto locate = [&](Access access) {
    const Variable &variable = program.variables[access.variable];
    return std::pair(variable.getFile(), variable.place + access.offset);
  };
  return locate(node.accesses[0]) != locate(node.accesses[1]);
}

void alloc::dropRedundantRestores(Program &program) {
  auto getCode = [&](const BasicBlock &block) {
    return llvm::make_filter_range(block.nodes, [&](const Node &node) {
      return emitsCode(program, node) &&
             !(node.kind == Node::Inst && node.opcode == opcode::S_BRANCH);
    });
  };
  for (BasicBlock &block : program.blocks) {
    auto code = getCode(block);
    if (block.successors.size() != 1 || !llvm::hasSingleElement(code) ||
        !InstOp::match(code.begin()->origin, opcode::SI_END_CF) ||
        code.begin()->part != Node::Head ||
        !writesSpecialRegister(*code.begin()))
      continue;
    const BasicBlock *next = &program.blocks[block.successors.front()];
    if (next != &block && !getCode(*next).empty() &&
        getCode(*next).begin()->restoresAll)
      block.nodes.erase(block.nodes.begin() +
                        (&*code.begin() - block.nodes.data()));
  }
}

//===----------------------------------------------------------------------===//
// The frame
//===----------------------------------------------------------------------===//

unsigned alloc::addSpillArea(FuncOp func, unsigned bytes) {
  mlir::Builder builder(func);
  mlir::NamedAttrList frame(func.getFrameAttr()), area;
  llvm::SmallVector<mlir::Attribute> objects;
  if (auto old =
          llvm::dyn_cast_if_present<mlir::ArrayAttr>(frame.get("objects")))
    objects.assign(old.begin(), old.end());
  area.set("size", builder.getI64IntegerAttr(llvm::alignTo(bytes, 4)));
  area.set("align", builder.getI64IntegerAttr(4));
  area.set("spill", builder.getBoolAttr(true));
  objects.push_back(area.getDictionary(func.getContext()));
  frame.set("objects", builder.getArrayAttr(objects));
  func.setFrameAttr(frame.getDictionary(func.getContext()));
  return objects.size() - 1;
}

void alloc::recordScalarSpills(FuncOp func, unsigned count) {
  if (!func.getAbi())
    return;
  mlir::NamedAttrList abi(func.getAbiAttr());
  mlir::NamedAttrList hidden(
      llvm::dyn_cast_if_present<mlir::DictionaryAttr>(abi.get("hidden")));
  hidden.set("spilled_sgprs", mlir::Builder(func).getI64IntegerAttr(count));
  abi.set("hidden", hidden.getDictionary(func.getContext()));
  func.setAbiAttr(abi.getDictionary(func.getContext()));
}

void alloc::recordWholeWaveRegisters(const Program &program, FuncOp func) {
  llvm::SmallVector<std::pair<unsigned, unsigned>> ranges;
  unsigned step = program.vectorUnitsPerWord;
  for (const Variable &variable : program.variables)
    if (variable.ownsAllLanes && variable.getFile() == VGPR &&
        variable.place != Constraint::anywhere)
      ranges.emplace_back(
          variable.place / step,
          llvm::divideCeil(variable.place + variable.size, step));
  if (ranges.empty())
    return;
  // LLVM may renumber a register that is listed alone, so tuples stay whole.
  llvm::sort(ranges);
  llvm::SmallVector<mlir::Attribute> names;
  for (auto *next = ranges.begin(); next != ranges.end();) {
    auto [first, end] = *next;
    for (; next != ranges.end() && next->first < end; ++next)
      end = std::max(end, next->second);
    std::string name;
    for (unsigned word : llvm::seq(first, end))
      name += (name.empty() ? "$vgpr" : "_vgpr") + std::to_string(word);
    names.push_back(mlir::StringAttr::get(func.getContext(), name));
  }
  mlir::NamedAttrList abi(func.getAbiAttr());
  abi.set("wwmReservedRegs", mlir::ArrayAttr::get(func.getContext(), names));
  func.setAbiAttr(abi.getDictionary(func.getContext()));
}
