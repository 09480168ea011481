//===- ScalarMemory.cpp - Scalar loads, stores and atomics ----------------===//

#include "Addressing.h"
#include "Atomics.h"
#include "Races/RaceDetector.h"

#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;

namespace {
struct ScalarAccess {
  Location locate(Wave &wave) const;
  void load(Wave &wave) const;
  void store(Wave &wave) const;

  /// Set for an atomic.
  std::optional<Atomic> atomic;
  Operand result, data, base, scalarOffset;
  int64_t offset = 0;
  unsigned scale = 1;
  /// Of each register's element.
  Type type = {Type::Unsigned, 32};
  bool isBuffer = false;
  MemoryOperation operation;
};
} // namespace

Location ScalarAccess::locate(Wave &wave) const {
  uint64_t distance =
      uint32_t(wave.readDefined(scalarOffset, "an address")) * uint64_t(scale) +
      offset;
  // The hardware ignores the address bits below the element's size.
  uint64_t alignment = ~uint64_t(type.bits / 8 - 1);
  if (!isBuffer)
    return {Space::Global,
            (wave.readDefined(base, "an address") + distance) & alignment};
  BufferResource buffer = BufferResource::read(wave, base);
  uint64_t size = buffer.records * std::max<uint64_t>(buffer.stride, 1);
  return {Space::Global, (buffer.base + distance) & alignment,
          size > distance ? size - distance : 0};
}

void ScalarAccess::load(Wave &wave) const {
  Location location = locate(wave);
  // LLVM widens scalar loads past the end of their object where alignment
  // makes that safe. Only the first byte must be inside; the rest read as never
  // written.
  unsigned bytes = type.bits / 8;
  Span span;
  if (location.inRange)
    span = findSpan(wave, location, result.dwords * bytes, false, std::nullopt);
  if (location.inRange && !span.size)
    accessOrFail(wave, location, 1, false, std::nullopt, nullptr);
  wave.issue(Counter::Scalar, result);
  if (span.data && span.writable)
    AccessChecker(wave, operation)
        .touch(location,
               std::min<uint64_t>(
                   {result.dwords * bytes, span.size, location.inRange}),
               std::nullopt);
  // A compare-and-swap finds zeros there, so its first guess must too.
  bool padsWithZeros =
      span.size < 4 && wave.group.races->idioms.get(wave.pc).guesses;
  for (unsigned i = 0; i < result.dwords; ++i) {
    Bits bits;
    for (unsigned byte = 0; byte < bytes; ++byte) {
      if (4 * i + bytes > location.inRange)
        break;
      if (4 * i + byte < span.size)
        bits.value |= uint64_t(span.data[4 * i + byte]) << 8 * byte;
      else if (!padsWithZeros)
        bits.undefined |= uint64_t(0xff) << 8 * byte;
    }
    if (type.kind == Type::Signed)
      bits = {uint64_t(signExtend(bits.value, type.bits)),
              uint64_t(signExtend(bits.undefined, type.bits))};
    wave.writeScalar(result.slice(i), bits);
  }
}

void ScalarAccess::store(Wave &wave) const {
  Location location = locate(wave);
  unsigned dwords = atomic ? atomic->bytes / 4 : data.dwords;
  if (location.inRange < 4 * dwords)
    dwords = atomic ? 0 : location.inRange / 4;
  Span span;
  if (dwords)
    span = access(wave, location, 4 * dwords, true, std::nullopt);
  auto readData = [&](unsigned first, unsigned count) {
    return wave.readDefined(data.slice(first, count), "an output");
  };
  AccessChecker checker(wave, operation);
  uint64_t old = 0;
  if (span.data && atomic) {
    memcpy(&old, span.data, atomic->bytes);
    uint64_t updated =
        atomic->apply(old, readData(0, dwords),
                      data.dwords > dwords ? readData(dwords, dwords) : 0);
    memcpy(span.data, &updated, atomic->bytes);
    checker.touch(location, atomic->bytes, std::nullopt);
  } else if (span.data) {
    for (unsigned i = 0; i < dwords; ++i) {
      uint32_t value = readData(i, 1);
      checker.touch({Space::Global, location.address + 4 * i}, 4, std::nullopt,
                    support::endian::read32le(span.data + 4 * i) == value);
      support::endian::write32le(span.data + 4 * i, value);
    }
  }
  wave.issue(Counter::Scalar, result);
  wave.writeScalar(result, {old});
}

bool gcn::sim::buildScalarMemory(Builder &builder) {
  StringRef name = builder.name;
  if (!name.consume_front("S_"))
    return false;
  ScalarAccess access;
  access.isBuffer = name.consume_front("BUFFER_");
  bool isLoad = name.consume_front("LOAD_");
  if (name.consume_front("ATOMIC_"))
    access.atomic = findAtomic(name);
  if (!isLoad && !access.atomic && !name.starts_with("STORE_"))
    return false;

  if (isLoad && !name.starts_with("DWORD"))
    access.type = Type::parse(name.split('_').first).value_or(access.type);
  access.type.bits = std::min<uint8_t>(access.type.bits, 32);
  access.result = builder.get(OperandName::sdst, Field::Dst);
  if (access.atomic && access.result)
    access.result = access.result.slice(0, access.atomic->bytes / 4);
  access.data = builder.read(OperandName::sdata);
  if (!isLoad && !access.data.isRegister())
    builder.reject(FaultKind::IllegalInstruction, "the data is not in SGPRs");
  access.base = builder.read(OperandName::sbase);
  access.scalarOffset = builder.read(OperandName::soffset);
  access.offset = builder.getImmediate(OperandName::offset);
  access.scale =
      getOffsetScale(builder, access.result.dwords * access.type.bits / 8);
  using Action = MemoryOperation::Action;
  access.operation = MemoryOperation::inGlobal(
      builder,
      isLoad          ? Action::Read
      : access.atomic ? Action::Update
                      : Action::Write,
      4 * std::max(access.result.dwords, access.data.dwords),
      /*isScalar=*/true);
  access.operation.returns = bool(access.result);
  builder.instruction.loads = access.result;
  builder.instruction.execute = [=](Wave &wave) {
    isLoad ? access.load(wave) : access.store(wave);
  };
  return true;
}
