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

uint64_t GlobalMemory::map(MutableArrayRef<uint8_t> bytes, std::string name,
                           bool writable) {
  regions.push_back({bytes, std::move(name), writable});
  return getBase(regions.size() - 1);
}

Span GlobalMemory::findInImage(uint64_t address) {
  uint64_t offset = address - imageBase;
  if (const Segment *segment = kernel.findSegment(offset))
    return {&kernel.image[offset], nullptr, segment->end - offset,
            segment->writable && !segment->executable};
  return {};
}

std::string GlobalMemory::describe(uint64_t address) const {
  if (uint64_t index = getIndex(address); index < regions.size())
    return formatv("offset {0} of {1} ({2} bytes)",
                   int64_t(address - getBase(index)), regions[index].name,
                   regions[index].bytes.size());
  if (address >> windowBits == imageBase >> windowBits)
    return formatv("address {0:x} of the code object", address - imageBase);
  return formatv("address {0:x}, which is in no buffer", address);
}
