//===- StrategyTest.cpp - Replaced choices, and planted faults ------------===//

#include "gcn/Passes/Strategy.h"
#include "gcn/Driver/Compiler.h"

#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"

using namespace gcn;
using namespace gcn::alloc;
using llvm::ArrayRef;

/// Keeps more values across a divergent branch than 16 VGPRs can hold.
static std::string makeKernel() {
  constexpr int numValues = 24;
  std::string loads, stores;
  for (int index = 0; index < numValues; ++index) {
    loads += llvm::formatv("%v{0} = load volatile i32, ptr addrspace(1) %at\n",
                           index);
    stores += llvm::formatv("store volatile i32 %v{0}, ptr addrspace(1) %at\n",
                            index);
  }
  return R"(define amdgpu_kernel void @k(ptr addrspace(1) %p) {
      %lane = call i32 @llvm.amdgcn.workitem.id.x()
      %at = getelementptr i32, ptr addrspace(1) %p, i32 %lane
      )" +
         loads + R"(
      %few = icmp ult i32 %lane, 7
      br i1 %few, label %then, label %join
    then:
      store volatile i32 0, ptr addrspace(1) %at
      br label %join
    join:
      )" +
         stores + "ret void\n}\n";
}

static CompileResult compileWith(std::shared_ptr<const Strategy> strategy) {
  CompileOptions options;
  options.chip = "gfx1100";
  options.allocation.maxVGPRs = 16;
  options.allocation.strategy = std::move(strategy);
  return compile({makeKernel(), "k.ll"}, options);
}

static void expectError(const CompileResult &result, llvm::StringRef text) {
  EXPECT_FALSE(result.succeeded);
  EXPECT_TRUE(llvm::StringRef(result.getMessages()).contains(text))
      << result.getMessages();
}

/// Has `plant` damage the program once the spill slots are placed, which is
/// last.
static CompileResult compileWithFault(void (*plant)(Program &)) {
  struct Faulty : Strategy {
    explicit Faulty(void (*plant)(Program &)) : plant(plant) {}
    Assignment assign(Program &program, const Liveness &liveness,
                      const Pool &pool) const override {
      Assignment assignment = Strategy::assign(program, liveness, pool);
      if (pool.file == Scratch)
        plant(program);
      return assignment;
    }
    void (*plant)(Program &);
  };
  return compileWith(std::make_shared<Faulty>(plant));
}

static bool isIn(const Program &program, Access access, File file) {
  return program.variables[access.variable].getFile() == file;
}

TEST(Strategy, OursPassesTheCheck) {
  CompileResult checked = compileWith(std::make_shared<Strategy>());
  ASSERT_TRUE(checked.succeeded) << checked.getMessages();
  EXPECT_FALSE(checked.report.functions.front().spills.empty());
  EXPECT_EQ(checked.output, compileWith(nullptr).output);
}

TEST(Strategy, ChoosesWhatToSpill) {
  struct NearestFirst : Strategy {
    unsigned getSpillPriority(const Variable &, unsigned nextUse,
                              bool) const override {
      return ~nextUse;
    }
  };
  CompileResult result = compileWith(std::make_shared<NearestFirst>());
  ASSERT_TRUE(result.succeeded) << result.getMessages();
  EXPECT_NE(result.output, compileWith(nullptr).output);
}

TEST(Strategy, MayNotBreakADependence) {
  struct Backwards : Strategy {
    std::vector<unsigned> schedule(const Program &, const DependenceGraph &,
                                   ArrayRef<unsigned> base,
                                   Weights) const override {
      return {base.rbegin(), base.rend()};
    }
  };
  expectError(compileWith(std::make_shared<Backwards>()),
              "breaks a dependence");
}

TEST(Checker, CatchesTwoValuesInOneSpillSlot) {
  expectError(compileWithFault([](Program &program) {
                for (Variable &variable : program.variables)
                  if (variable.isSpillSlot)
                    variable.place = 0;
              }),
              "another value overwrites one that this reads");
}

TEST(Checker, CatchesAWrongCoalescing) {
  expectError(compileWithFault([](Program &program) {
                // The results of two loads, which are live together.
                llvm::SmallVector<unsigned> loaded;
                for (const Node &node : program.blocks.front().nodes)
                  if (node.opcode == opcode::GLOBAL_LOAD_DWORD_SADDR &&
                      program.variables[node.accesses[0].variable].size == 1)
                    loaded.push_back(node.accesses[0].variable);
                for (BasicBlock &block : program.blocks)
                  for (Node &node : block.nodes)
                    for (Access &access : node.accesses)
                      if (access.variable == loaded[1])
                        access.variable = loaded[0];
              }),
              "another value overwrites one that this reads");
}

TEST(Checker, CatchesAReloadUnderTheWrongExec) {
  expectError(compileWithFault([](Program &program) {
                std::vector<Node> &join = program.blocks.back().nodes;
                auto reload = llvm::find_if(join, [&](const Node &node) {
                  return node.kind == Node::Copy &&
                         isIn(program, node.accesses[1], Scratch);
                });
                std::rotate(join.begin(), reload, reload + 1);
              }),
              "a vector move precedes a write of EXEC that turns lanes on");
}

TEST(Program, PrintsItsNodesAndDependences) {
  struct Printing : Strategy {
    std::vector<unsigned> schedule(const Program &program,
                                   const DependenceGraph &graph,
                                   ArrayRef<unsigned> base,
                                   Weights) const override {
      llvm::raw_string_ostream out(text);
      program.print(out);
      graph.print(out, program);
      return base;
    }
    mutable std::string text;
  };
  auto strategy = std::make_shared<Printing>();
  ASSERT_TRUE(compileWith(strategy).succeeded);
  for (const char *part : {"^bb2:\n", " = global_load_dword_saddr %",
                           "  -> ^bb1\n", "\n  -> 1 after "})
    EXPECT_TRUE(llvm::StringRef(strategy->text).contains(part))
        << part << strategy->text;
}
