//===- Case.h - A kernel with its launch ------------------------*- C++ -*-===//

#ifndef GCN_FUZZ_CASE_H
#define GCN_FUZZ_CASE_H

#include "llvm/IR/Module.h"

#include <random>

namespace gcn::fuzz {

struct Target {
  /// A chip's name, with `-w64` for 64 lanes where the default is 32.
  static llvm::Expected<Target> parse(llvm::StringRef name);

  std::string name, chip, features;
  unsigned waveSize = 64;
  bool hasAGPRs = false;
};

/// The kernel takes the input, the output, and then `values`.
struct Case {
  /// With a kernel that has no body.
  static Case create(llvm::LLVMContext &context, const llvm::Twine &name,
                     const Target &target,
                     llvm::ArrayRef<llvm::Type *> valueTypes = {});
  Case clone() const;
  llvm::Function &getKernel() const { return *module->getFunction(name); }

  /// What the output holds before the launch.
  static constexpr uint8_t filler = 0xA5;

  std::string name;
  const Target *target;
  std::unique_ptr<llvm::Module> module;
  unsigned workgroups = 1, threads = 1;
  std::vector<uint8_t> input;
  std::vector<llvm::APInt> values;
  size_t outputBytes = 0;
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
