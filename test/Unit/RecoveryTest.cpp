//===- RecoveryTest.cpp - Compiles that end early -------------------------===//

#include "gcn/Driver/Compiler.h"

#include "gtest/gtest.h"

#include <malloc.h>

using namespace gcn;

static CompileResult compileKernel(CompileOptions options = {}) {
  options.chip = "gfx942";
  return compile({"define amdgpu_kernel void @k(ptr %p) {\n"
                  "store i32 7, ptr %p\nret void\n}\n",
                  "k.ll"},
                 options);
}

/// Calls `action` in the middle of a compile.
static CompileResult compileWith(void (*action)()) {
  CompileOptions options;
  options.passes.push_back({Stage::Selected, [=](mlir::OpPassManager &) {
                              action();
                              return mlir::success();
                            }});
  return compileKernel(options);
}

/// Too large for the thread's cache, so that malloc and free take their lock.
static constexpr size_t lockedSize = 4096;

static volatile bool recursesOn = true;
static void allocateAndRecurse() {
  void *volatile block = malloc(lockedSize);
  free(block);
  if (recursesOn)
    allocateAndRecurse();
  block = nullptr;
}

TEST(Recovery, GoesOnAfterAStackOverflowInsideMalloc) {
  std::string before = compileKernel().output;
  ASSERT_NE(before, "");
  CompileResult crashed = compileWith(allocateAndRecurse);
  EXPECT_FALSE(crashed.succeeded);
  EXPECT_NE(crashed.getMessages().find("crashed"), std::string::npos);
  // This takes each lock of the heap.
  malloc_trim(0);
  EXPECT_EQ(compileKernel().output, before);
}

/// The C library finds the damage, and aborts, while it holds its lock.
static void damageHeap() {
  void *volatile block = malloc(lockedSize);
  auto *next = reinterpret_cast<volatile size_t *>(static_cast<char *>(block) +
                                                   malloc_usable_size(block));
  *next = 1;
  free(block);
}

TEST(Recovery, EndsTheProcessIfTheHeapStaysLocked) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(compileWith(damageHeap), testing::ExitedWithCode(1),
              "error: the compiler crashed and left the heap locked");
}

TEST(Recovery, CancelsAtAnyPoint) {
  for (Selector selector : {Selector::Native, Selector::LLVM}) {
    CompileOptions options;
    options.isel = selector;
    std::string plain = compileKernel(options).output;
    unsigned asked = 0, limit = ~0u;
    options.isCancelled = [&] { return ++asked > limit; };
    ASSERT_EQ(compileKernel(options).output, plain);
    ASSERT_GT(asked, 1u);
    for (unsigned point : {0u, asked / 2, asked - 1}) {
      asked = 0;
      limit = point;
      CompileResult result = compileKernel(options);
      EXPECT_FALSE(result.succeeded);
      EXPECT_NE(result.getMessages().find("cancelled"), std::string::npos);
      EXPECT_EQ(asked, point + 1);
    }
  }
}
