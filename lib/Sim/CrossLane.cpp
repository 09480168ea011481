//===- CrossLane.cpp - Move values between lanes --------------------------===//

#include "Alu.h"
#include "Builder.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;

using LaneBits = std::array<Bits, maxLanes>;

/// The lane that `lane` reads under a DPP control, -1 for none, and nothing
/// for a control that does not exist.
static std::optional<int> getDppSource(unsigned control, int lane, int size) {
  int row = lane & ~15, column = lane & 15, amount = control & 15;
  auto inRow = [&](int at) { return at >= 0 && at < 16 ? row + at : -1; };
  if (control < 0x100)
    return (lane & ~3) + int(control >> 2 * (lane & 3) & 3);
  switch (control & ~15u) {
  case 0x100: // row_shl
    return inRow(column + amount);
  case 0x110: // row_shr
    return inRow(column - amount);
  case 0x120: // row_ror
    return inRow((column - amount) & 15);
  case 0x150: // row_share, row_newbcast
    return inRow(amount);
  case 0x160: // row_xmask
    return inRow(column ^ amount);
  }
  switch (control) {
  case 0x130: // wave_shl
    return lane + 1 < size ? lane + 1 : -1;
  case 0x134: // wave_rol
    return (lane + 1) % size;
  case 0x138: // wave_shr
    return lane - 1;
  case 0x13c: // wave_ror
    return (lane + size - 1) % size;
  case 0x140: // row_mirror
    return lane ^ 15;
  case 0x141: // row_half_mirror
    return lane ^ 7;
  case 0x142: // row_bcast:15
    return row - 1;
  case 0x143: // row_bcast:31
    return lane >= 32 ? 31 : -1;
  }
  return std::nullopt;
}

std::optional<LaneMap> gcn::sim::getLaneMap(Builder &builder) {
  LaneMap map;
  int size = builder.chip.waveSize;
  int64_t fetchInactive = builder.getImmediate(OperandName::fi);
  if (builder.has(OperandName::dpp8)) {
    // Here `fi` is the code that marks the encoding.
    constexpr int64_t dpp8FetchInactive = 0xea;
    uint32_t selectors = builder.getImmediate(OperandName::dpp8);
    for (int lane = 0; lane < size; ++lane)
      map.sources[lane] = (lane & ~7) + (selectors >> 3 * (lane & 7) & 7);
    map.readsZero = true;
    map.readsInactive = fetchInactive == dpp8FetchInactive;
    return map;
  }
  if (!builder.has(OperandName::dpp_ctrl))
    return std::nullopt;

  unsigned control = builder.getImmediate(OperandName::dpp_ctrl);
  unsigned rows = builder.getImmediate(OperandName::row_mask);
  unsigned banks = builder.getImmediate(OperandName::bank_mask);
  map.enabled = 0;
  for (int lane = 0; lane < size; ++lane) {
    std::optional<int> source = getDppSource(control, lane, size);
    if (!source)
      builder.reject(FaultKind::IllegalInstruction, "no such DPP control");
    map.sources[lane] = source.value_or(-1);
    map.enabled |= uint64_t(rows >> lane / 16 & banks >> lane / 4 % 4 & 1)
                   << lane;
  }
  map.readsZero = builder.getImmediate(OperandName::bound_ctrl);
  map.readsInactive = fetchInactive;
  return map;
}

static LaneBits readAll(const Wave &wave, const Operand &operand) {
  LaneBits bits;
  for (unsigned lane = 0; lane < wave.size; ++lane)
    bits[lane] = wave.read(operand, lane);
  return bits;
}

static constexpr Bits unknown = {0, lowBits(32)};

/// The vector register that an instruction writes lane by lane.
static Operand getVectorResult(Builder &builder,
                               OperandName name = OperandName::vdst,
                               Field field = Field::Dst) {
  Operand result = builder.get(name, field);
  if (result.kind != Operand::Vector)
    builder.reject(FaultKind::IllegalInstruction, "the result is not a VGPR");
  return result;
}

static void buildReadLane(Builder &builder) {
  Operand source = builder.read(OperandName::src0);
  Operand selector = builder.read(OperandName::src1);
  Operand result = builder.writes(builder.get(OperandName::vdst, Field::Dst));
  if (!selector)
    builder.reads(builder.getLaneMask(slot::exec));
  builder.instruction.execute = [=](Wave &wave) {
    Bits lane = selector ? wave.read(selector)
                         : Bits{uint64_t(countr_zero(wave.getExec()))};
    wave.writeScalar(result, lane.undefined % wave.size
                                 ? unknown
                                 : wave.read(source, lane.value % wave.size));
  };
}

static void buildWriteLane(Builder &builder) {
  Operand source = builder.read(OperandName::src0);
  Operand selector = builder.read(OperandName::src1);
  Operand result = builder.writes(getVectorResult(builder));
  builder.instruction.execute = [=](Wave &wave) {
    unsigned lane = wave.readDefined(selector, "a lane number") % wave.size;
    wave.writeLane(result.reg, lane, wave.read(source));
  };
}

/// v_permlane16, v_permlanex16, their _var forms, and v_permlane64.
static void buildPermuteRows(Builder &builder, unsigned flippedLanes) {
  Operand source = builder.read(OperandName::src0);
  Operand low = builder.read(OperandName::src1, Field::Src1);
  Operand high = builder.read(OperandName::src2, Field::Src2);
  Operand result = builder.writes(getVectorResult(builder));
  // The two op_sel bits stand for fi and bound_ctrl.
  bool readsInactive =
      !low ||
      (builder.getImmediate(OperandName::src0_modifiers) & modifier::opSel);
  bool readsZero =
      builder.getImmediate(OperandName::src1_modifiers) & modifier::opSel;
  builder.instruction.execute = [=](Wave &wave) {
    if (flippedLanes >= wave.size)
      return;
    LaneBits values = readAll(wave, source);
    uint64_t exec = wave.getExec();
    forEachLane(exec, [&](unsigned lane) {
      Bits selector = {lane};
      unsigned shift = high ? 4 * (lane % 8) : 0;
      if (low)
        selector = wave.read(high && lane % 16 >= 8 ? high : low, lane);
      unsigned from =
          ((lane & ~15) ^ flippedLanes) | (selector.value >> shift & 15);
      if (selector.undefined >> shift & 15)
        wave.writeLane(result.reg, lane, unknown);
      else if (readsInactive || exec >> from & 1)
        wave.writeLane(result.reg, lane, values[from]);
      else if (readsZero)
        wave.writeLane(result.reg, lane, {});
    });
  };
}

/// Swaps the odd groups of `distance` lanes of one register with the even
/// groups of another. The manuals do not say what an inactive lane supplies.
static void buildSwapRows(Builder &builder, unsigned distance) {
  Operand first = builder.writes(builder.reads(getVectorResult(builder)));
  Operand second = builder.writes(
      builder.reads(getVectorResult(builder, OperandName::src0, Field::Src0)));
  builder.instruction.execute = [=](Wave &wave) {
    LaneBits odd = readAll(wave, first), even = readAll(wave, second);
    uint64_t exec = wave.getExec();
    forEachLane(exec, [&](unsigned lane) {
      bool isOdd = lane & distance;
      unsigned other = lane ^ distance;
      wave.writeLane(isOdd ? first.reg : second.reg, lane,
                     exec >> other & 1 ? (isOdd ? even : odd)[other] : unknown);
    });
  };
}

/// The lane that v_permlane_bcast, _up, _down or _xor reads, within groups of
/// `width` lanes. A lane whose source is outside reads itself.
static unsigned getGroupSource(char kind, unsigned lane, uint32_t selector,
                               unsigned width) {
  unsigned first = lane & ~(width - 1);
  if (kind == 'B')
    return first + selector % width;
  if (kind == 'U')
    return selector <= lane - first ? lane - selector : lane;
  uint64_t source = kind == 'D' ? uint64_t(lane) + selector : lane ^ selector;
  return source < first + width ? source : lane;
}

/// gfx1250's shuffles. v_permlane_idx_gen gives the address for a ds_bpermute.
static void buildPermuteGroups(Builder &builder) {
  char kind = builder.name[strlen("V_PERMLANE_")];
  Operand source = builder.read(OperandName::src0);
  Operand selector = builder.read(OperandName::src1, Field::Src1);
  Operand size =
      kind == 'I' ? selector : builder.read(OperandName::src2, Field::Src2);
  Operand result = builder.writes(getVectorResult(builder));
  builder.instruction.execute = [=](Wave &wave) {
    uint32_t width = wave.readDefined(size, "a lane number");
    uint32_t amount = wave.readDefined(selector, "a lane number");
    if (!isPowerOf2_32(width) || width > wave.size)
      return wave.fail(FaultKind::Unsupported,
                       "the simulator lacks groups of " + Twine(width) +
                           " lanes");
    LaneBits values = readAll(wave, source);
    forEachLane(wave.getExec(), [&](unsigned lane) {
      Bits own = values[lane];
      wave.writeLane(result.reg, lane,
                     kind == 'I'
                         ? Bits{4 * getGroupSource('B', lane, own.value, width),
                                own.undefined % width * 4}
                         : values[getGroupSource(kind, lane, amount, width)]);
    });
  };
}

static unsigned getSwizzleSource(unsigned pattern, unsigned lane) {
  unsigned half = lane & 32, mask = pattern & 31;
  lane &= 31;
  if (pattern >= 0xe000) // FFT
    return half | (reverseBits<uint32_t>(lane) >> 27 >> popcount(mask)) |
           (lane & mask);
  if (pattern >= 0xc000) { // rotate
    unsigned amount = pattern >> 5 & 31;
    unsigned moved = pattern & 0x400 ? lane - amount : lane + amount;
    return half | (lane & mask) | (moved & ~mask & 31);
  }
  if (pattern & 0x8000) // within four lanes
    return half | (lane & ~3) | (pattern >> 2 * (lane & 3) & 3);
  return half | (((lane & mask) | (pattern >> 5 & 31)) ^ (pattern >> 10 & 31));
}

/// These go through the LDS unit without touching LDS. An inactive lane
/// supplies zero.
static void buildLdsPermute(Builder &builder) {
  Operand address = builder.read(OperandName::addr);
  Operand data = builder.read(OperandName::data0, Field::Src1);
  Operand result = getVectorResult(builder);
  builder.instruction.loads = result;
  unsigned offset = builder.getImmediate(OperandName::offset);
  bool pushes = builder.name == "DS_PERMUTE_B32";
  bool readsInactive = builder.name.contains("_FI_");
  unsigned span = builder.chip.getLdsPermuteSpan();
  builder.instruction.execute = [=](Wave &wave) {
    LaneBits values = readAll(wave, data ? data : address), results = {};
    uint64_t exec = wave.getExec();
    forEachLane(exec, [&](unsigned lane) {
      Bits index = data ? wave.readElement(address, lane, 0, 32) : Bits();
      unsigned other =
          data ? (lane & ~(span - 1)) | (index.value + offset) / 4 % span
               : getSwizzleSource(offset, lane);
      if (index.undefined % (4 * span)) {
        if (pushes)
          wave.readDefined(address, "a lane number", lane);
        results[lane] = unknown;
      } else if (pushes) {
        results[other] = values[lane];
      } else if (readsInactive || exec >> other & 1) {
        results[lane] = values[other];
      }
    });
    wave.issue(Counter::Lds, result);
    forEachLane(exec, [&](unsigned lane) {
      wave.writeLane(result.reg, lane, results[lane]);
    });
  };
}

bool gcn::sim::buildCrossLane(Builder &builder) {
  using Build = void (*)(Builder &);
  Build build =
      StringSwitch<Build>(builder.name)
          .Cases({"V_READLANE_B32", "V_READFIRSTLANE_B32"}, buildReadLane)
          .Case("V_WRITELANE_B32", buildWriteLane)
          .Cases({"V_PERMLANE16_B32", "V_PERMLANE16_VAR_B32"},
                 [](Builder &b) { buildPermuteRows(b, 0); })
          .Cases({"V_PERMLANEX16_B32", "V_PERMLANEX16_VAR_B32"},
                 [](Builder &b) { buildPermuteRows(b, 16); })
          .Case("V_PERMLANE64_B32", [](Builder &b) { buildPermuteRows(b, 32); })
          .StartsWith("V_PERMLANE_", buildPermuteGroups)
          .Case("V_PERMLANE16_SWAP_B32",
                [](Builder &b) { buildSwapRows(b, 16); })
          .Case("V_PERMLANE32_SWAP_B32",
                [](Builder &b) { buildSwapRows(b, 32); })
          .Cases({"DS_SWIZZLE_B32", "DS_PERMUTE_B32", "DS_BPERMUTE_B32",
                  "DS_BPERMUTE_FI_B32"},
                 buildLdsPermute)
          .Default(nullptr);
  if (build)
    build(builder);
  return build;
}
