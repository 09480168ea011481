//===- Wave.cpp - Moves between lanes, barriers and hints -----------------===//

#include "Selector.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

static LogicalResult convertLaneRead(Selector &s, InstOp op) {
  Type word = s.getType(Bank::SGPR);
  Value source = s.toVector(op->getOperand(0));
  if (op->getNumOperands() == 1)
    return s.replace(
        op, s.build(V_READFIRSTLANE_B32, word, {source})->getResult(0));
  Source lane = resolve(op->getOperand(1));
  return s.replace(
      op, s.build(V_READLANE_B32, word,
                  {source,
                   lane.value ? Input(lane.value)
                              : Input(lane.constant & (s.chip.getLanes() - 1))})
              ->getResult(0));
}

static LogicalResult convertLaneWrite(Selector &s, InstOp op) {
  Source lane = resolve(op->getOperand(1));
  Input where = lane.value ? Input(lane.value)
                           : Input(lane.constant & (s.chip.getLanes() - 1));
  // M0 does not count against the constant bus here.
  if (lane.value && s.chip.getConstantBusLimit(V_WRITELANE_B32) < 2)
    where = buildCopy(s.builder, op.getLoc(),
                      RegType::get(op.getContext(), PhysReg::m0()), lane.value);
  return s.replace(op, s.build(V_WRITELANE_B32, s.getType(Bank::VGPR),
                               {s.toRegister(op->getOperand(0)), where,
                                s.toVector(op->getOperand(2))})
                           ->getResult(0));
}

static LogicalResult convertDPP(Selector &s, InstOp op) {
  ArrayRef<Operand> controls = getArguments(op).take_back(4);
  Type word = s.getType(Bank::VGPR);
  Value source = s.toVector(op->getOperands().back());
  // With bound_ctrl, a lane that has no source gets zero.
  bool keepsZero =
      getConstant(op->getOperand(0)) == 0u && op->getNumOperands() == 2;
  bool fillsAll = controls[1].getImmediate() == 15 &&
                  controls[2].getImmediate() == 15 &&
                  (controls[3].getImmediate() || keepsZero);
  Value old = fillsAll ? s.getUndef(word)
              : isInVGPR(op->getOperand(0))
                  ? op->getOperand(0)
                  : s.materialize(op->getOperand(0), word);
  return s.replace(
      op, s.build(V_MOV_B32_dpp, word, {old, source},
                  {{OperandName::dpp_ctrl, controls[0].getImmediate()},
                   {OperandName::row_mask, controls[1].getImmediate()},
                   {OperandName::bank_mask, controls[2].getImmediate()},
                   {OperandName::bound_ctrl,
                    fillsAll || controls[3].getImmediate()}})
              ->getResult(0));
}

/// The allocator turns all lanes on for what lies between these two.
static LogicalResult convertSetInactive(Selector &s, InstOp op) {
  Type word = s.getType(Bank::VGPR);
  return s.replace(op, s.build(V_SET_INACTIVE_B32, word,
                               {s.toVector(op->getOperand(0)),
                                s.materialize(op->getOperand(1), word),
                                s.getUndef(s.getType(Bank::LaneMask))})
                           ->getResult(0));
}

static LogicalResult convertWholeWave(Selector &s, InstOp op) {
  Value source = op->getOperand(0);
  Type word = s.getType(op->getResult(0));
  // A scalar too may have been read from a lane that is not active.
  return s.replace(op, resolve(source).value
                           ? s.build(STRICT_WWM, word, {source})->getResult(0)
                           : s.materialize(source, word));
}

/// The two switches are encoded as modifiers of the first two sources.
static LogicalResult convertRowPermute(Selector &s, InstOp op) {
  ArrayRef<Operand> switches = getArguments(op).take_back(2);
  auto asModifier = [&](unsigned index) {
    return switches[index].getImmediate() ? LowFromHigh : 0u;
  };
  Opcode opcode =
      s.ifPresent(getIntrinsic(op).ends_with("x16") ? V_PERMLANEX16_B32_e64
                                                    : V_PERMLANE16_B32_e64);
  return s.replace(op, s.vector(opcode, {{op->getOperand(1), asModifier(0)},
                                         {op->getOperand(2), asModifier(1)},
                                         op->getOperand(3),
                                         op->getOperand(0)}));
}

static LogicalResult convertRowSwap(Selector &s, InstOp op) {
  Opcode opcode =
      s.ifPresent(getIntrinsic(op).contains("32") ? V_PERMLANE32_SWAP_B32_e64
                                                  : V_PERMLANE16_SWAP_B32_e64);
  ArrayRef<Operand> switches = getArguments(op).take_back(2);
  InstOp inst =
      s.vectorInst(opcode, {op->getOperand(0), op->getOperand(1)},
                   {{OperandName::fi, switches[0].getImmediate()},
                    {OperandName::bound_ctrl, switches[1].getImmediate()}});
  return inst ? s.replace(op, {inst->getResult(0), inst->getResult(1)})
              : failure();
}

/// These go through the LDS crossbar, but touch no memory.
static LogicalResult convertCrossbar(Selector &s, InstOp op) {
  Type word = s.getType(Bank::VGPR);
  if (op->getNumOperands() == 1)
    return s.replace(
        op, s.build(DS_SWIZZLE_B32, word, {s.toVector(op->getOperand(0))},
                    {{OperandName::offset,
                      getArguments(op)[1].getImmediate() & 0xffff}})
                ->getResult(0));
  auto [lane, offset] = splitOffset(s, op->getOperand(0), AddressKind::LDS);
  return s.replace(
      op, s.build(getIntrinsic(op).ends_with("bpermute") ? DS_BPERMUTE_B32
                                                         : DS_PERMUTE_B32,
                  word, {s.toVector(lane), s.toVector(op->getOperand(1))},
                  {{OperandName::offset, offset}})
              ->getResult(0));
}

/// The intrinsic's name and immediates are the instruction's.
static LogicalResult convertControl(Selector &s, InstOp op) {
  std::string name = getOpcodeStem(op).substr(strlen("V_"));
  Opcode opcode = s.find(name);
  for (StringRef suffix : {"_IMM", "_B32"})
    opcode = opcode ? opcode : s.find(name + suffix);
  if (!opcode || op->getNumOperands())
    return failure();
  auto types = llvm::map_to_vector(
      op->getResults(), [&](Value result) { return s.getType(result); });
  InstOp inst =
      s.build(*opcode, types, llvm::to_vector_of<Input>(getArguments(op)));
  inst.getProperties().flags |= op.getProperties().flags;
  return s.replace(op, llvm::to_vector_of<Value>(inst->getResults()));
}

static LogicalResult convertRegisterWrite(Selector &s, InstOp op) {
  Source value = resolve(op->getOperand(0));
  // LLVM's verifier wants this field with its sign.
  int64_t field =
      llvm::SignExtend64<16>(getArguments(op).front().getImmediate());
  if (!value.value) {
    s.build(S_SETREG_IMM32_B32, {}, {value.constant, field});
    return success();
  }
  Value word =
      isScalar(value.value)
          ? value.value
          : s.build(V_READFIRSTLANE_B32, s.getType(Bank::SGPR), {value.value})
                ->getResult(0);
  s.build(S_SETREG_B32, {}, {word, field});
  return success();
}

static LogicalResult convertTrap(Selector &s, InstOp op) {
  constexpr int abort = 2, breakpoint = 3;
  bool aborts = getIntrinsic(op) == "llvm.trap";
  s.build(S_TRAP, {}, {aborts ? abort : breakpoint});
  if (!aborts || !s.facts.mayIgnoreTrap)
    return success();
  // What the handler would do: tell the queue that a wave aborted, and halt.
  constexpr int getDoorbell = 128, doorbellBits = 0x3ff, waveAborted = 0x400,
                interrupt = 1, fatalHalt = 5;
  Type word = s.getType(Bank::SGPR);
  Value message = s.build(S_SENDMSG_RTN_B32, word, {getDoorbell})->getResult(0);
  message = s.build(S_AND_B32, word, {message, doorbellBits})->getResult(0);
  message = s.build(S_OR_B32, word, {message, waveAborted})->getResult(0);
  s.build(S_SENDMSG, {},
          {interrupt,
           buildCopy(s.builder, op.getLoc(),
                     RegType::get(op.getContext(), PhysReg::m0()), message)});
  s.build(S_SETHALT, {}, {fatalHalt});
  return success();
}

Rules select::getWaveRules() {
  // clang-format off
  return {
    {"read-lane", "amdgcn.readfirstlane | amdgcn.readlane",
     "the one of that name", convertLaneRead},
    {"write-lane", "amdgcn.writelane", "`v_writelane_b32`", convertLaneWrite},
    {"dpp", "amdgcn.update.dpp | amdgcn.mov.dpp",
     "a move, where its one use does not take it as a modifier", convertDPP},
    {"set-inactive", "amdgcn.set.inactive", "the start of whole-wave code",
     convertSetInactive},
    {"whole-wave", "amdgcn.strict.wwm | amdgcn.wwm", "its end",
     convertWholeWave},
    {"permute-row", "amdgcn.permlane16 | amdgcn.permlanex16",
     "the one of that name", convertRowPermute},
    {"swap-rows", "amdgcn.permlane16.swap | amdgcn.permlane32.swap",
     "the one of that name", convertRowSwap},
    // In a wave of 32, v_permlane64_b32 leaves its result unwritten.
    {"swap-no-halves", "amdgcn.permlane64(a)", "v_mov_b32(a)",
     [](const Match &match) { return match.chip.getLanes() == 32; }},
    {"swap-halves", "amdgcn.permlane64(a)", "v_permlane64_b32(a)"},
    {"crossbar", "amdgcn.ds.bpermute | amdgcn.ds.permute | amdgcn.ds.swizzle",
     "with an offset folded in", convertCrossbar},
    {"control",
     "amdgcn.s.barrier | amdgcn.s.barrier.signal | amdgcn.s.barrier.wait | "
     "amdgcn.wave.barrier | amdgcn.sched.barrier | amdgcn.iglp.opt | "
     "amdgcn.sched.group.barrier | amdgcn.s.setprio | amdgcn.s.sleep | "
     "amdgcn.s.nop | amdgcn.s.waitcnt | amdgcn.s.wait.dscnt | "
     "amdgcn.s.wait.loadcnt | amdgcn.s.wait.storecnt | amdgcn.s.wait.kmcnt | "
     "amdgcn.s.getreg | amdgcn.s.memtime | amdgcn.s.memrealtime",
     "the one of that name", convertControl},
    {"setreg", "amdgcn.s.setreg",
     "`s_setreg`; nothing in such a kernel moves to another block",
     convertRegisterWrite},
    {"trap", "llvm.trap | llvm.debugtrap",
     "`s_trap`, and a message and a halt where that may do nothing",
     convertTrap}};
  // clang-format on
}
