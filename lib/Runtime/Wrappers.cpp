//===- Wrappers.cpp - The functions that gpu-to-llvm calls ----------------===//
//
// They stand in for MLIR's wrappers of HIP, under the same names and
// signatures.
//
//===----------------------------------------------------------------------===//

#include "Device.h"

#include "mlir/ExecutionEngine/CRunnerUtils.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::runtime;

/// The bytes from the lowest element of a memref to its highest.
static MutableArrayRef<uint8_t> getExtent(int64_t rank, void *descriptor,
                                          int64_t elementBytes) {
  DynamicMemRefType<uint8_t> memref(
      UnrankedMemRefType<uint8_t>{rank, descriptor});
  int64_t lowest = memref.offset, highest = lowest;
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (!memref.sizes[axis])
      return {memref.data, size_t(0)};
    int64_t reach = (memref.sizes[axis] - 1) * memref.strides[axis];
    (reach < 0 ? lowest : highest) += reach;
  }
  return {memref.data + lowest * elementBytes,
          memref.data + (highest + 1) * elementBytes};
}

template <typename Word>
static void fillWords(void *memory, Word value, size_t count) {
  Device::get().checkRange(memory, count * sizeof(Word), "gpu.memset");
  std::fill_n(static_cast<Word *>(memory), count, value);
}

/// Streams and events have nothing to wait for, but must not be null.
static char handle;

extern "C" {

Module *mgpuModuleLoad(const uint8_t *data, size_t size) {
  return new Module{{data, data + size}};
}
Module *mgpuModuleLoadJIT(void *, int) {
  fail("error: the program holds assembly; compile it with format=bin");
}
void mgpuModuleUnload(Module *module) { delete module; }

Function *mgpuModuleGetFunction(Module *module, const char *name) {
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  return &module->functions.try_emplace(name, Function{module, name})
              .first->second;
}

void mgpuLaunchKernel(Function *function, intptr_t gridX, intptr_t gridY,
                      intptr_t gridZ, intptr_t blockX, intptr_t blockY,
                      intptr_t blockZ, int32_t sharedBytes, void * /*stream*/,
                      void **parameters, void ** /*extra*/, size_t count) {
  auto narrow = [&](intptr_t size) {
    if (!isUInt<32>(size))
      fail("error: in kernel '" + function->name + "': " + Twine(size) +
           " is no size for a launch");
    return uint32_t(size);
  };
  sim::Launch launch = {"",
                        {narrow(gridX), narrow(gridY), narrow(gridZ)},
                        {narrow(blockX), narrow(blockY), narrow(blockZ)},
                        narrow(sharedBytes)};
  for (void *parameter : ArrayRef(parameters, count))
    launch.arguments.push_back(sim::Argument::untyped(parameter));
  Device::get().launch(*function, std::move(launch));
}

void *mgpuStreamCreate() { return &handle; }
void mgpuStreamDestroy(void *) {}
void mgpuStreamSynchronize(void *) {}
void mgpuStreamWaitEvent(void *, void *) {}
void *mgpuEventCreate() { return &handle; }
void mgpuEventDestroy(void *) {}
void mgpuEventSynchronize(void *) {}
void mgpuEventRecord(void *, void *) {}

void mgpuSetDefaultDevice(int32_t device) {
  if (device)
    fail("error: there is only device 0, not " + Twine(device));
}

void *mgpuMemAlloc(uint64_t size, void * /*stream*/, bool /*isHostShared*/) {
  return Device::get().allocate(size);
}
void mgpuMemFree(void *memory, void * /*stream*/) {
  Device::get().free(memory);
}

void mgpuMemcpy(void *to, const void *from, size_t size, void * /*stream*/) {
  Device::get().checkRange(to, size, "gpu.memcpy");
  Device::get().checkRange(from, size, "gpu.memcpy");
  std::memmove(to, from, size);
}
void mgpuMemset32(void *memory, int32_t value, size_t count, void *) {
  fillWords(memory, value, count);
}
void mgpuMemset16(void *memory, int16_t value, size_t count, void *) {
  fillWords(memory, value, count);
}

void mgpuMemHostRegister(void *memory, uint64_t size) {
  Device::get().addHostMemory(memory, size);
}
void mgpuMemHostUnregister(void *memory) {
  Device::get().removeHostMemory(memory);
}
void mgpuMemHostRegisterMemRef(int64_t rank, void *descriptor,
                               int64_t elementBytes) {
  MutableArrayRef<uint8_t> bytes = getExtent(rank, descriptor, elementBytes);
  mgpuMemHostRegister(bytes.data(), bytes.size());
}
void mgpuMemHostUnregisterMemRef(int64_t rank, void *descriptor,
                                 int64_t elementBytes) {
  mgpuMemHostUnregister(getExtent(rank, descriptor, elementBytes).data());
}

StridedMemRefType<float, 1>
mgpuMemGetDeviceMemRef1dFloat(float *allocated, float *aligned, int64_t offset,
                              int64_t size, int64_t stride) {
  return {allocated, aligned, offset, {size}, {stride}};
}
StridedMemRefType<int32_t, 1>
mgpuMemGetDeviceMemRef1dInt32(int32_t *allocated, int32_t *aligned,
                              int64_t offset, int64_t size, int64_t stride) {
  return {allocated, aligned, offset, {size}, {stride}};
}

} // extern "C"
