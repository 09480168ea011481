//===- HostCalls.h - The host as a kernel's printer -------------*- C++ -*-===//

#ifndef GCN_LIB_SIM_HOSTCALLS_H
#define GCN_LIB_SIM_HOSTCALLS_H

#include "Memory.h"

namespace gcn::sim {

class Wave;

/// The runtime's side of the device libraries' `hostcall`. A wave pushes a
/// packet with a few words for each lane on a stack, and waits for the answer.
class HostCalls {
public:
  explicit HostCalls(GlobalMemory &memory);

  /// Answers the packets that are ready.
  void serve(Wave &wave);

private:
  struct Mailbox;

  void receive(Wave &wave, llvm::MutableArrayRef<uint64_t> words);

  std::vector<uint64_t> storage, undefined;
  /// The messages that have begun and not ended, by their number.
  llvm::DenseMap<uint64_t, std::vector<uint64_t>> messages;
  uint64_t lastMessage = 0;
};

/// What C's printf prints. `words` are the format and then the arguments. A
/// string takes as many words as hold it with its null.
std::string formatMessage(llvm::ArrayRef<uint64_t> words);

} // namespace gcn::sim

#endif // GCN_LIB_SIM_HOSTCALLS_H
