//===- CompilerTest.cpp - Several compiles in one process -----------------===//

#include "gcn/Driver/Compiler.h"

#include "gtest/gtest.h"

#include <future>

using namespace gcn;

static CompileResult compileKernel(const std::string &body,
                                   const std::string &chip) {
  CompileOptions options;
  options.chip = chip;
  options.isel = Selector::LLVM;
  options.regalloc = Allocator::LLVM;
  std::string text =
      "define amdgpu_kernel void @k(ptr %p) {\n" + body + "\nret void\n}\n";
  return compile({text, "k.ll"}, options);
}

static const std::string good = "store i32 7, ptr %p";

TEST(Compiler, GoesOnAfterLLVMGivesUp) {
  CompileResult before = compileKernel(good, "gfx942");
  ASSERT_TRUE(before.succeeded) << before.getMessages();

  CompileResult failed =
      compileKernel("call i32 @llvm.nvvm.read.ptx.sreg.clock()", "gfx942");
  EXPECT_FALSE(failed.succeeded);
  EXPECT_EQ(failed.output, "");
  EXPECT_NE(failed.getMessages().find("Cannot select"), std::string::npos);

  EXPECT_EQ(compileKernel(good, "gfx942").output, before.output);
}

TEST(Compiler, RunsOnSeveralThreadsAtOnce) {
  const std::string chips[] = {"gfx942", "gfx1100", "gfx1201", "gfx1250"};
  std::vector<std::future<CompileResult>> running;
  for (const std::string &chip : chips)
    running.push_back(
        std::async(std::launch::async, compileKernel, good, chip));
  for (auto [chip, future] : llvm::zip_equal(chips, running)) {
    CompileResult result = future.get();
    ASSERT_TRUE(result.succeeded) << result.getMessages();
    EXPECT_EQ(result.output, compileKernel(good, chip).output) << chip;
  }
}
