//===- Memory.h - The host's memory, which finds races ----------*- C++ -*-===//

#ifndef GCN_FUZZ_HOST_MEMORY_H
#define GCN_FUZZ_HOST_MEMORY_H

#include "Arithmetic.h"
#include "Ordering.h"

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
  enum class Use : uint8_t {
    Read,
    Write,
    /// An atomic access that changes nothing, and whose value is not kept.
    Watch,
    /// An atomic change that commutes with others of the same key.
    Update
  };
  struct Access {
    uint64_t address;
    /// Counted through the grid.
    unsigned thread;
    Use use;
    uint32_t key = 0;
  };

  explicit Memory(unsigned numThreads) : ordering(numThreads) {}

  uint64_t allocate(llvm::ArrayRef<uint8_t> contents, bool isWritable);
  uint64_t allocateUnwritten(size_t size);

  bool load(Access access, llvm::Type *type, Elements &result);
  bool store(Access access, llvm::Type *type, llvm::ArrayRef<Element> value);

  Expectation takeContents(uint64_t address);

  Ordering ordering;

private:
  struct Visit {
    Moment moment;
    Use use;
    uint32_t key;
  };
  struct Byte {
    /// Notes the access. False if it races with an earlier one.
    bool visit(const Access &access, const Ordering &ordering);

    /// Since the last write, which is the first of them.
    llvm::SmallVector<Visit, 1> visits;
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

#endif // GCN_FUZZ_HOST_MEMORY_H
