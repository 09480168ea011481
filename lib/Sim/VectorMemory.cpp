//===- VectorMemory.cpp - Flat, global, scratch, buffer and LDS access ----===//

#include "Addressing.h"
#include "Atomics.h"
#include "Races/RaceDetector.h"
#include "Timing/Costs.h"
#include "Transposition.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;

using Kind = Addressing::Kind;

namespace {
/// What one lane moves.
struct Shape {
  unsigned bytes = 0;
  bool isSigned = false;
  /// Only one half of the register takes part: the one at bit `shift`.
  bool isHalf = false;
  unsigned shift = 0;
};

/// The registers for one address. An LDS instruction may have two, and a
/// block transfer has 32.
struct Part {
  Operand data;
  unsigned offset = 0;
  /// What an atomic returns.
  Operand result;
};

/// One lane's share of an instruction.
struct Lane {
  Wave &wave;
  AccessChecker &checker;
  unsigned number;
};

struct VectorAccess {
  enum class Action : uint8_t { Load, LoadToLds, Store, StoreFromLds, Atomic };

  void operator()(Wave &wave) const;
  void issue(Wave &wave, const Location *locations) const;
  /// How many of the access's bytes pass the range check, which goes by dwords.
  unsigned getBytesInRange(const Location &location) const;
  void load(const Lane &lane, const Location &location,
            const Operand &data) const;
  void loadToLds(const Lane &lane, const Location &location) const;
  void copyAsynchronously(const Lane &lane, const Location &location) const;
  void store(const Lane &lane, const Location &location,
             const Operand &data) const;
  void update(const Lane &lane, const Location &location, const Part &part,
              Bits data) const;
  /// Fills in `inGlobal` and `inLds`.
  void describe(Builder &builder);

  Addressing addressing;
  Action action;
  Shape shape;
  SmallVector<Part, 2> parts;
  /// All that the instruction loads, and the second operand of an atomic.
  Operand result, second;
  Atomic atomic = {};
  std::optional<Transposition> transposition;
  /// For gfx1250's copies between global memory and LDS.
  Operand ldsAddress;
  /// M0 has a bit for each part, which is clear to skip it.
  bool isBlock = false;
  MemoryOperation inGlobal, inLds;
};
} // namespace

static uint64_t readNumber(const uint8_t *from, unsigned count) {
  if (LLVM_LIKELY(count == 4))
    return support::endian::read32le(from);
  uint64_t number = 0;
  for (unsigned i = 0; i < count; ++i)
    number |= uint64_t(from[i]) << 8 * i;
  return number;
}

static void writeNumber(uint8_t *to, unsigned count, uint64_t number) {
  if (LLVM_LIKELY(count == 4))
    return support::endian::write32le(to, number);
  for (unsigned i = 0; i < count; ++i)
    to[i] = number >> 8 * i;
}

// The helpers below run for each lane, and calls to them would double the time.

static LLVM_ATTRIBUTE_ALWAYS_INLINE Bits readBytes(const Span &span,
                                                   unsigned at,
                                                   unsigned count) {
  return {readNumber(span.data + at, count),
          span.undefined ? readNumber(span.undefined + at, count) : 0};
}

static LLVM_ATTRIBUTE_NOINLINE void
failOutput(Wave &wave, const Operand &source, unsigned lane) {
  wave.fail(FaultKind::NeverWritten,
            "a never-written value in " +
                (source ? wave.getRegisterName(RegisterRange(source).firstSlot)
                        : "LDS") +
                " reaches an output",
            lane);
}

/// Global memory is the kernel's output, so what goes there must be defined.
static LLVM_ATTRIBUTE_ALWAYS_INLINE void
writeBytes(Wave &wave, const Span &span, unsigned at, unsigned count, Bits bits,
           const Operand &source, unsigned lane) {
  if (span.undefined)
    writeNumber(span.undefined + at, count, bits.undefined);
  else if (bits.undefined & lowBits(8 * count))
    return failOutput(wave, source, lane);
  writeNumber(span.data + at, count, bits.value);
}

/// The `bytes` bytes that a lane reads, or fewer at the end of memory if they
/// are the first guess of a widened atomic.
static LLVM_ATTRIBUTE_ALWAYS_INLINE Span startRead(const Lane &lane,
                                                   const Location &location,
                                                   unsigned bytes) {
  if (!bytes)
    return {};
  Wave &wave = lane.wave;
  Span span = access(wave, location, bytes, false, lane.number, [&] {
    return wave.group.races->idioms.get(wave.pc).guesses;
  });
  span.size = std::min<uint64_t>(span.size, bytes);
  if (span.data && span.writable)
    lane.checker.touch(location, span.size, lane.number);
  return span;
}

/// Stores a dword or less, `at` bytes into the `span` of `location`.
static LLVM_ATTRIBUTE_ALWAYS_INLINE void
storeBytes(const Lane &lane, const Location &location, const Span &span,
           unsigned at, unsigned count, Bits bits, const Operand &source = {}) {
  uint64_t changed = readNumber(span.data + at, count) ^ bits.value;
  lane.checker.touch({location.space, location.address + at}, count,
                     lane.number, !(changed & lowBits(8 * count)));
  writeBytes(lane.wave, span, at, count, bits, source, lane.number);
}

unsigned VectorAccess::getBytesInRange(const Location &location) const {
  if (location.inRange >= shape.bytes)
    return shape.bytes;
  return action == Action::Atomic ? 0 : location.inRange & ~3u;
}

void VectorAccess::load(const Lane &lane, const Location &location,
                        const Operand &data) const {
  Wave &wave = lane.wave;
  Span span = startRead(lane, location, getBytesInRange(location));
  if (shape.bytes >= 4) {
    for (unsigned at = 0; at < shape.bytes; at += 4)
      wave.writeLane(data.reg + at / 4, lane.number,
                     at < span.size
                         ? readBytes(span, at, std::min<unsigned>(4, span.size))
                         : Bits());
    return;
  }
  Bits bits = span.data ? readBytes(span, 0, span.size) : Bits();
  if (shape.isSigned)
    bits = {uint64_t(signExtend(bits.value, 8 * shape.bytes)),
            uint64_t(signExtend(bits.undefined, 8 * shape.bytes))};
  uint32_t mask = shape.isHalf ? 0xffffu << shape.shift : ~0u;
  wave.writeLane(data.reg, lane.number,
                 {bits.value << shape.shift, bits.undefined << shape.shift},
                 mask);
  if (wave.chip.d16LoadsClobber)
    wave.writeLane(data.reg, lane.number, {0, ~0u}, ~mask);
}

/// Each lane has a dword of LDS, or four, from M0 on.
void VectorAccess::loadToLds(const Lane &lane, const Location &location) const {
  Wave &wave = lane.wave;
  Span from = startRead(lane, location, getBytesInRange(location));
  uint64_t base = wave.readDefined(Operand::scalar(slot::m0), "an address");
  Location target = {Space::Lds,
                     uint32_t(base + addressing.offset +
                              lane.number * (shape.bytes > 4 ? 16 : 4))};
  unsigned written = std::max(4u, shape.bytes);
  Span to = access(wave, target, written, true, lane.number);
  for (unsigned at = 0; to.data && at < written; at += 4) {
    Bits bits;
    if (at < from.size)
      bits = readBytes(from, at, std::min<unsigned>(4, from.size));
    if (shape.isSigned)
      bits.value = signExtend(bits.value, 8 * shape.bytes);
    storeBytes(lane, target, to, at, 4, bits);
  }
}

/// The instruction's offset applies to both addresses.
void VectorAccess::copyAsynchronously(const Lane &lane,
                                      const Location &location) const {
  Location source = location;
  Location target = {
      Space::Lds,
      uint32_t(lane.wave.readDefined(ldsAddress, "an address", lane.number) +
               addressing.offset)};
  if (action == Action::StoreFromLds)
    std::swap(source, target);
  Span from = startRead(lane, source, shape.bytes);
  Span to = access(lane.wave, target, shape.bytes, true, lane.number);
  unsigned count = std::min(4u, shape.bytes);
  for (unsigned at = 0; from.data && to.data && at < shape.bytes; at += 4)
    storeBytes(lane, target, to, at, count, readBytes(from, at, count));
}

void VectorAccess::store(const Lane &lane, const Location &location,
                         const Operand &data) const {
  unsigned bytes = getBytesInRange(location);
  Span span =
      bytes ? access(lane.wave, location, bytes, true, lane.number) : Span();
  for (unsigned at = 0; span.data && at < bytes; at += 4) {
    unsigned reg = data.reg + at / 4;
    Bits bits = {lane.wave.getLanes(Values, reg)[lane.number] >> shape.shift,
                 lane.wave.getLanes(Undefined, reg)[lane.number] >>
                     shape.shift};
    storeBytes(lane, location, span, at, std::min(4u, bytes), bits,
               data.slice(at / 4));
  }
}

/// The bytes that a widened atomic leaves alone may be another wave's.
static void touchChangedBytes(const Lane &lane, const Location &location,
                              unsigned bytes, uint64_t changed) {
  for (unsigned at = 0; at < bytes; ++at) {
    Location byte = {location.space, location.address + at};
    if (changed >> 8 * at & 0xff)
      lane.checker.touch(byte, 1, lane.number);
    else
      lane.checker.peek(byte);
  }
}

void VectorAccess::update(const Lane &lane, const Location &location,
                          const Part &part, Bits data) const {
  Wave &wave = lane.wave;
  unsigned bytes = getBytesInRange(location);
  if (bytes && location.address % bytes)
    return wave.fail(FaultKind::BadAccess,
                     "an atomic is not aligned to its " + Twine(bytes) +
                         " bytes",
                     lane.number);
  wave.group.hasCommunicated |= location.space == Space::Global;
  Span span;
  if (bytes)
    span = access(wave, location, bytes, true, lane.number,
                  [&] { return atomic.mayBeWidened; });
  Bits old;
  if (span.data) {
    unsigned inside = std::min<uint64_t>(bytes, span.size);
    old = readBytes(span, 0, inside);
    Bits other = wave.read(second, lane.number);
    Bits updated = {atomic.apply(old.value, data.value, other.value),
                    data.undefined};
    if (atomic.mayBeWidened && !atomic.compares) {
      // Of an and, or or xor, a bit is known if no unknown bit can change it.
      updated.undefined = 0;
      for (uint64_t a : {old.value, old.value ^ old.undefined})
        for (uint64_t b : {data.value, data.value ^ data.undefined})
          updated.undefined |= atomic.apply(a, b, 0) ^ updated.value;
    } else if (!atomic.overwrites &&
               (old.undefined | data.undefined | other.undefined)) {
      updated.undefined = ~uint64_t(0);
    }
    // The bytes past the end read as zeros. To change them is a fault.
    if (updated.value & lowBits(8 * bytes) & ~lowBits(8 * inside))
      access(wave, location, bytes, true, lane.number);
    if (atomic.mayBeWidened)
      touchChangedBytes(lane, location, inside, old.value ^ updated.value);
    else
      lane.checker.touch(location, bytes, lane.number);
    writeBytes(wave, span, 0, inside, updated,
               other.undefined ? second : part.data, lane.number);
  }
  if (part.result)
    wave.writeElement(part.result, lane.number, 0, 8 * shape.bytes, old);
}

void VectorAccess::describe(Builder &builder) {
  using Does = MemoryOperation::Action;
  bool isCopy = action == Action::LoadToLds || action == Action::StoreFromLds;
  bool isLoad = action == Action::Load || action == Action::LoadToLds;
  Does does = action == Action::Atomic ? Does::Update
              : isLoad                 ? Does::Read
                                       : Does::Write;
  inGlobal = MemoryOperation::inGlobal(builder, does, shape.bytes);
  inLds = MemoryOperation::inLds(!isCopy  ? does
                                 : isLoad ? Does::Write
                                          : Does::Read,
                                 shape.bytes);
  inGlobal.returns = inLds.returns = bool(result);
  if (result)
    inGlobal.counter = Counter::Load;
  if (!isCopy)
    return;
  if (ldsAddress)
    inGlobal.counter = isLoad ? Counter::AsyncLoad : Counter::AsyncStore;
  inGlobal.isDetached = bool(ldsAddress);
  inLds.isDetached = true;
  inLds.counter = inGlobal.counter;
  inLds.atomicity = Atomicity::None;
}

void VectorAccess::issue(Wave &wave, const Location *locations) const {
  RegisterRange loaded = wave.current->loads;
  Counter counter = inGlobal.counter;
  if (addressing.kind != Kind::Flat)
    return wave.issue(addressing.kind == Kind::Lds ? Counter::Lds : counter,
                      loaded);

  // A flat access needs a wait on the counter of each memory that it reaches.
  bool reachesLds = false, reachesOther = false;
  forEachLane(wave.getExec(), [&](unsigned lane) {
    (locations[lane].space == Space::Lds ? reachesLds : reachesOther) = true;
  });
  bool countsInBoth = wave.chip.countsFlatInOrder() || !wave.getExec();
  if (reachesLds || countsInBoth)
    wave.issue(Counter::Lds, reachesLds ? loaded : RegisterRange());
  if (reachesLds && reachesOther) {
    wave.counters.issue(counter, loaded, wave.executed);
    wave.step.queues |= 1 << getQueueIndex(wave.chip, counter);
  } else if (reachesOther || countsInBoth) {
    wave.issue(counter, reachesOther ? loaded : RegisterRange());
  }
}

/// Whether all of `lanes` go to one address, as they do for a flag or a
/// counter.
static bool isUniform(const Location *locations, uint64_t lanes) {
  bool agree = true;
  forEachLane(lanes, [&](unsigned lane) {
    agree &= locations[lane].address == locations[countr_zero(lanes)].address;
  });
  return agree;
}

void VectorAccess::operator()(Wave &wave) const {
  Location locations[maxLanes];
  addressing.locate(wave, locations);
  issue(wave, locations);
  uint64_t exec = wave.getExec();
  uint64_t chosen =
      isBlock ? wave.readDefined(Operand::scalar(slot::m0), "an address")
              : ~uint64_t(0);
  if (wave.group.modelsCycles && exec)
    for (const Part &part : parts)
      addAccessCost(wave.step, wave.chip, {locations, wave.size}, exec,
                    part.offset, shape.bytes, action == Action::Load);
  MemoryOperation operation = inLds;
  if (operation.atomicity == Atomicity::Unlikely &&
      (addressing.kind == Kind::Lds || addressing.kind == Kind::Flat) &&
      isUniform(locations, exec))
    operation.atomicity = Atomicity::Possible;
  AccessChecker checker(wave, inGlobal, operation);
  auto forEachPart = [&](auto body) {
    forEachLane(exec, [&](unsigned number) {
      Lane lane = {wave, checker, number};
      for (unsigned index = 0; index < parts.size(); ++index) {
        if (wave.hasFailed() || !(chosen >> index & 1))
          continue;
        const Location &first = locations[number];
        Location location = {first.space, first.address + parts[index].offset,
                             first.inRange};
        if (location.space != Space::Global)
          location.address = uint32_t(location.address);
        body(lane, location, index);
      }
    });
  };
  if (action == Action::Load) {
    forEachPart([&](const Lane &lane, const Location &location, unsigned i) {
      load(lane, location, parts[i].data);
    });
  } else if (action == Action::Store) {
    forEachPart([&](const Lane &lane, const Location &location, unsigned i) {
      store(lane, location, parts[i].data);
    });
  } else if (action == Action::Atomic) {
    Bits data[2];
    forEachPart([&](const Lane &lane, const Location &location, unsigned i) {
      // What the first part returns may land on the data of the second.
      if (i == 0)
        for (auto [index, part] : enumerate(parts))
          data[index] = wave.read(part.data, lane.number);
      update(lane, location, parts[i], data[i]);
    });
  } else {
    forEachPart([&](const Lane &lane, const Location &location, unsigned) {
      ldsAddress ? copyAsynchronously(lane, location)
                 : loadToLds(lane, location);
    });
  }
  if (transposition && exec)
    transposition->apply(wave, result);
}

/// Reads the words of an opcode's name that follow LOAD or STORE. Any that is
/// not known here makes it another kind of instruction.
static std::optional<Shape> parseShape(StringRef words) {
  Shape shape;
  for (StringRef word : split(words, '_')) {
    std::optional<Type> type =
        StringSwitch<std::optional<Type>>(word)
            .Cases({"BYTE", "UBYTE"}, Type{Type::Unsigned, 8})
            .Case("SBYTE", Type{Type::Signed, 8})
            .Cases({"SHORT", "USHORT"}, Type{Type::Unsigned, 16})
            .Case("SSHORT", Type{Type::Signed, 16})
            .Cases({"DWORD", "BLOCK"}, Type{Type::Unsigned, 32})
            .Case("DWORDX2", Type{Type::Unsigned, 64})
            .Case("DWORDX3", Type{Type::Unsigned, 96})
            .Case("DWORDX4", Type{Type::Unsigned, 128})
            .Default(Type::parse(word));
    if (type) {
      shape.bytes = type->bits / 8;
      shape.isSigned = type->kind == Type::Signed;
    } else if (word == "D16") {
      shape.isHalf = true;
    } else if (word == "HI") {
      shape.shift = 16;
    } else if (!is_contained({"SADDR", "SVS", "ST", "VBUFFER", "OFFSET",
                              "OFFEN", "IDXEN", "BOTHEN", "ADDTID", "LDS",
                              "MONITOR", "ASYNC", "TO", "FROM"},
                             word)) {
      return std::nullopt;
    }
  }
  return shape.bytes ? std::optional(shape) : std::nullopt;
}

/// The registers that a store or an atomic sends to memory.
static Operand getData(Builder &builder, Kind kind) {
  if (kind == Kind::Lds)
    return builder.get(OperandName::data0, Field::Src1);
  return builder.get(OperandName::vdata,
                     kind == Kind::Buffer ? Field::Dst : Field::Src1);
}

static Operand getResult(Builder &builder, Kind kind) {
  return builder.get(kind == Kind::Buffer ? OperandName::vdata
                                          : OperandName::vdst,
                     Field::Dst);
}

/// Gives an LDS instruction with two addresses its second part.
static void addSecondPart(Builder &builder, VectorAccess &access,
                          unsigned stride) {
  unsigned bytes = access.shape.bytes, dwords = bytes / 4;
  access.parts[0].offset =
      builder.getImmediate(OperandName::offset0) * stride * bytes;
  Part part = {
      builder.read(OperandName::data1, Field::Src2),
      unsigned(builder.getImmediate(OperandName::offset1) * stride * bytes)};
  if (access.result)
    (part.data ? part.result : part.data) = access.result.slice(dwords, dwords);
  access.parts.push_back(part);
}

/// Removes the 2 or 2ST64 of an instruction with two addresses, and returns the
/// elements in a unit of its offsets, or 0.
static unsigned consumeStride(StringRef &name) {
  return name.consume_front("2ST64") ? 64 : name.consume_front("2");
}

static std::optional<VectorAccess> buildAtomic(Builder &builder, Kind kind,
                                               StringRef name) {
  bool isExchange = name.consume_front("WRXCHG");
  unsigned stride = consumeStride(name);
  std::optional<Atomic> atomic =
      findAtomic(((isExchange ? "SWAP" : "") + name).str());
  if (!atomic)
    return std::nullopt;
  VectorAccess access = {Addressing(builder, kind, atomic->bytes),
                         VectorAccess::Action::Atomic,
                         {atomic->bytes}};
  access.atomic = *atomic;
  unsigned dwords = atomic->bytes / 4;
  Operand data = builder.reads(getData(builder, kind));
  access.parts = {{data.slice(0, dwords)}};
  if (name.contains("_RTN")) {
    access.result =
        getResult(builder, kind).slice(0, stride ? 2 * dwords : dwords);
    access.parts[0].result = access.result.slice(0, dwords);
    builder.instruction.loads = access.result;
  }
  if (stride)
    addSecondPart(builder, access, stride);
  else if (data.dwords > dwords)
    access.second = data.slice(dwords, dwords);
  else
    access.second = builder.read(OperandName::data1, Field::Src2);
  if (atomic->compares)
    builder.instruction.compares =
        atomic->comparesFirst ? access.parts[0].data : access.second;
  return access;
}

/// ds_append and ds_consume move the counter at M0 by the active lanes.
static void buildLdsCounter(Builder &builder, int step) {
  Operand base = builder.reads(Operand::scalar(slot::m0));
  Operand result = getResult(builder, Kind::Lds);
  builder.instruction.loads = result;
  unsigned offset = builder.getImmediate(OperandName::offset);
  auto operation = MemoryOperation::inLds(MemoryOperation::Action::Update, 4);
  operation.returns = true;
  builder.instruction.execute = [=](Wave &wave) {
    wave.issue(Counter::Lds, result);
    uint64_t exec = wave.getExec();
    uint64_t address = uint16_t(wave.readDefined(base, "an address")) + offset;
    Span span = access(wave, {Space::Lds, address}, 4, true, std::nullopt);
    if (!span.data)
      return;
    AccessChecker(wave, {}, operation)
        .touch({Space::Lds, address}, 4, std::nullopt);
    Bits old = readBytes(span, 0, 4);
    writeBytes(wave, span, 0, 4,
               {old.value + step * popcount(exec), old.undefined ? ~0u : 0}, {},
               0);
    forEachLane(exec,
                [&](unsigned lane) { wave.writeLane(result.reg, lane, old); });
  };
}

/// `name` is what follows LOAD, STORE, READ or WRITE.
static std::optional<VectorAccess> buildTransfer(Builder &builder, Kind kind,
                                                 StringRef name, bool isLoad) {
  std::optional<Transposition> transposition = findTransposition(builder.name);
  unsigned stride = consumeStride(name);
  std::optional<Shape> shape =
      transposition ? Shape{transposition->bytes} : parseShape(name.substr(1));
  if (!shape)
    return std::nullopt;

  using Action = VectorAccess::Action;
  VectorAccess access = {Addressing(builder, kind, shape->bytes),
                         isLoad ? Action::Load : Action::Store, *shape};
  access.transposition = transposition;
  if (name.starts_with("_ASYNC_")) {
    access.action = isLoad ? Action::LoadToLds : Action::StoreFromLds;
    access.ldsAddress = builder.reads(isLoad ? getResult(builder, kind)
                                             : getData(builder, kind));
    access.parts = {{}};
    return access;
  }
  if (name.contains("_LDS_")) {
    builder.reads(Operand::scalar(slot::m0));
    access.action = Action::LoadToLds;
    access.parts = {{}};
    return isLoad ? std::optional(access) : std::nullopt;
  }

  Operand data = isLoad ? getResult(builder, kind) : getData(builder, kind);
  unsigned dwords = divideCeil(shape->bytes, 4);
  if (data.kind != Operand::Vector || data.dwords < dwords)
    return std::nullopt;
  data.shift = shape->shift;
  if (isLoad) {
    access.result = data;
    bool keepsHalf = shape->isHalf && !builder.chip.d16LoadsClobber;
    builder.instruction.loads =
        keepsHalf ? RegisterRange(data, 16)
                  : RegisterRange({Operand::Vector, data.dwords, 0, data.reg});
  } else {
    builder.reads(data, 8 * shape->bytes);
  }
  access.parts = {{data}};
  if (stride)
    addSecondPart(builder, access, stride);
  if (name.starts_with("_BLOCK")) {
    builder.reads(Operand::scalar(slot::m0));
    if (access.addressing.scale != 1)
      builder.lacks("a scaled offset in a block transfer");
    access.isBlock = true;
    for (unsigned i = 1; i < data.dwords; ++i)
      access.parts.push_back({data.slice(i), 4 * i});
  }
  return access;
}

/// A typed access to one 32-bit number converts nothing, and so is a plain one.
static std::string getUntypedName(Builder &builder) {
  enum { unsigned32 = 20, float32 = 22 };
  int64_t format = builder.getImmediate(OperandName::format);
  auto [before, after] = builder.name.split("_FORMAT_X_");
  if (builder.chip.generation < 11 || format < unsigned32 || format > float32 ||
      after.empty() || !before.consume_front("T"))
    return builder.name.str();
  return (before + "_DWORD_" + after).str();
}

bool gcn::sim::buildVectorMemory(Builder &builder) {
  std::string opcodeName = getUntypedName(builder);
  auto [family, name] = StringRef(opcodeName).split('_');
  auto kind = StringSwitch<std::optional<Kind>>(family)
                  .Case("FLAT", Kind::Flat)
                  // Outside a cluster, there is no one to share a load with.
                  .Cases({"GLOBAL", "CLUSTER"}, Kind::Global)
                  .Case("SCRATCH", Kind::Scratch)
                  .Case("BUFFER", Kind::Buffer)
                  .Case("DS", Kind::Lds)
                  .Default(std::nullopt);
  if (!kind)
    return false;
  if (builder.getImmediate(OperandName::gds))
    builder.lacks("GDS");
  if (name.contains("_TFE"))
    builder.lacks("tfe");

  if (name == "APPEND" || name == "CONSUME") {
    buildLdsCounter(builder, name == "APPEND" ? 1 : -1);
    return true;
  }

  std::optional<VectorAccess> access;
  if (name.consume_front("LOAD") || name.consume_front("READ"))
    access = buildTransfer(builder, *kind, name, true);
  else if (name.consume_front("STORE") || name.consume_front("WRITE"))
    access = buildTransfer(builder, *kind, name, false);
  else if (*kind == Kind::Lds || name.consume_front("ATOMIC_"))
    access = buildAtomic(builder, *kind, name);
  if (!access)
    return false;
  builder.reads(builder.getLaneMask(slot::exec));
  access->describe(builder);
  builder.instruction.execute = *access;
  return true;
}
