//===- Dispatch.h - Start waves as the hardware does ------------*- C++ -*-===//

#ifndef GCN_LIB_SIM_DISPATCH_H
#define GCN_LIB_SIM_DISPATCH_H

#include "HostCalls.h"
#include "Wave.h"

namespace gcn::sim {

/// A launch that fits its kernel, with the memory that a runtime would set up.
class Dispatch {
public:
  Dispatch(const Kernel &kernel, const Launch &launch)
      : kernel(kernel), launch(launch) {}
  Dispatch(const Dispatch &) = delete;

  /// Checks the launch, and maps its buffers, arguments and packet.
  llvm::Error prepare(const Options &options, GlobalMemory &memory);

  /// Gives wave `index` of the current workgroup its initial state.
  void start(Wave &wave, unsigned index) const;

  const Kernel &kernel;
  const Launch &launch;
  uint64_t numWorkgroups = 1, ldsBytes = 0;
  unsigned wavesPerWorkgroup = 0;
  uint32_t scratchBytesPerLane = 0;
  /// Null unless the kernel may make them.
  std::unique_ptr<HostCalls> hostCalls;

private:
  llvm::Error checkShape(const Options &options);
  llvm::Error fillArguments(GlobalMemory &memory);
  uint64_t getHiddenArgument(llvm::StringRef kind) const;
  unsigned getNumDimensions() const;
  void fillPacket();
  void setScalars(Wave &wave, unsigned index) const;

  unsigned threadsPerWorkgroup = 1;
  std::vector<uint8_t> kernargs;
  std::array<uint8_t, 64> packet = {};
  uint64_t kernargAddress = 0, packetAddress = 0;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_DISPATCH_H
