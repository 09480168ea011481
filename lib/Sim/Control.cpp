//===- Control.cpp - Branches, waits and modes ----------------------------===//

#include "Builder.h"
#include "HostCalls.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;

using Build = void (*)(Builder &);

static unsigned getShortImmediate(Builder &builder) {
  return uint16_t(builder.getImmediate(OperandName::simm16));
}

static void buildNothing(Builder &builder) {
  builder.instruction.execute = [](Wave &) {};
}

static void buildTrap(Builder &builder) {
  builder.reject(FaultKind::Trap, "the kernel traps");
}

//===----------------------------------------------------------------------===//
// Branches
//===----------------------------------------------------------------------===//

static int64_t getBranchDistance(Builder &builder) {
  return 4 * signExtend(getShortImmediate(builder), 16);
}

static void buildBranch(Builder &builder) {
  StringRef name = builder.name;
  Operand condition = Operand::constant(1);
  if (name.contains("SCC"))
    condition = Operand::scalar(slot::scc);
  else if (name != "S_BRANCH")
    condition =
        builder.getLaneMask(name.contains("VCC") ? slot::vcc : slot::exec);
  builder.reads(condition);
  bool onZero = name.ends_with("0") || name.ends_with("CZ");
  int64_t distance = getBranchDistance(builder);
  builder.instruction.execute = [=](Wave &wave) {
    // One written bit that is set decides the branch.
    Bits bits = wave.read(condition);
    bool isZero = !(bits.value & ~bits.undefined);
    if (isZero)
      wave.readDefined(condition, "a branch");
    if (isZero == onZero)
      wave.nextPc += distance;
  };
}

/// Saves the address of the next instruction, jumps, or both.
static void buildJump(Builder &builder) {
  StringRef name = builder.name;
  bool isRelative = name == "S_ADD_PC_I64";
  bool links = name != "S_SETPC_B64" && !isRelative;
  Operand link = links ? builder.writes(builder.get(0, Field::Dst)) : Operand();
  Operand target = Operand::constant(0);
  if (name == "S_CALL_B64")
    target.value = getBranchDistance(builder);
  else if (name != "S_GETPC_B64")
    target = builder.reads(builder.get(links, Field::Src0));
  if (isRelative && builder.instruction.size == 8)
    target.value = signExtend(target.value, 32);
  isRelative |= name == "S_CALL_B64" || name == "S_GETPC_B64";
  builder.instruction.execute = [=](Wave &wave) {
    uint64_t address = wave.readDefined(target, "a branch");
    wave.writeScalar(link, {imageBase + wave.nextPc});
    wave.nextPc = isRelative ? wave.nextPc + address : address - imageBase;
  };
}

//===----------------------------------------------------------------------===//
// Waits
//===----------------------------------------------------------------------===//

namespace {
struct Limit {
  Counter counter;
  unsigned count;
};
} // namespace

static SmallVector<Limit, 4> getLimits(Builder &builder) {
  StringRef name = builder.name;
  unsigned bits = getShortImmediate(builder);
  // gfx12 keeps s_waitcnt, but ignores its operand.
  if (name == "S_WAIT_IDLE" ||
      (name == "S_WAITCNT" && builder.chip.hasScalarCounter()))
    return {{Counter::Load, 0},      {Counter::Store, 0},
            {Counter::Lds, 0},       {Counter::Scalar, 0},
            {Counter::AsyncLoad, 0}, {Counter::AsyncStore, 0}};
  if (name == "S_WAIT_ASYNCCNT")
    return {{Counter::AsyncLoad, bits & 63}, {Counter::AsyncStore, bits & 63}};
  if (name == "S_WAITCNT" && builder.chip.generation >= 11)
    return {{Counter::Load, bits >> 10}, {Counter::Lds, bits >> 4 & 63}};
  if (name == "S_WAITCNT")
    return {
        {Counter::Load, (bits & 15) | bits >> 14 << 4},
        {Counter::Lds, bits >> 8 & (builder.chip.hasStoreCounter() ? 63 : 15)}};

  Counter counter =
      StringSwitch<Counter>(name)
          .Cases({"S_WAITCNT_LGKMCNT", "S_WAIT_DSCNT"}, Counter::Lds)
          .Case("S_WAITCNT_VSCNT", Counter::Store)
          .StartsWith("S_WAIT_STORECNT", Counter::Store)
          .Case("S_WAIT_KMCNT", Counter::Scalar)
          .Default(Counter::Load);
  if (name.ends_with("CNT_DSCNT"))
    return {{counter, bits >> 8 & 63}, {Counter::Lds, bits & 63}};
  return {{counter, bits}};
}

static void buildWait(Builder &builder) {
  if (builder.get(OperandName::sdst, Field::Src0).isRegister())
    builder.lacks("a wait count in a register");
  for (Limit limit : getLimits(builder))
    builder.instruction.timing.limits.emplace_back(
        getQueueIndex(builder.chip, limit.counter), std::min(limit.count, 63u));
  builder.instruction.execute = [limits = getLimits(builder)](Wave &wave) {
    for (Limit limit : limits)
      wave.wait(limit.counter, limit.count);
  };
}

//===----------------------------------------------------------------------===//
// Hardware registers and messages
//===----------------------------------------------------------------------===//

namespace {
/// The operand of s_getreg and s_setreg.
struct HardwareField {
  explicit HardwareField(unsigned bits)
      : id(bits & 63), shift(bits >> 6 & 31),
        mask(lowBits((bits >> 11) + 1) << shift) {}

  unsigned id, shift;
  uint32_t mask;
};
} // namespace

static constexpr uint32_t vgprMsbMask = 0xff << mode::vgprMsbShift;

static void setMode(Wave &wave, uint32_t value, uint32_t mask) {
  wave.modeRegister = (wave.modeRegister & ~mask) | (value & mask);
}

/// Clocks count the wave's instructions, so that runs repeat exactly.
static uint64_t readClock(const Wave &wave) { return wave.executed; }

static void buildGetRegister(Builder &builder) {
  HardwareField field(getShortImmediate(builder));
  Operand result = builder.writes(builder.get(0, Field::Dst));
  HardwareRegister kind =
      builder.chip.getHardwareRegister(field.id, field.mask);
  if (kind == HardwareRegister::Unknown || kind == HardwareRegister::Scheduling)
    builder.lacks("hardware register " + Twine(field.id));
  builder.instruction.execute = [=](Wave &wave) {
    uint32_t value = kind == HardwareRegister::Mode       ? wave.modeRegister
                     : kind == HardwareRegister::ClockLow ? readClock(wave)
                     : kind == HardwareRegister::ClockHigh
                         ? readClock(wave) >> 32
                         : 0;
    wave.writeScalar(result, {(value & field.mask) >> field.shift});
  };
}

static void buildSetRegister(Builder &builder) {
  HardwareField field(getShortImmediate(builder));
  Operand source = builder.reads(builder.get(0, Field::Src0));
  HardwareRegister kind =
      builder.chip.getHardwareRegister(field.id, field.mask);
  if (kind == HardwareRegister::Scheduling)
    return buildNothing(builder);
  if (kind != HardwareRegister::Mode)
    builder.lacks("hardware register " + Twine(field.id));
  // gfx1250 takes the VGPR-MSB bits from the immediate whatever field it
  // names, and LLVM relies on that.
  bool setsMsbs =
      builder.chip.hasGfx1250Insts && builder.name == "S_SETREG_IMM32_B32";
  builder.instruction.dropsNextVgprMsb = setsMsbs;
  builder.instruction.execute = [=](Wave &wave) {
    Bits bits = wave.read(source);
    if (bits.undefined << field.shift & field.mask)
      wave.readDefined(source, "the MODE register");
    setMode(wave, bits.value << field.shift, field.mask);
    if (setsMsbs)
      setMode(wave, bits.value, vgprMsbMask);
  };
}

static void buildSetFloatMode(Builder &builder) {
  unsigned shift = builder.name == "S_ROUND_MODE" ? mode::roundingShift
                                                  : mode::denormalShift;
  unsigned bits = getShortImmediate(builder);
  builder.instruction.execute = [=](Wave &wave) {
    setMode(wave, bits << shift, 15 << shift);
  };
}

static void buildSetVgprMsb(Builder &builder) {
  // The immediate has the result's bits last, and MODE has them first.
  uint32_t msbs = rotl<uint8_t>(getShortImmediate(builder), 2);
  builder.instruction.execute = [=](Wave &wave) {
    if (wave.previous && wave.previous->dropsNextVgprMsb)
      wave.fail(FaultKind::DroppedVgprMsb,
                "the hardware drops an s_set_vgpr_msb that directly follows "
                "an s_setreg_imm32_b32 to MODE");
    setMode(wave, msbs << mode::vgprMsbShift, vgprMsbMask);
  };
}

/// M0 holds the index in bits 0 to 7, and the operands it moves in 12 to 15.
static void buildIndexMode(Builder &builder) {
  StringRef action = builder.name.rsplit('_').second;
  bool isOn = action == "ON", isOff = action == "OFF";
  Operand m0 = Operand::scalar(slot::m0), index, operands;
  if (isOn || action == "IDX")
    index = builder.reads(builder.get(0, Field::Src0));
  if (isOn || action == "MODE")
    operands = builder.get(isOn, Field::Src0);
  if (!isOff)
    builder.writes(m0);
  builder.instruction.execute = [=](Wave &wave) {
    Bits bits = wave.read(m0), low = wave.read(index);
    uint64_t changed = (index ? 0xff : 0) | (operands ? 0xf000 : 0);
    wave.writeScalar(m0,
                     {(bits.value & ~changed) | (low.value & 0xff) |
                          (operands.value & 15) << 12,
                      (bits.undefined & ~changed) | (low.undefined & 0xff)});
    if (isOn || isOff)
      setMode(wave, isOn ? ~0u : 0, mode::gprIndexing);
  };
}

static void buildClock(Builder &builder) {
  Operand result = builder.get(0, Field::Dst);
  bool isImmediate = builder.name == "S_GET_SHADER_CYCLES_U64";
  if (isImmediate)
    builder.writes(result);
  else
    builder.instruction.loads = result;
  builder.instruction.execute = [=](Wave &wave) {
    if (!isImmediate)
      wave.issue(Counter::Scalar, result);
    wave.writeScalar(result, {readClock(wave)});
  };
}

/// A wave sleeps while it waits for the host. The atomics of such a call soon
/// leave the launch to one thread.
static void buildSleep(Builder &builder) {
  builder.instruction.execute = [](Wave &wave) {
    if (wave.group.hostCalls && !wave.group.memory.footprint)
      wave.group.hostCalls->serve(wave);
  };
}

static void buildMessage(Builder &builder) {
  constexpr unsigned deallocateVgprs = 3, getDoorbell = 128, getRealtime = 131;
  bool returns = builder.name.contains("RTN");
  unsigned message = builder.get(returns, Field::Src0).value & 0xff;
  if (returns && message == getRealtime)
    return buildClock(builder);
  // LLVM's stand-in for s_trap on gfx11 starts by asking for the doorbell.
  if (returns && message == getDoorbell)
    return buildTrap(builder);
  if (returns || message != deallocateVgprs || !builder.chip.deallocatesVgprs())
    builder.lacks("message " + Twine(message));
  buildNothing(builder);
}

bool gcn::sim::buildControl(Builder &builder) {
  Build build =
      StringSwitch<Build>(builder.name)
          .Case("S_NOP", buildNothing)
          .Case("S_TRAP", buildTrap)
          .Case("S_SLEEP", buildSleep)
          .Case("S_CODE_END",
                [](Builder &b) {
                  b.reject(FaultKind::IllegalInstruction,
                           "execution runs past the end of the code");
                })
          .Case("S_BRANCH", buildBranch)
          .StartsWith("S_CBRANCH_SCC", buildBranch)
          .StartsWith("S_CBRANCH_VCC", buildBranch)
          .StartsWith("S_CBRANCH_EXEC", buildBranch)
          .Cases({"S_GETPC_B64", "S_SETPC_B64", "S_SWAPPC_B64", "S_CALL_B64",
                  "S_ADD_PC_I64"},
                 buildJump)
          .Cases({"S_WAITCNT", "S_WAITCNT_VMCNT", "S_WAITCNT_VSCNT",
                  "S_WAITCNT_LGKMCNT", "S_WAIT_IDLE", "S_WAIT_LOADCNT",
                  "S_WAIT_STORECNT", "S_WAIT_DSCNT", "S_WAIT_KMCNT",
                  "S_WAIT_LOADCNT_DSCNT", "S_WAIT_STORECNT_DSCNT"},
                 buildWait)
          .Case("S_WAIT_ASYNCCNT", buildWait)
          .Case("S_GETREG_B32", buildGetRegister)
          .Cases({"S_SETREG_B32", "S_SETREG_IMM32_B32"}, buildSetRegister)
          .Cases({"S_ROUND_MODE", "S_DENORM_MODE"}, buildSetFloatMode)
          .Case("S_SET_VGPR_MSB", buildSetVgprMsb)
          .StartsWith("S_SET_GPR_IDX_", buildIndexMode)
          .Cases({"S_MEMTIME", "S_MEMREALTIME", "S_GET_SHADER_CYCLES_U64"},
                 buildClock)
          .Cases({"S_SENDMSG", "S_SENDMSG_RTN_B32", "S_SENDMSG_RTN_B64"},
                 buildMessage)
          // Hints about timing, caches and hazards, none of which changes a
          // value, and waits for kinds of operation that never start here.
          .Cases({"V_NOP", "V_PIPEFLUSH", "S_CLAUSE", "S_DELAY_ALU",
                  "S_WAITCNT_DEPCTR", "S_SLEEP_VAR", "S_WAKEUP", "S_SETPRIO",
                  "S_SETPRIO_INC_WG", "S_VERSION", "S_INCPERFLEVEL",
                  "S_DECPERFLEVEL"},
                 buildNothing)
          .Cases({"DS_NOP", "V_CLREXCP", "S_MONITOR_SLEEP", "S_TTRACEDATA",
                  "S_TTRACEDATA_IMM"},
                 buildNothing)
          .StartsWith("S_WAKEUP_BARRIER", buildNothing)
          .StartsWith("S_ATC_PROBE", buildNothing)
          // Taken only under a debugger.
          .StartsWith("S_CBRANCH_CDBG", buildNothing)
          .Cases({"S_INST_PREFETCH", "S_ICACHE_INV", "S_DCACHE_WB",
                  "S_DCACHE_WB_VOL", "S_BUFFER_PREFETCH_DATA"},
                 buildNothing)
          .StartsWith("S_PREFETCH_", buildNothing)
          .StartsWith("GLOBAL_PREFETCH_", buildNothing)
          .StartsWith("FLAT_PREFETCH_", buildNothing)
          .Cases({"S_WAITCNT_EXPCNT", "S_WAIT_EXPCNT", "S_WAIT_SAMPLECNT",
                  "S_WAIT_BVHCNT", "S_WAIT_XCNT", "S_WAIT_TENSORCNT"},
                 buildNothing)
          .Default(nullptr);
  if (build)
    build(builder);
  return build;
}
