//===- Shape.cpp - The layout of a value's bits ---------------------------===//

#include "gcn/Machine/Shape.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace gcn;

static unsigned getPointerBits(unsigned addressSpace) {
  switch (addressSpace) {
  case AMDGPUAS::REGION_ADDRESS:
  case AMDGPUAS::LOCAL_ADDRESS:
  case AMDGPUAS::PRIVATE_ADDRESS:
  case AMDGPUAS::CONSTANT_ADDRESS_32BIT:
    return 32;
  case AMDGPUAS::BUFFER_FAT_POINTER:
    return 160;
  case AMDGPUAS::BUFFER_RESOURCE:
    return 128;
  case AMDGPUAS::BUFFER_STRIDED_POINTER:
    return 192;
  default:
    return 64;
  }
}

Shape Shape::pointer(unsigned addressSpace) {
  return {getPointerBits(addressSpace), 0, addressSpace};
}

std::optional<Shape> Shape::parse(StringRef name) {
  if (name == "unsized")
    return Shape();
  uint16_t lanes = 0;
  if (name.consume_front("v") && (name.consumeInteger(10, lanes) || lanes < 2))
    return std::nullopt;
  bool isPointer = name.consume_front("p");
  unsigned number;
  if ((!isPointer && !name.consume_front("s")) ||
      name.getAsInteger(10, number) || (!isPointer && number == 0))
    return std::nullopt;
  Shape shape = isPointer ? pointer(number) : scalar(number);
  shape.lanes = lanes;
  return shape;
}

std::string Shape::getName() const {
  if (!isKnown())
    return "unsized";
  return (lanes ? "v" + utostr(lanes) : "") + (addressSpace
                                                   ? "p" + utostr(*addressSpace)
                                                   : "s" + utostr(elementBits));
}
