//===- SGPRWaits.cpp - Waits for SGPRs that LLVM's passes lose ------------===//
//
// Once the vector ALU has read a pair of SGPRs, a later write to the pair must
// be awaited before it is read.
//
// On gfx120x (RDNA4 ISA 5.7), `amdgpu-wait-sgpr-hazards` forgets a scalar write
// of VCC where it meets a vector write: from another path, or to the other
// half. On gfx11 the rule is for the masks of 64 lanes, and LLVM takes a scalar
// load for the write that follows the read, though it adds no wait for that.
// Nor does it look beyond a call or a return.
//
//===----------------------------------------------------------------------===//

#include "ForwardFlow.h"
#include "LostWaits.h"
#include "gcn/Machine/Errata.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace gcn;

/// In the immediate of `s_wait_alu`, a field of zero waits.
static constexpr int64_t scalarWrites = 1, vectorWrites = 2, noWait = 0xff9f;

namespace {
struct VCCState {
  bool merge(const VCCState &other) {
    bool grows = other.isExposed > isExposed || other.byScalar & ~byScalar ||
                 other.byVector & ~byVector;
    isExposed |= other.isExposed;
    byScalar |= other.byScalar;
    byVector |= other.byVector;
    return grows;
  }
  void wait(int64_t fields) {
    if (fields & scalarWrites)
      byScalar = 0;
    if (fields & vectorWrites)
      byVector = 0;
  }
  /// Returns the fields that must be awaited first.
  int64_t issue(const MachineInstr &instr);

  /// The vector ALU may have read VCC.
  bool isExposed = false;
  /// The halves, as bits, that each ALU may still be writing.
  unsigned byScalar = 0, byVector = 0;
};
} // namespace

static constexpr unsigned bothHalves = 3;

/// An implicit operand that the opcode lacks only tells LLVM what is live.
static unsigned getHalves(const MachineInstr &instr, bool areWritten) {
  Span vcc = PhysReg::vcc(64).getSpan(), low = PhysReg::vcc(32).getSpan();
  const MCInstrDesc &desc = instr.getDesc();
  bool isInOpcode = any_of(
      areWritten ? desc.implicit_defs() : desc.implicit_uses(),
      [&](MCPhysReg reg) { return PhysReg(reg).getSpan().overlaps(vcc); });
  unsigned halves = 0;
  for (const MachineOperand &operand : instr.operands()) {
    if (!operand.isReg() || !operand.getReg() ||
        operand.isDef() != areWritten || (operand.isImplicit() && !isInOpcode))
      continue;
    Span span = PhysReg(operand.getReg()).getSpan();
    if (span.overlaps(vcc))
      halves |= span == vcc ? bothHalves : span == low ? 1 : 2;
  }
  return halves;
}

static bool leavesFunction(const MachineInstr &instr) {
  return instr.isCall() ||
         (instr.isReturn() && instr.getOpcode() != opcode::S_ENDPGM);
}

int64_t VCCState::issue(const MachineInstr &instr) {
  unsigned opcode = instr.getOpcode();
  if (opcode == opcode::S_WAITCNT_DEPCTR)
    wait(~instr.getOperand(0).getImm());
  if (awaitsSGPRWrites(opcode))
    wait(scalarWrites | vectorWrites);
  bool isVector = hasFormat(opcode, Format::VALU);
  if (!isVector && !hasFormat(opcode, Format::SALU))
    return 0;

  unsigned read = getHalves(instr, /*areWritten=*/false);
  // Before the scalar ALU reads VCC, the hardware waits for the vector ALU.
  if (read && !isVector)
    wait(vectorWrites);
  isExposed |= read && isVector;
  // The other function may read it at once.
  if (leavesFunction(instr))
    read = bothHalves;
  int64_t fields = (read & byScalar ? scalarWrites : 0) |
                   (read & byVector ? vectorWrites : 0);
  wait(fields);
  isExposed |= instr.isCall();

  if (isExposed) {
    unsigned written = getHalves(instr, /*areWritten=*/true);
    (isVector ? byVector : byScalar) |= written;
    (isVector ? byScalar : byVector) &= ~written;
  }
  return fields;
}

void gcn::restoreVCCWaits(MachineFunction &function) {
  VCCState atEntry;
  atEntry.isExposed =
      function.getFunction().getCallingConv() != CallingConv::AMDGPU_KERNEL;
  auto walk = [](MachineBasicBlock &block, VCCState &state, bool repairs) {
    for (MachineInstr &instr : block.instrs())
      if (int64_t fields = state.issue(instr); fields && repairs)
        BuildMI(block, instr, instr.getDebugLoc(),
                getDesc(opcode::S_WAITCNT_DEPCTR))
            .addImm(noWait & ~fields);
  };
  repairAlongPaths(function, atEntry, walk);
}

namespace {
/// The halves of SGPRs that the vector ALU may have read as a mask, and those
/// of them that a load has written since.
struct MaskState {
  bool merge(const MaskState &other) {
    bool grows = other.read.test(read) || other.loaded.test(loaded);
    read |= other.read;
    loaded |= other.loaded;
    return grows;
  }
  /// Returns whether a wait must follow.
  bool issue(const MachineInstr &instr);

  BitVector read{Span::vgprBegin}, loaded{Span::vgprBegin};
};
} // namespace

bool MaskState::issue(const MachineInstr &instr) {
  bool needsWait = false;
  for (const MachineOperand &operand : instr.operands()) {
    PhysReg reg(operand.isReg() ? operand.getReg().id() : 0);
    Span span = reg ? reg.getSpan() : Span();
    if (!reg || reg.isExec() || span.end() > Span::vgprBegin)
      continue;
    if (operand.isUse() && span.size == 4 &&
        hasFormat(instr.getOpcode(), Format::VALU))
      read.set(span.begin, span.end());
    for (unsigned half :
         seq(span.begin, operand.isDef() ? span.end() : span.begin))
      if (instr.mayLoad()) {
        loaded[half] = read[half];
      } else if (hasFormat(instr.getOpcode(), Format::SALU)) {
        needsWait |= loaded[half];
        read[half] = loaded[half] = false;
      }
  }
  return needsWait;
}

void gcn::restoreMaskWaits(MachineFunction &function) {
  auto walk = [](MachineBasicBlock &block, MaskState &state, bool repairs) {
    auto wait = [&](MachineBasicBlock::iterator before, const DebugLoc &line) {
      if (repairs)
        BuildMI(block, before, line, getDesc(opcode::S_WAITCNT_DEPCTR))
            .addImm(noWait & ~scalarWrites);
    };
    for (MachineInstr &instr : block)
      if (leavesFunction(instr) && std::exchange(state, {}).read.any())
        wait(instr, instr.getDebugLoc());
      else if (state.issue(instr))
        wait(std::next(MachineBasicBlock::iterator(instr)),
             instr.getDebugLoc());
  };
  if (function.getSubtarget().checkFeatures("+wavefrontsize64"))
    repairAlongPaths(function, MaskState(), walk);
}

void gcn::drainAtUnknownCode(MachineFunction &function) {
  constexpr int64_t vectorResults = 0xf000;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instr : make_early_inc_range(block)) {
      auto drain = [&](bool isAfter) {
        BuildMI(block, std::next(MachineBasicBlock::iterator(instr), isAfter),
                instr.getDebugLoc(), getDesc(opcode::S_WAITCNT_DEPCTR))
            .addImm(noWait & ~vectorResults);
      };
      if (leavesFunction(instr))
        drain(/*isAfter=*/false);
      if (!instr.isInlineAsm() ||
          StringRef(instr.getOperand(0).getSymbolName()).trim().empty())
        continue;
      for (bool isAfter : {false, true})
        if (any_of(instr.explicit_operands(),
                   [&](const MachineOperand &operand) {
                     return operand.isReg() && operand.isDef() == isAfter &&
                            PhysReg(operand.getReg()).isVector();
                   }))
          drain(isAfter);
    }
}
