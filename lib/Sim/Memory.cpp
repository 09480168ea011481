//===- Memory.cpp - The simulated address spaces --------------------------===//

#include "Memory.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace gcn::sim;

void LocalMemory::reset(size_t size) {
  size_t pages = divideCeil(size, pageSize);
  if (size != numBytes) {
    data.reset(new uint8_t[pages * pageSize]);
    undefined.reset(new uint8_t[pages * pageSize]);
  }
  numBytes = size;
  isFilled.assign(pages, false);
}

void LocalMemory::fill(uint64_t page) {
  std::fill_n(&data[page * pageSize], pageSize, 0xcd);
  std::fill_n(&undefined[page * pageSize], pageSize, 0xff);
  isFilled[page] = true;
}

uint64_t Launch::getBufferAddress(size_t index) {
  return GlobalMemory::getBufferAddress(index);
}

GlobalMemory::GlobalMemory(Kernel &kernel) {
  for (const Segment &segment : kernel.segments)
    add({imageBase + segment.begin,
         kernel.image.slice(segment.begin, segment.end - segment.begin), "",
         segment.writable && !segment.executable});
}

uint64_t GlobalMemory::map(MutableArrayRef<uint8_t> bytes, std::string name,
                           bool writable) {
  add({getBufferAddress(numBuffers++), bytes, std::move(name), writable});
  return regions.back().address;
}

Error GlobalMemory::finish(ArrayRef<Memory> host) {
  size_t numOwn = regions.size();
  for (const Memory &part : host) {
    auto address = reinterpret_cast<uintptr_t>(part.bytes.data());
    if (address + part.bytes.size() > imageBase &&
        address < getBufferAddress(numBuffers))
      return createStringError(
          "the simulator needs the addresses of " + part.name +
          " for itself; pass fewer buffers, or pass this memory as one");
    if (!part.bytes.empty())
      add({address, part.bytes, part.name, /*writable=*/true});
  }
  auto isBefore = [](const Region &a, const Region &b) {
    return a.address < b.address;
  };
  // Views of one array become one region.
  std::vector<Region> parts(regions.begin() + numOwn, regions.end());
  regions.resize(numOwn);
  stable_sort(parts, isBefore);
  for (Region &part : parts) {
    Region &last = regions.back();
    if (regions.size() == numOwn || part.bytes.begin() >= last.bytes.end())
      add(std::move(part));
    else
      last.bytes = {last.bytes.begin(),
                    std::max(last.bytes.end(), part.bytes.end())};
  }
  stable_sort(regions, isBefore);
  return Error::success();
}

const GlobalMemory::Region &GlobalMemory::findRegion(uint64_t address) const {
  return *std::prev(std::partition_point(
      regions.begin() + 1, regions.end(),
      [&](const Region &region) { return region.address <= address; }));
}

std::string GlobalMemory::describe(uint64_t address) const {
  if (address >> windowBits == imageBase >> windowBits)
    return formatv("address {0:x} of the code object", address - imageBase);
  // Further from the host's memory, an address is likely of another array.
  constexpr uint64_t nearHostMemory = 64;
  auto getDistance = [&](const Region &region) {
    uint64_t end = region.address + region.bytes.size();
    return address < region.address ? region.address - address
                                    : address - std::min(address, end);
  };
  const Region &region = *min_element(regions, [&](auto &a, auto &b) {
    return getDistance(a) < getDistance(b);
  });
  if (region.address == reinterpret_cast<uintptr_t>(region.bytes.data())
          ? getDistance(region) > nearHostMemory
          : address >> windowBits != region.address >> windowBits)
    return formatv("address {0:x}, which is in no buffer", address);
  return formatv("offset {0} of {1} ({2} bytes)",
                 int64_t(address - region.address), region.name,
                 region.bytes.size());
}
