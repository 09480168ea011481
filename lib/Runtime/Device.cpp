//===- Device.cpp - A simulated GPU for a host program --------------------===//

#include "Device.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdio>
#include <iostream>

using namespace llvm;
using namespace gcn::runtime;

/// HIP's. As many bytes stay unused after each allocation, so that an access
/// past its end is not one to the next.
static constexpr size_t alignment = 256;

void gcn::runtime::fail(const Twine &message) {
  std::cout.flush();
  std::fflush(stdout);
  errs() << "gcn runtime: " << message << '\n';
  // The destructors of a JIT must not run under its code.
  std::_Exit(1);
}

Device &Device::get() {
  // Modules are unloaded by static destructors, so this one has none.
  static Device &device = *new Device;
  return device;
}

Device::Device() {
  SmallVector<StringRef> settings;
  SplitString(std::getenv("GCN_RUN_OPTIONS"), settings);
  for (StringRef setting : settings) {
    auto [name, value] = setting.ltrim('-').split('=');
    if (Error error = options.set(name, setting.contains('=') ? value : "true"))
      fail("error: in GCN_RUN_OPTIONS: " + toString(std::move(error)));
  }
}

void *Device::allocate(size_t size) {
  void *memory = nullptr;
  if (size > SIZE_MAX - alignment ||
      posix_memalign(&memory, alignment, size + alignment))
    fail("error: cannot allocate " + Twine(size) + " bytes");
  MutableArrayRef bytes(static_cast<uint8_t *>(memory), size);
  // A GPU does not clear it either.
  fill(bytes, 0xcd);
  std::lock_guard lock(mutex);
  allocations[bytes.data()] = {bytes, "allocation " + utostr(++numAllocated)};
  return memory;
}

void Device::free(void *memory) {
  std::lock_guard lock(mutex);
  if (memory && !allocations.erase(static_cast<uint8_t *>(memory)))
    fail("error: gpu.dealloc of memory that is not from gpu.alloc, or is free "
         "already");
  std::free(memory);
}

void Device::addHostMemory(void *memory, size_t size) {
  MutableArrayRef bytes(static_cast<uint8_t *>(memory), size);
  std::lock_guard lock(mutex);
  registered.emplace(
      bytes.data(),
      sim::Memory{bytes, "registered memory " + utostr(++numRegistered)});
}

void Device::removeHostMemory(void *memory) {
  std::lock_guard lock(mutex);
  if (!registered.erase(static_cast<uint8_t *>(memory)))
    fail("error: gpu.host_unregister of memory that is not registered");
}

void Device::checkRange(const void *memory, size_t size, StringRef action) {
  auto *first = static_cast<const uint8_t *>(memory);
  std::lock_guard lock(mutex);
  auto after = allocations.upper_bound(first);
  if (after == allocations.begin())
    return;
  const sim::Memory &own = std::prev(after)->second;
  size_t offset = first - own.bytes.data();
  if (offset <= own.bytes.size() && size > own.bytes.size() - offset)
    fail("fault: " + action + " of " + Twine(size) + " bytes at offset " +
         Twine(offset) + " of " + own.name + " (" + Twine(own.bytes.size()) +
         " bytes) is out of bounds");
}

void Device::launch(Function &function, sim::Launch launch) {
  std::lock_guard lock(mutex);
  launch.kernel = function.name;
  launch.variables = &function.module->variables;
  append_range(launch.hostMemory, make_second_range(allocations));
  append_range(launch.hostMemory, make_second_range(registered));
  Expected<sim::Outcome> outcome =
      sim::simulate(function.module->object, launch, options);
  std::string where = "in kernel '" + function.name + "': ";
  if (!outcome)
    fail("error: " + where + toString(outcome.takeError()));
  std::fwrite(outcome->printed.data(), 1, outcome->printed.size(), stdout);
  std::fflush(stdout);
  if (!outcome->fault)
    return;

  const sim::Fault &fault = *outcome->fault;
  std::string text;
  raw_string_ostream out(text);
  out << (fault.kind == sim::FaultKind::Unsupported ? "error: " : "fault: ")
      << where;
  fault.print(out);
  if (fault.kind == sim::FaultKind::StepLimit)
    out << "  GCN_RUN_OPTIONS=max-steps=N raises the limit";
  if (StringRef(fault.message).contains("in no buffer"))
    out << "  a kernel reaches only memory from gpu.alloc or gpu.host_register";
  fail(StringRef(text).rtrim());
}
