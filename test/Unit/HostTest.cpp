//===- HostTest.cpp - The library inside another compiler -----------------===//

#include "gcn/Driver/Compiler.h"
#include "gcn/Driver/Passes.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/CommandLine.h"

#include "gtest/gtest.h"

using namespace gcn;

static constexpr llvm::StringLiteral kernel =
    "gpu.module @m { gpu.func @k() kernel { gpu.return } }";

static CompileOptions getOptions() {
  CompileOptions options;
  options.chip = "gfx942";
  return options;
}

static CompileResult compileKernel() {
  return compile({kernel, "k.mlir"}, getOptions());
}

/// Each option's address, and how often it was given.
static auto listGlobalOptions() {
  std::map<llvm::cl::Option *, int> options;
  for (auto &[name, option] : llvm::cl::getRegisteredOptions())
    options[option] = option->getNumOccurrences();
  return options;
}

TEST(Host, KeepsItsOptions) {
  // LLD, left alone, registers this name too, and resets all options.
  llvm::cl::opt<std::string> chip("mcpu");
  ASSERT_FALSE(chip.addOccurrence(0, "mcpu", "znver4"));
  auto before = listGlobalOptions();
  EXPECT_TRUE(compileKernel().succeeded);
  EXPECT_EQ(chip, "znver4");
  EXPECT_EQ(listGlobalOptions(), before);
  chip.removeArgument();
}

TEST(Host, CompilesItsOwnOps) {
  mlir::DialectRegistry registry;
  registry.insert<mlir::gpu::GPUDialect>();
  mlir::MLIRContext context(registry);
  auto module = mlir::parseSourceString<mlir::ModuleOp>(kernel, &context);
  ASSERT_TRUE(module);
  std::string expected = compileKernel().output;
  ASSERT_NE(expected, "");
  EXPECT_EQ(compile(*module, getOptions()).output, expected);

  mlir::PassManager manager(&context);
  manager.addPass(createCompilePass(getOptions()));
  ASSERT_TRUE(succeeded(manager.run(*module)));
  auto binary = llvm::cast<mlir::gpu::BinaryOp>(module->getBody()->front());
  EXPECT_EQ(
      llvm::cast<mlir::gpu::ObjectAttr>(binary.getObjects()[0]).getObject(),
      expected);
}

TEST(Host, SurvivesAPassThatAborts) {
  CompileOptions options = getOptions();
  options.passes.push_back(
      {Stage::Selected,
       [](mlir::OpPassManager &) -> mlir::LogicalResult { std::abort(); }});
  CompileResult result = compile({kernel, "k.mlir"}, options);
  EXPECT_FALSE(result.succeeded);
  EXPECT_NE(result.getMessages().find("crashed"), std::string::npos);
  EXPECT_TRUE(compileKernel().succeeded);
}
