//===- Components.cpp - Renaming the unconnected parts of variables -------===//

#include "Steps.h"

#include "llvm/ADT/IntEqClasses.h"

using namespace gcn;
using namespace gcn::alloc;

namespace {
struct Component {
  unsigned variable = ~0u, begin = ~0u, end = 0;
};
} // namespace

static Variable narrow(const Program &program, Variable variable,
                       Component component) {
  Constraint &constraint = variable.constraint;
  unsigned size = component.end - component.begin;
  constraint.allowsVCC &= size == variable.size;
  if (constraint.last != INT_MAX)
    constraint.last += component.begin;
  // No operand of one word needs more alignment than that.
  if (size <= program.getUnitsPerWord(variable.getFile()))
    constraint.alignment = std::min<unsigned>(constraint.alignment, size);
  constraint.phase =
      (constraint.phase + component.begin) % constraint.alignment;
  variable.size = size;
  return variable;
}

void alloc::splitComponents(Program &program, unsigned files) {
  auto isSplit = [&](unsigned index) {
    const Variable &variable = program.variables[index];
    return files >> variable.getFile() & 1 && !variable.isFixed();
  };

  // Each live-in unit and each access gets a number, in a fixed order.
  Liveness liveness(program);
  llvm::IntEqClasses classes;
  unsigned count = 0;
  std::vector<unsigned> firstLiveIn, holders(program.numUnits);
  auto forEachLiveIn = [&](unsigned block, auto visit) {
    unsigned number = firstLiveIn[block];
    for (Live live : liveness.getLiveIn(block))
      if (isSplit(live.variable))
        forEachUnit(live.units, [&](unsigned at) {
          visit(program.variables[live.variable].firstUnit + at, number++);
        });
  };
  for (unsigned block = 0; block < program.blocks.size(); ++block) {
    firstLiveIn.push_back(count);
    forEachLiveIn(block, [&](unsigned, unsigned) { ++count; });
  }

  unsigned firstAccess = count;
  classes.grow(count);
  for (auto [index, block] : llvm::enumerate(program.blocks)) {
    forEachLiveIn(
        index, [&](unsigned unit, unsigned number) { holders[unit] = number; });
    for (const Node &node : block.nodes) {
      classes.grow(count + node.accesses.size());
      for (bool isWrite : {false, true})
        for (auto [at, access] : llvm::enumerate(node.accesses)) {
          if (access.isWrite != isWrite || !isSplit(access.variable))
            continue;
          unsigned number = count + at;
          unsigned *holder =
              &holders[program.variables[access.variable].firstUnit];
          forEachUnit(access.getMask(), [&](unsigned unit) {
            holder[unit] =
                isWrite ? number : classes.join(holder[unit], number);
          });
          if (access.tiedTo >= 0)
            classes.join(number, count + access.tiedTo);
        }
      count += node.accesses.size();
    }
    for (unsigned successor : block.successors)
      forEachLiveIn(successor, [&](unsigned unit, unsigned number) {
        classes.join(holders[unit], number);
      });
  }
  classes.compress();

  std::vector<Component> components(classes.getNumClasses());
  auto forEachAccess = [&](auto visit) {
    unsigned number = firstAccess;
    for (BasicBlock &block : program.blocks)
      for (Node &node : block.nodes)
        for (Access &access : node.accesses)
          if (unsigned own = number++; isSplit(access.variable))
            visit(access, components[classes[own]]);
  };
  forEachAccess([](Access &access, Component &component) {
    component.begin = std::min<unsigned>(component.begin, access.offset);
    component.end =
        std::max<unsigned>(component.end, access.offset + access.size);
  });
  forEachAccess([&](Access &access, Component &component) {
    if (component.variable == ~0u) {
      component.variable = program.addVariable(
          narrow(program, program.variables[access.variable], component));
      program.variables.back().whole = program.variables[access.variable].whole;
    }
    access.variable = component.variable;
    access.offset -= component.begin;
    access.undefined >>= component.begin;
  });
}
