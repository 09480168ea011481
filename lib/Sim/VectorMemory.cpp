//===- VectorMemory.cpp - Flat, global, scratch, buffer and LDS access ----===//

#include "Addressing.h"
#include "Atomics.h"
#include "Transposition.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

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

struct VectorAccess {
  enum class Action : uint8_t { Load, LoadToLds, Store, StoreFromLds, Atomic };

  void operator()(Wave &wave) const;
  void issue(Wave &wave, const Location *locations) const;
  /// How many of the access's bytes pass the range check, which goes by dwords.
  unsigned getBytesInRange(Location location) const;
  void load(Wave &wave, Location location, unsigned lane, Operand data) const;
  void loadToLds(Wave &wave, Location location, unsigned lane) const;
  void copyAsynchronously(Wave &wave, Location location, unsigned lane) const;
  void store(Wave &wave, Location location, unsigned lane, Operand data) const;
  void update(Wave &wave, Location location, unsigned lane, const Part &part,
              Bits data) const;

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
};
} // namespace

static Bits readBytes(Span span, unsigned at, unsigned count) {
  Bits bits;
  auto copy = [&](uint64_t &to, const uint8_t *from) {
    if (count == 4)
      memcpy(&to, from, 4);
    else
      memcpy(&to, from, count);
  };
  copy(bits.value, span.data + at);
  if (span.undefined)
    copy(bits.undefined, span.undefined + at);
  return bits;
}

/// Global memory is the kernel's output, so what goes there must be defined.
static void writeBytes(Wave &wave, Span span, unsigned at, unsigned count,
                       Bits bits, const Operand &source, unsigned lane) {
  if (span.undefined)
    memcpy(span.undefined + at, &bits.undefined, count);
  else if (bits.undefined & lowBits(8 * count))
    return wave.fail(
        FaultKind::NeverWritten,
        "a never-written value in " +
            (source ? wave.getRegisterName(RegisterRange(source).firstSlot)
                    : "LDS") +
            " reaches an output",
        lane);
  memcpy(span.data + at, &bits.value, count);
}

unsigned VectorAccess::getBytesInRange(Location location) const {
  if (location.inRange >= shape.bytes)
    return shape.bytes;
  return action == Action::Atomic ? 0 : location.inRange & ~3u;
}

void VectorAccess::load(Wave &wave, Location location, unsigned lane,
                        Operand data) const {
  unsigned bytes = getBytesInRange(location);
  Span span = bytes ? access(wave, location, bytes, false, lane) : Span();
  if (shape.bytes >= 4) {
    for (unsigned at = 0; at < shape.bytes; at += 4)
      wave.writeLane(data.reg + at / 4, lane,
                     span.data && at < bytes ? readBytes(span, at, 4) : Bits());
    return;
  }
  Bits bits = span.data ? readBytes(span, 0, bytes) : Bits();
  if (shape.isSigned)
    bits = {uint64_t(signExtend(bits.value, 8 * shape.bytes)),
            uint64_t(signExtend(bits.undefined, 8 * shape.bytes))};
  uint32_t mask = shape.isHalf ? 0xffffu << shape.shift : ~0u;
  wave.writeLane(data.reg, lane,
                 {bits.value << shape.shift, bits.undefined << shape.shift},
                 mask);
  if (wave.chip.d16LoadsClobber)
    wave.writeLane(data.reg, lane, {0, ~0u}, ~mask);
}

/// Each lane has a dword of LDS, or four, from M0 on.
void VectorAccess::loadToLds(Wave &wave, Location location,
                             unsigned lane) const {
  unsigned bytes = getBytesInRange(location);
  Span from = bytes ? access(wave, location, bytes, false, lane) : Span();
  uint64_t base = wave.readDefined(Operand::scalar(slot::m0), "an address");
  uint32_t address =
      base + addressing.offset + lane * (shape.bytes > 4 ? 16 : 4);
  unsigned written = std::max(4u, shape.bytes);
  Span to = access(wave, {Space::Lds, address}, written, true, lane);
  for (unsigned at = 0; to.data && at < written; at += 4) {
    Bits bits;
    if (from.data && at < bytes)
      bits = readBytes(from, at, std::min(4u, bytes));
    if (shape.isSigned)
      bits.value = signExtend(bits.value, 8 * shape.bytes);
    writeBytes(wave, to, at, 4, bits, {}, lane);
  }
}

/// The instruction's offset applies to both addresses.
void VectorAccess::copyAsynchronously(Wave &wave, Location location,
                                      unsigned lane) const {
  bool isLoad = action == Action::LoadToLds;
  uint32_t address =
      wave.readDefined(ldsAddress, "an address", lane) + addressing.offset;
  Span global = access(wave, location, shape.bytes, !isLoad, lane);
  Span lds = access(wave, {Space::Lds, address}, shape.bytes, isLoad, lane);
  unsigned count = std::min(4u, shape.bytes);
  for (unsigned at = 0; global.data && lds.data && at < shape.bytes; at += 4)
    writeBytes(wave, isLoad ? lds : global, at, count,
               readBytes(isLoad ? global : lds, at, count), {}, lane);
}

void VectorAccess::store(Wave &wave, Location location, unsigned lane,
                         Operand data) const {
  unsigned bytes = getBytesInRange(location);
  Span span = bytes ? access(wave, location, bytes, true, lane) : Span();
  for (unsigned at = 0; span.data && at < bytes; at += 4) {
    Operand word = data.slice(at / 4);
    Bits bits = wave.read(word, lane);
    writeBytes(wave, span, at, std::min(4u, bytes),
               {bits.value >> shape.shift, bits.undefined >> shape.shift}, word,
               lane);
  }
}

void VectorAccess::update(Wave &wave, Location location, unsigned lane,
                          const Part &part, Bits data) const {
  unsigned bytes = getBytesInRange(location);
  if (bytes && location.address % bytes)
    return wave.fail(
        FaultKind::BadAccess,
        "an atomic is not aligned to its " + Twine(bytes) + " bytes", lane);
  Span span = bytes ? access(wave, location, bytes, true, lane) : Span();
  Bits old;
  if (span.data) {
    old = readBytes(span, 0, bytes);
    Bits other = wave.read(second, lane);
    Bits updated = {atomic.apply(old.value, data.value, other.value),
                    data.undefined};
    if (!atomic.overwrites &&
        (old.undefined | data.undefined | other.undefined))
      updated.undefined = ~uint64_t(0);
    writeBytes(wave, span, 0, bytes, updated,
               other.undefined ? second : part.data, lane);
  }
  if (part.result)
    wave.writeElement(part.result, lane, 0, 8 * shape.bytes, old);
}

void VectorAccess::issue(Wave &wave, const Location *locations) const {
  // Asynchronous copies have a counter of their own, which guards no register.
  if (ldsAddress)
    return;
  RegisterRange loaded = wave.current->loads;
  Counter counter =
      result || action == Action::LoadToLds ? Counter::Load : Counter::Store;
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
  if (reachesLds && reachesOther)
    wave.counters.issue(counter, loaded, wave.clock.getResultCycle());
  else if (reachesOther || countsInBoth)
    wave.issue(counter, reachesOther ? loaded : RegisterRange());
}

void VectorAccess::operator()(Wave &wave) const {
  Location locations[maxLanes];
  addressing.locate(wave, locations);
  issue(wave, locations);
  uint64_t exec = wave.getExec();
  uint64_t chosen =
      isBlock ? wave.readDefined(Operand::scalar(slot::m0), "an address")
              : ~uint64_t(0);
  forEachLane(exec, [&](unsigned lane) {
    // What the first part returns may land on the data of the second.
    Bits data[2];
    if (action == Action::Atomic)
      for (auto [index, part] : enumerate(parts))
        data[index] = wave.read(part.data, lane);
    for (auto [index, part] : enumerate(parts)) {
      if (wave.hasFailed() || !(chosen >> index & 1))
        continue;
      Location location = locations[lane];
      location.address += part.offset;
      if (location.space != Space::Global)
        location.address = uint32_t(location.address);
      if (ldsAddress)
        copyAsynchronously(wave, location, lane);
      else if (action == Action::Load)
        load(wave, location, lane, part.data);
      else if (action == Action::LoadToLds)
        loadToLds(wave, location, lane);
      else if (action == Action::Store)
        store(wave, location, lane, part.data);
      else
        update(wave, location, lane, part, data[index]);
    }
  });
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
  return access;
}

/// ds_append and ds_consume move the counter at M0 by the active lanes.
static void buildLdsCounter(Builder &builder, int step) {
  Operand base = builder.reads(Operand::scalar(slot::m0));
  Operand result = getResult(builder, Kind::Lds);
  builder.instruction.loads = result;
  unsigned offset = builder.getImmediate(OperandName::offset);
  builder.instruction.execute = [=](Wave &wave) {
    wave.issue(Counter::Lds, result);
    uint64_t exec = wave.getExec();
    uint64_t address = uint16_t(wave.readDefined(base, "an address")) + offset;
    Span span = access(wave, {Space::Lds, address}, 4, true, std::nullopt);
    if (!span.data)
      return;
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

bool gcn::sim::buildVectorMemory(Builder &builder) {
  auto [family, name] = builder.name.split('_');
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
  builder.instruction.execute = *access;
  return true;
}
