//===- Atomics.cpp - Atomic updates ---------------------------------------===//

#include "Access.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

/// The cache policy that makes an atomic return the old value.
static constexpr int64_t returnsOld = 1;

namespace {
struct AtomicNames {
  unsigned opcode;
  /// In the buffer intrinsic, in the instructions for memory, and for LDS.
  llvm::StringLiteral intrinsic, name, ldsName, ldsType;
};
} // namespace

static constexpr AtomicNames atomics[] = {
    {G_ATOMICRMW_XCHG, "swap", "SWAP", "WRXCHG", "B"},
    {G_ATOMICRMW_ADD, "add", "ADD", "ADD", "U"},
    {G_ATOMICRMW_SUB, "sub", "SUB", "SUB", "U"},
    {G_ATOMICRMW_AND, "and", "AND", "AND", "B"},
    {G_ATOMICRMW_OR, "or", "OR", "OR", "B"},
    {G_ATOMICRMW_XOR, "xor", "XOR", "XOR", "B"},
    {G_ATOMICRMW_MAX, "smax", "SMAX", "MAX", "I"},
    {G_ATOMICRMW_MIN, "smin", "SMIN", "MIN", "I"},
    {G_ATOMICRMW_UMAX, "umax", "UMAX", "MAX", "U"},
    {G_ATOMICRMW_UMIN, "umin", "UMIN", "MIN", "U"},
    {G_ATOMICRMW_UINC_WRAP, "inc", "INC", "INC", "U"},
    {G_ATOMICRMW_UDEC_WRAP, "dec", "DEC", "DEC", "U"},
    {G_ATOMICRMW_USUB_COND, "cond.sub.u32", "COND_SUB_U32", "COND_SUB", "U"},
    {G_ATOMICRMW_USUB_SAT, "sub.clamp.u32", "CSUB", "SUB_CLAMP", "U"},
    {G_ATOMICRMW_FADD, "fadd", "ADD", "ADD", "F"},
    {G_ATOMICRMW_FMAX, "fmax", "MAX", "MAX", "F"},
    {G_ATOMICRMW_FMIN, "fmin", "MIN", "MIN", "F"},
    {G_ATOMIC_CMPXCHG, "cmpswap", "CMPSWAP", "CMPST", "B"}};

static const AtomicNames &getAtomicNames(InstOp op) {
  StringRef last = getIntrinsic(op).split(".atomic.").second;
  return *llvm::find_if(atomics, [&](const AtomicNames &names) {
    return names.opcode == op.getOpcode() ||
           names.intrinsic == (last.ends_with("bf16") ? "fadd" : last);
  });
}

/// "F16" or "BF16" for a packed sum; otherwise empty.
static StringRef getPackedFormat(InstOp op) {
  if (getIntrinsic(op).ends_with("bf16"))
    return "BF16";
  return getAtomicNames(op).ldsType == "F" && getShape(op->getResult(0)).lanes
             ? "F16"
             : "";
}

LogicalResult select::emitAtomic(Selector &s, InstOp op, Address address,
                                 Value value, Value expected, int64_t policy) {
  const AtomicNames &names = getAtomicNames(op);
  bool returns = !op->use_empty(), isWide = getWidth(value) == 64;
  StringRef packed = getPackedFormat(op);
  if (address.prefix == "DS_") {
    // gfx11 renamed the instruction, and swapped its operands.
    bool isRenamed = expected && s.chip.hasOpcode(DS_CMPSTORE_B32_gfx9);
    bool isExpectedFirst = expected && !isRenamed;
    address.inputs.push_back(
        {OperandName::data0, s.toVector(isExpectedFirst ? expected : value)});
    if (expected)
      address.inputs.push_back(
          {OperandName::data1, s.toVector(isExpectedFirst ? value : expected)});
    std::string type = packed.empty()
                           ? (names.ldsType + (isWide ? "64" : "32")).str()
                           : packed.str();
    return emitAccess(
        s, op, address,
        Twine(packed.empty() ? "" : "PK_") +
            (isRenamed ? "CMPSTORE" : names.ldsName) +
            (returns || names.opcode == G_ATOMICRMW_XCHG ? "_RTN_" : "_") +
            type);
  }
  Value data = expected ? s.makeTuple(s.getType(Bank::VGPR, isWide ? 4 : 2),
                                      {value, expected})
                        : s.toVector(value);
  address.inputs.push_back({returns && address.prefix == "BUFFER_"
                                ? OperandName::vdata_in
                                : OperandName::vdata,
                            data});
  std::string name =
      !packed.empty()        ? ("PK_" + names.name + "_" + packed).str()
      : names.ldsType != "F" ? (names.name + (isWide ? "_X2" : "")).str()
      : isWide               ? (names.name + "_F64").str()
      : names.opcode == G_ATOMICRMW_FADD ? "ADD_F32"
                                         : ("F" + names.name).str();
  return emitAccess(s, op, address, "ATOMIC_" + name, returns ? "_RTN" : "",
                    {{OperandName::cpol, (policy & ~returnsOld) | returns}});
}

static LogicalResult convertAtomic(Selector &s, InstOp op) {
  bool swaps = op.getOpcode() == G_ATOMIC_CMPXCHG;
  return emitAtomic(s, op,
                    matchAddress(s, op->getOperand(0),
                                 getAddressKind(getAccess(op).addressSpace)),
                    op->getOperand(1 + swaps),
                    swaps ? op->getOperand(1) : nullptr);
}

Rules select::getAtomicRules() {
  std::string ops;
  for (const AtomicNames &names : atomics)
    ops += getOpcodeName(names.opcode).drop_front(strlen("G_")).lower() + " | ";
  return {{"atomic", ops + "gcn.atomic.pk.add.bf16",
           "global, flat or LDS; returning only if the result is used",
           convertAtomic}};
}
