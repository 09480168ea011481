//===- Memory.h - The host's memory, which finds races ----------*- C++ -*-===//

#ifndef GCN_FUZZ_MEMORY_H
#define GCN_FUZZ_MEMORY_H

#include "Arithmetic.h"

#include "llvm/ADT/APFloat.h"

#include <map>

namespace gcn::fuzz {

/// What a buffer may hold after a launch.
struct Expectation {
  /// A float whose bits are not fixed.
  struct Leeway {
    const llvm::fltSemantics *semantics;
    Element::State state;
  };

  /// The expected bytes, with those of `got` wherever they are good too.
  std::vector<uint8_t> getClosest(llvm::ArrayRef<uint8_t> got) const;

  std::vector<uint8_t> bytes;
  /// By offset.
  std::map<size_t, Leeway> leeways;
};

/// Every access fails if its effect depends on the order of the threads, or if
/// it leaves its allocation.
class Memory {
public:
  struct Access {
    uint64_t address;
    int thread;
    /// Not 0 for an update that commutes with others of the same number.
    unsigned commutingKind = 0;
  };

  uint64_t allocate(llvm::ArrayRef<uint8_t> contents, bool isWritable);
  uint64_t allocateUnwritten(size_t size);

  bool load(Access access, llvm::Type *type, Elements &result);
  bool store(Access access, llvm::Type *type, llvm::ArrayRef<Element> value);
  /// Orders all accesses so far to the allocation before all later ones.
  void synchronize(uint64_t address);

  Expectation takeContents(uint64_t address);

private:
  static constexpr int16_t nobody = -1, several = -2;
  struct Byte {
    int16_t reader = nobody, writer = nobody;
    uint8_t commutingKind = 0;
    bool isKnown = false;
  };
  struct Allocation {
    Expectation contents;
    /// Empty for memory that nothing writes.
    std::vector<Byte> states;
  };

  Allocation *find(uint64_t address, size_t size);

  std::vector<Allocation> allocations;
};

} // namespace gcn::fuzz

#endif // GCN_FUZZ_MEMORY_H
