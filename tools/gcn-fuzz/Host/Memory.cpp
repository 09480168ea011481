//===- Memory.cpp - The host's memory, which finds races ------------------===//
//
// The high word of an address names the allocation, and the low one the offset.
//
//===----------------------------------------------------------------------===//

#include "Memory.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/IR/Type.h"

using namespace llvm;
using namespace gcn::fuzz;

static APInt readBits(const uint8_t *bytes, unsigned width) {
  APInt bits(width, 0);
  LoadIntFromMemory(bits, bytes, width / 8);
  return bits;
}

std::vector<uint8_t> Expectation::getClosest(ArrayRef<uint8_t> got) const {
  std::vector<uint8_t> closest = bytes;
  for (auto [offset, leeway] : leeways) {
    unsigned width = APFloat::getSizeInBits(*leeway.semantics);
    APInt wanted = readBits(&bytes[offset], width);
    APInt found = readBits(&got[offset], width);
    bool isNaN = APFloat(*leeway.semantics, found).isNaN();
    if (leeway.state == Element::AnyNaN
            ? isNaN
            : !isNaN && APIntOps::abdu(wanted, found).ule(Element::nearULPs))
      std::copy_n(&got[offset], width / 8, &closest[offset]);
  }
  return closest;
}

uint64_t Memory::allocate(ArrayRef<uint8_t> contents, bool isWritable) {
  Byte known;
  known.isKnown = true;
  allocations.push_back(
      {{contents.vec()}, std::vector(isWritable ? contents.size() : 0, known)});
  return allocations.size() << 32;
}

uint64_t Memory::allocateUnwritten(size_t size) {
  allocations.push_back(
      {{std::vector<uint8_t>(size)}, std::vector<Byte>(size)});
  return allocations.size() << 32;
}

Memory::Allocation *Memory::find(uint64_t address, size_t size) {
  size_t index = Hi_32(address) - size_t(1);
  if (index >= allocations.size() ||
      Lo_32(address) + size > allocations[index].contents.bytes.size())
    return nullptr;
  return &allocations[index];
}

bool Memory::Byte::visit(const Access &access, const Ordering &ordering) {
  auto isAlike = [&](const Visit &other) {
    return other.use == access.use && other.key == access.key;
  };
  auto commutes = [&](const Visit &other) {
    return other.use != Use::Write && access.use != Use::Write &&
           (other.use == Use::Watch || access.use == Use::Watch ||
            isAlike(other));
  };
  auto isBefore = [&](const Visit &other) {
    return ordering.precedes(other.moment, access.thread);
  };
  for (const Visit &other : visits)
    if (!commutes(other) && !isBefore(other))
      return false;
  erase_if(visits, [&](const Visit &other) {
    return access.use == Use::Write || (isAlike(other) && isBefore(other));
  });
  visits.push_back({ordering.getNow(access.thread), access.use, access.key});
  return true;
}

bool Memory::load(Access access, Type *type, Elements &result) {
  unsigned size = type->getScalarSizeInBits() / 8, count = countElements(type);
  Allocation *allocation = find(access.address, size * count);
  if (!allocation || !size)
    return false;
  for (size_t offset = Lo_32(access.address); count--; offset += size) {
    Element &element = result.emplace_back();
    element.bits = readBits(&allocation->contents.bytes[offset], 8 * size);
    if (allocation->states.empty())
      continue;
    for (Byte &byte : MutableArrayRef(allocation->states).slice(offset, size)) {
      if (!byte.isKnown)
        element.state = Element::Unknown;
      if (!byte.visit(access, ordering))
        return false;
    }
  }
  return true;
}

bool Memory::store(Access access, Type *type, ArrayRef<Element> value) {
  unsigned size = type->getScalarSizeInBits() / 8;
  Allocation *allocation = find(access.address, size * value.size());
  if (!allocation || allocation->states.empty() || !size)
    return false;
  Expectation &contents = allocation->contents;
  size_t offset = Lo_32(access.address);
  for (const Element &element : value) {
    if (element.state == Element::Unknown)
      return false;
    // Memory that holds a float with leeway is not written in other pieces.
    contents.leeways.erase(offset);
    if (element.state != Element::Exact)
      contents.leeways[offset] = {&type->getScalarType()->getFltSemantics(),
                                  element.state};
    for (unsigned index : seq(size)) {
      Byte &byte = allocation->states[offset];
      if (!byte.visit(access, ordering))
        return false;
      byte.isKnown = element.state == Element::Exact;
      contents.bytes[offset++] =
          element.bits.extractBitsAsZExtValue(8, 8 * index);
    }
  }
  return true;
}

Expectation Memory::takeContents(uint64_t address) {
  return std::move(find(address, 0)->contents);
}
