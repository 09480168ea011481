//===- Case.h - A kernel with its launch ------------------------*- C++ -*-===//

#ifndef GCN_FUZZ_CASE_H
#define GCN_FUZZ_CASE_H

#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"

#include <random>

namespace gcn {
struct InputOptions;
} // namespace gcn

namespace gcn::fuzz {

struct Target {
  /// A chip's name, with `-w64` for 64 lanes where the default is 32.
  static llvm::Expected<Target> parse(llvm::StringRef name);

  /// Without features of its own, it leaves those of the options.
  void choose(InputOptions &options) const;

  std::string name, chip, features;
  unsigned waveSize = 64;
  /// Chips of a family have the same matrix and buffer instructions.
  enum Family : uint8_t {
    Other,
    CDNA2,
    CDNA3,
    CDNA4,
    RDNA2,
    RDNA3,
    RDNA4,
    GFX1250
  };
  Family family = Other;
  bool hasAGPRs = false;
};

/// For x, y and z.
inline constexpr llvm::Intrinsic::ID
    threadIds[] = {llvm::Intrinsic::amdgcn_workitem_id_x,
                   llvm::Intrinsic::amdgcn_workitem_id_y,
                   llvm::Intrinsic::amdgcn_workitem_id_z},
    workgroupIds[] = {llvm::Intrinsic::amdgcn_workgroup_id_x,
                      llvm::Intrinsic::amdgcn_workgroup_id_y,
                      llvm::Intrinsic::amdgcn_workgroup_id_z};

/// The kernel takes the input, the output, and then `values`.
struct Case {
  /// With a kernel that has no body.
  static Case create(llvm::LLVMContext &context, const llvm::Twine &name,
                     const Target &target,
                     llvm::ArrayRef<llvm::Type *> valueTypes = {});
  Case clone() const;
  llvm::Function &getKernel() const { return *module->getFunction(name); }
  llvm::StringRef getFileName() const {
    return isGPUDialect ? "kernel.mlir" : "kernel.ll";
  }
  unsigned getWorkgroups() const { return grid[0] * grid[1] * grid[2]; }
  /// In one workgroup.
  unsigned getThreads() const { return block[0] * block[1] * block[2]; }

  /// What the output holds before the launch.
  static constexpr uint8_t filler = 0xA5;

  std::string name;
  const Target *target;
  std::unique_ptr<llvm::Module> module;
  std::array<uint32_t, 3> grid = {1, 1, 1}, block = {1, 1, 1};
  std::vector<uint8_t> input;
  std::vector<llvm::APInt> values;
  size_t outputBytes = 0;
  /// Whether the compiler gets the kernel as a `gpu.module`.
  bool isGPUDialect = false;
  /// Unless 0, chooses the parts that the compiler gets as called functions.
  uint64_t outlineSeed = 0;
};

/// Removes all that no side effect depends on, cycles of phis included.
void removeDeadCode(llvm::Function &kernel);

/// The standard's distributions differ between libraries; these do not.
class Random {
public:
  explicit Random(uint64_t seed) : engine(seed) {}

  uint64_t getBits() { return engine(); }
  llvm::APInt getBits(unsigned width);
  unsigned below(unsigned end) { return engine() % end; }
  unsigned between(unsigned least, unsigned most) {
    return least + below(most - least + 1);
  }
  bool chance(unsigned percent) { return below(100) < percent; }
  template <typename Range>
  auto pick(const Range &range) {
    return range[below(std::size(range))];
  }
  template <typename T>
  T pick(std::initializer_list<T> list) {
    return list.begin()[below(list.size())];
  }

private:
  std::mt19937_64 engine;
};

} // namespace gcn::fuzz

#endif // GCN_FUZZ_CASE_H
