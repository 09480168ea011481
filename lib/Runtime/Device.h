//===- Device.h - A simulated GPU for a host program ------------*- C++ -*-===//

#ifndef GCN_LIB_RUNTIME_DEVICE_H
#define GCN_LIB_RUNTIME_DEVICE_H

#include "gcn/Sim/Simulator.h"

#include <map>
#include <mutex>

namespace gcn::runtime {

/// Prints the message, and ends the program with status 1.
[[noreturn]] void fail(const llvm::Twine &message);

struct Module;
struct Function {
  Module *module;
  std::string name;
};

struct Module {
  std::vector<uint8_t> object, variables;
  std::map<std::string, Function> functions;
};

/// Memory has the same address for kernels as for the host. Work is done when
/// it is submitted, which is one of the orders that streams allow.
class Device {
public:
  static Device &get();

  void *allocate(size_t size);
  void free(void *memory);
  void addHostMemory(void *memory, size_t size);
  void removeHostMemory(void *memory);
  /// Fails if `memory` starts in an allocation, and does not end there.
  void checkRange(const void *memory, size_t size, llvm::StringRef action);

  void launch(Function &function, sim::Launch launch);

private:
  Device();

  std::mutex mutex;
  sim::Options options;
  std::map<const uint8_t *, sim::Memory> allocations;
  std::multimap<const uint8_t *, sim::Memory> registered;
  uint64_t numAllocated = 0, numRegistered = 0;
};

} // namespace gcn::runtime

#endif // GCN_LIB_RUNTIME_DEVICE_H
