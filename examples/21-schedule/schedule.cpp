// Usage: schedule KERNEL > OBJECT

#include "gcn/Driver/Compiler.h"
#include "gcn/Passes/Strategy.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace gcn::alloc;

namespace {
/// Puts each instruction directly before the first that needs it. That keeps
/// values short-lived, and hides no latency.
struct OnDemand : Strategy {
  std::vector<unsigned> schedule(const Program &, const DependenceGraph &graph,
                                 llvm::ArrayRef<unsigned> base,
                                 Weights) const override {
    std::vector<unsigned> order;
    llvm::BitVector isPlaced(graph.size());
    std::function<void(unsigned)> place = [&](unsigned vertex) {
      if (isPlaced[vertex])
        return;
      isPlaced.set(vertex);
      llvm::for_each(graph.vertices[vertex].predecessors, place);
      order.push_back(vertex);
    };
    for (unsigned vertex : base)
      if (graph.vertices[vertex].successors.empty())
        place(vertex);
    return order;
  }
};
} // namespace

int main(int argc, char **argv) {
  auto kernel = llvm::MemoryBuffer::getFileOrSTDIN(argc > 1 ? argv[1] : "-");
  if (!kernel) {
    llvm::errs() << kernel.getError().message() << '\n';
    return 1;
  }
  gcn::CompileOptions options;
  options.chip = "gfx942";
  options.allocation.strategy = std::make_shared<OnDemand>();
  gcn::CompileResult object = gcn::compile(**kernel, options);
  llvm::errs() << object.getMessages();
  llvm::outs() << object.output;
  return object.succeeded ? 0 : 1;
}
