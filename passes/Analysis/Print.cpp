//===- Print.cpp - The working form as text -------------------------------===//

#include "gcn/Passes/Analysis/DependenceGraph.h"

using namespace gcn;
using namespace gcn::alloc;
using llvm::raw_ostream;

/// `%7[2:3]` is two units of variable 7, and `@v4` where they were put.
static void printAccess(raw_ostream &out, const Program &program,
                        Access access) {
  static constexpr llvm::StringLiteral prefixes[] = {"s", "v", "a", "lane",
                                                     "scratch"};
  const Variable &variable = program.variables[access.variable];
  out << '%' << access.variable;
  if (access.size != variable.size)
    out << '[' << unsigned(access.offset) << ':'
        << access.offset + access.size - 1 << ']';
  if (variable.place != Constraint::anywhere)
    out << '@' << prefixes[variable.getFile()]
        << variable.place + access.offset;
}

void Program::print(raw_ostream &out, const Node &node) const {
  static constexpr llvm::StringLiteral kinds[] = {
      "", "copy", "constant", "undefine", "argument", "edge", "keep"};
  auto printAccesses = [&](bool isWrite, llvm::StringRef first) {
    llvm::StringRef separator = first;
    for (Access access : node.accesses)
      if (access.isWrite == isWrite)
        printAccess(out << std::exchange(separator, ", "), *this, access);
    return separator != first;
  };
  if (printAccesses(/*isWrite=*/true, ""))
    out << " = ";
  out << (node.kind == Node::Inst ? getOpcodeName(node.opcode).lower()
                                  : kinds[node.kind].str());
  if (node.kind == Node::Constant)
    out << ' ' << node.constant;
  printAccesses(/*isWrite=*/false, " ");
}

void Program::print(raw_ostream &out) const {
  for (auto [index, block] : llvm::enumerate(blocks)) {
    out << "^bb" << index << ":\n";
    for (const Node &node : block.nodes) {
      print(out.indent(2), node);
      out << '\n';
    }
    for (unsigned successor : block.successors)
      out << "  -> ^bb" << successor << '\n';
  }
}

void DependenceGraph::print(raw_ostream &out, const Program &program) const {
  for (auto [index, vertex] : llvm::enumerate(vertices)) {
    program.print(out << index << ": ", getNode(program, index));
    for (Edge edge : vertex.successors)
      out << "\n  -> " << edge.node << " after " << edge.latency;
    out << '\n';
  }
}

LLVM_DUMP_METHOD void Program::dump() const { print(llvm::errs()); }

LLVM_DUMP_METHOD void DependenceGraph::dump(const Program &program) const {
  print(llvm::errs(), program);
}
