//===- HoistReloads.cpp - Hiding the latency of reloads -------------------===//

#include "Steps.h"

using namespace gcn;
using namespace gcn::alloc;
using llvm::ArrayRef;

void alloc::hoistReloads(Program &program, File file, int limit) {
  constexpr unsigned furthest = 256;
  std::vector<std::vector<int>> pressures(program.blocks.size());
  Liveness(program).forEachPressure(
      [&](unsigned block, const Node &, UnitPressure pressure,
          ArrayRef<UnitMask>) { pressures[block].push_back(pressure[file]); });
  for (auto [block, pressure] : llvm::zip(program.blocks, pressures)) {
    std::reverse(pressure.begin(), pressure.end());
    std::vector<Node> &nodes = block.nodes;
    for (unsigned at = 0, top = 0; at < nodes.size(); ++at) {
      if (nodes[at].kind != Node::Copy || nodes[at].part > Node::Handover ||
          program.variables[nodes[at].accesses[0].variable].getFile() != file ||
          program.variables[nodes[at].accesses[1].variable].getFile() !=
              Scratch)
        continue;
      ArrayRef<Access> moved = nodes[at].accesses;
      auto blocks = [&](const Node &node) {
        return (isBoundary(node) && node.part != Node::Handover) ||
               llvm::any_of(node.accesses, [&](const Access &access) {
                 return llvm::any_of(moved, [&](const Access &own) {
                   return own.variable == access.variable &&
                          own.getMask() & access.getMask();
                 });
               });
      };
      unsigned to = at;
      for (;
           to > top && to + furthest > at &&
           pressure[to - 1] + moved[0].size <= limit && !blocks(nodes[to - 1]);
           --to)
        pressure[to] = pressure[to - 1] + moved[0].size;
      if (to != at) {
        pressure[to] += moved[0].size;
        nodes[at].part = nodes[to].part;
        std::rotate(&nodes[to], &nodes[at], &nodes[at] + 1);
      }
      top = to + 1;
    }
  }
}
