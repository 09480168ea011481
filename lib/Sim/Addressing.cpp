//===- Addressing.cpp - Where each lane's access goes ---------------------===//

#include "Addressing.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;

static constexpr const char *anAddress = "an address";

unsigned gcn::sim::getOffsetScale(Builder &builder, unsigned bytes) {
  constexpr unsigned scaleOffsetBit = 1 << 11;
  return builder.getImmediate(OperandName::cpol) & scaleOffsetBit ? bytes : 1;
}

BufferResource BufferResource::read(Wave &wave, const Operand &descriptor) {
  uint64_t low = wave.readDefined(descriptor.slice(0, 2), anAddress);
  uint64_t high = wave.readDefined(descriptor.slice(2, 2), anAddress);
  BufferResource resource = {low & lowBits(48), high & lowBits(32),
                             low >> 48 & lowBits(14), unsigned(high >> 60 & 3)};
  // Either swizzling or adding the lane to the index.
  bool isSwizzled =
      low >> (wave.chip.hasRangeCheckSelect() ? 62 : 63) || high >> 55 & 1;
  if (wave.chip.hasGfx1250Insts) {
    resource = {low & lowBits(57), low >> 57 | (high & lowBits(38)) << 7,
                high >> 44 & lowBits(14), 0};
    isSwizzled = high >> 60 & 1;
  }
  resource.isScratch = isSwizzled && wave.chip.hasScratchBuffer() &&
                       resource.base == scratchBufferBase + scratchWaveOffset;
  if (isSwizzled && !resource.isScratch)
    wave.fail(FaultKind::Unsupported, "the simulator lacks swizzled buffers");
  return resource;
}

Addressing::Addressing(Builder &builder, Kind kind, unsigned bytes)
    : kind(kind), offset(builder.getImmediate(OperandName::offset)),
      scale(getOffsetScale(builder, bytes)),
      addsLane(builder.name.contains("ADDTID")) {
  vector =
      builder.read(kind == Kind::Lds ? OperandName::addr : OperandName::vaddr);
  if (kind == Kind::Lds) {
    if (addsLane)
      scalar = builder.reads(Operand::scalar(slot::m0));
    return;
  }
  if (kind != Kind::Buffer) {
    scalar = builder.read(OperandName::saddr);
    offset = signExtend(offset, builder.chip.getFlatOffsetBits());
    return;
  }

  scalar = builder.read(OperandName::soffset);
  descriptor = builder.read(OperandName::srsrc);
  if (builder.name.contains("_BOTHEN")) {
    index = vector.slice(0);
    vector = vector.slice(1);
  } else if (builder.name.contains("_IDXEN")) {
    std::swap(index, vector);
  }
}

namespace {
/// Each lane's part of an address, checked once for never-written bits.
class LaneOffsets {
public:
  LaneOffsets(Wave &wave, const Operand &operand) {
    if (operand.kind != Operand::Vector)
      return;
    if (uint64_t lanes = wave.getUndefinedLanes(operand) & wave.getExec())
      wave.readDefined(operand, anAddress, countr_zero(lanes));
    low = wave.getLanes(Values, operand.reg);
    if (operand.dwords > 1)
      high = wave.getLanes(Values, operand.reg + 1);
  }
  uint64_t operator[](unsigned lane) const {
    return low[lane] | uint64_t(high[lane]) << 32;
  }

private:
  static constexpr uint32_t zeros[maxLanes] = {};
  const uint32_t *low = zeros, *high = zeros;
};
} // namespace

static uint64_t getRest(uint64_t limit, uint64_t used) {
  return limit > used ? limit - used : 0;
}

void Addressing::locateInBuffer(Wave &wave, Location *locations) const {
  BufferResource buffer = BufferResource::read(wave, descriptor);
  uint64_t scalarOffset = uint32_t(wave.readDefined(scalar, anAddress));
  enum { IndexAndStride, IndexOnly, NotEmpty, Raw };
  unsigned check = index && buffer.stride ? IndexOnly : Raw;
  if (wave.chip.hasRangeCheckSelect())
    check = buffer.rangeCheck;

  LaneOffsets records(wave, index), offsets(wave, vector);
  forEachLane(wave.getExec(), [&](unsigned lane) {
    uint64_t record = records[lane];
    uint64_t within = uint32_t(offsets[lane] + offset);
    uint64_t total = record * buffer.stride + within + scalarOffset;
    Location &location = locations[lane];
    // The scalar offset is not swizzled, so it counts the bytes of all lanes.
    if (buffer.isScratch) {
      location = {Space::Scratch, within + scalarOffset / wave.size};
      return;
    }
    location = {Space::Global, buffer.base + total};
    if (check == Raw)
      location.inRange = getRest(buffer.records, total);
    else if (check == NotEmpty ? !buffer.records : record >= buffer.records)
      location.inRange = 0;
    else if (check == IndexAndStride)
      location.inRange = getRest(buffer.stride, within);
  });
}

static Location resolveFlat(Wave &wave, uint64_t address, unsigned lane) {
  uint64_t window = address & ~lowBits(32), offset = address & lowBits(32);
  if (window == sharedAperture)
    return {Space::Lds, offset};
  // Another lane's scratch is no place that LLVM's code can mean to reach.
  if (window == (wave.chip.hasGfx1250Insts
                     ? flatScratchBase | uint64_t(lane) << 52
                     : privateAperture))
    return {Space::Scratch, offset};
  return {Space::Global, address};
}

void Addressing::locate(Wave &wave, Location *locations) const {
  uint64_t exec = wave.getExec();
  if (!exec)
    return;
  if (kind == Kind::Buffer)
    return locateInBuffer(wave, locations);

  uint64_t base = wave.readDefined(scalar, anAddress);
  if (kind == Kind::Lds)
    base &= 0xffff;
  bool isSigned = vector.dwords == 1 && wave.chip.hasGfx1250Insts;
  LaneOffsets offsets(wave, addsLane ? Operand() : vector);
  forEachLane(exec, [&](unsigned lane) {
    uint64_t own = addsLane ? 4 * lane : offsets[lane];
    uint64_t address =
        base + (isSigned ? signExtend(own, 32) : own) * scale + offset;
    if (kind == Kind::Flat)
      locations[lane] = resolveFlat(wave, address, lane);
    else if (kind == Kind::Global)
      locations[lane] = {Space::Global, address};
    else
      locations[lane] = {kind == Kind::Lds ? Space::Lds : Space::Scratch,
                         uint32_t(address)};
  });
}

static void failAccess(Wave &wave, Location location, unsigned bytes,
                       bool writes, bool isReadOnly,
                       std::optional<unsigned> lane) {
  std::string place;
  if (location.space == Space::Global)
    place = wave.group.memory.describe(location.address);
  else
    place =
        formatv("offset {0} of {1} ({2} bytes)", int32_t(location.address),
                location.space == Space::Lds ? "LDS" : "scratch",
                location.space == Space::Lds ? wave.group.lds.size()
                                             : wave.group.scratchBytesPerLane);
  wave.fail(FaultKind::BadAccess,
            Twine(writes ? "a write" : "a read") + " of " + Twine(bytes) +
                " bytes is " +
                (isReadOnly ? "to read-only memory" : "out of bounds") +
                ", at " + place,
            lane);
}

Span gcn::sim::accessOrFail(Wave &wave, Location location, unsigned bytes,
                            bool writes, std::optional<unsigned> lane,
                            function_ref<bool()> isWidened) {
  if (bytes == 4 && location.address % 4 == 0 && isWidened && isWidened())
    for (unsigned inside = 3; inside; --inside)
      if (Span part = findSpan(wave, location, inside, writes, lane);
          part.size == inside && part.writable)
        return part;
  bool isReadOnly = findSpan(wave, location, bytes, writes, lane).size >= bytes;
  failAccess(wave, location, bytes, writes, isReadOnly, lane);
  return {};
}
