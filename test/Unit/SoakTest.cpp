//===- SoakTest.cpp - A thousand compiles in one process ------------------===//

#include "gcn-c/GCN.h"

#include "gtest/gtest.h"

#include <atomic>
#include <fstream>
#include <malloc.h>
#include <thread>
#include <unistd.h>

namespace {
struct Job {
  std::string source;
  std::vector<GcnOption> options;
  /// Part of the message; empty for good input.
  std::string error = {};
};

struct Memory {
  int64_t heap, resident;
};
} // namespace

/// The output, the messages and the report.
static std::array<std::string, 3> run(const Job &job) {
  GcnResult *result = gcnCompile(nullptr, job.source.data(), job.source.size(),
                                 job.options.data(), job.options.size());
  size_t size;
  const char *output = gcnResultGetOutput(result, &size);
  const char *report = gcnResultGetReport(result, GcnReportJSON);
  std::array<std::string, 3> parts = {std::string(output, size),
                                      gcnResultGetMessages(result),
                                      report ? report : ""};
  gcnResultDestroy(result);
  return parts;
}

static Memory measureMemory() {
  malloc_trim(0);
  struct mallinfo2 info = mallinfo2();
  int64_t pages, resident;
  std::ifstream("/proc/self/statm") >> pages >> resident;
  return {int64_t(info.uordblks + info.hblkhd), resident * getpagesize()};
}

static std::string inLLVM(const std::string &body) {
  return "define amdgpu_kernel void @k(ptr %p) {\n" + body + "\nret void\n}\n";
}

static const std::string loop = inLLVM(R"(
  entry:
    %id = call i32 @llvm.amdgcn.workitem.id.x()
    br label %again
  again:
    %i = phi i32 [0, %entry], [%next, %again]
    %at = getelementptr i32, ptr %p, i32 %i
    store i32 %id, ptr %at
    %next = add i32 %i, 3
    %more = icmp ult i32 %next, %id
    br i1 %more, label %again, label %done
  done:)");

static const std::string upstream = R"(
  gpu.module @m {
    gpu.func @k(%p: memref<64xf32>) kernel {
      %id = gpu.thread_id x
      %x = memref.load %p[%id] : memref<64xf32>
      %y = arith.mulf %x, %x : f32
      memref.store %y, %p[%id] : memref<64xf32>
      gpu.return
    }
  })";

static const std::string byHand = R"(
  gcn.kernel @k(%p: !gcn.reg<sreg_64>) {
    %id = gcn.workitem_id x : !gcn.reg<vgpr_32>
    %at = gcn.v_lshlrev_b32_e64 2, %id : !gcn.reg<vgpr_32>
    gcn.global_store_dword_saddr %at, %id, %p
    gcn.s_endpgm
  })";

static std::vector<Job> listGoodJobs() {
  return {{loop, {{"mcpu", "gfx942"}}},
          {loop, {{"mcpu", "gfx1100"}, {"isel", "llvm"}, {"regalloc", "llvm"}}},
          {loop, {{"mcpu", "gfx1201"}, {"isel", "llvm-global"}}},
          {loop, {{"mcpu", "gfx1250"}, {"stop-at", "allocated"}}},
          {upstream, {{"mcpu", "gfx950"}, {"regalloc", "native"}}},
          {upstream, {{"mcpu", "gfx1100"}, {"emit", "asm"}, {"O", "0"}}},
          {upstream, {{"mcpu", "gfx942"}, {"passes", "selected:cse"}}},
          {byHand, {{"mcpu", "gfx942"}, {"verify", "true"}}},
          {byHand, {{"mcpu", "gfx1201"}}}};
}

static std::vector<Job> listBadJobs() {
  GcnOption chip = {"mcpu", "gfx942"};
  return {{inLLVM("call i32 @llvm.nvvm.read.ptx.sreg.clock()"),
           {chip},
           "Cannot select"},
          {inLLVM("call void @f()") + "declare hidden void @f()",
           {chip},
           "cannot link"},
          {inLLVM("nonsense"), {chip}, "expected instruction opcode"},
          {upstream.substr(0, 150), {chip}, "error: "},
          {byHand, {{"mcpu", "gfx9000"}}, "unknown target"}};
}

TEST(Soak, ThreadsGiveTheSameBytesAndKeepNoMemory) {
  constexpr unsigned rounds = 10, jobsInRound = 100, threads = 4;
  // Caches, of which each thread's heap has one, fill in the first rounds.
  constexpr unsigned warmRounds = 3;

  std::vector<Job> good = listGoodJobs(), bad = listBadJobs();
  std::map<const Job *, std::array<std::string, 3>> alone;
  for (const std::vector<Job> *jobs : {&good, &bad})
    for (const Job &job : *jobs) {
      auto [output, messages, report] = alone[&job] = run(job);
      ASSERT_EQ(output.empty(), !job.error.empty()) << job.source << messages;
      ASSERT_NE(messages.find(job.error), std::string::npos) << messages;
    }

  std::vector<Memory> memory;
  for (unsigned round = 0; round < rounds; ++round) {
    std::atomic<unsigned> next = 0;
    auto work = [&] {
      for (unsigned i; (i = next++) < jobsInRound;) {
        const Job &job =
            i % 10 == 9 ? bad[i / 10 % bad.size()] : good[i % good.size()];
        EXPECT_TRUE(run(job) == alone.at(&job)) << job.source;
      }
    };
    std::vector<std::thread> workers;
    while (workers.size() < threads)
      workers.emplace_back(work);
    for (std::thread &worker : workers)
      worker.join();
    memory.push_back(measureMemory());
    std::cout << (round + 1) * jobsInRound << " compiles: heap "
              << memory.back().heap / 1024 << " KiB, resident "
              << memory.back().resident / 1024 << " KiB\n";
  }

  Memory warm = memory[warmRounds - 1];
  // Each of the 14 times that LLVM gives up loses what its stack frames hold.
  EXPECT_LT(memory.back().heap - warm.heap, 14 * 2048);
  EXPECT_LT(memory.back().resident - warm.resident, 8 << 20);
}
