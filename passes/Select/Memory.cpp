//===- Memory.cpp - Loads, stores and atomics -----------------------------===//

#include "Selector.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

/// The cache policy that makes an atomic return the old value.
static constexpr int64_t returnsOld = 1;

namespace {
/// The address operands of an instruction, and how its name starts and ends.
struct Address {
  StringRef prefix, suffix;
  SmallVector<Named, 5> inputs;
  int64_t offset = 0;
};
} // namespace

static MemoryAccess getAccess(InstOp op) {
  ArrayRef<MemoryAttr> memory = op.getProperties().memory;
  return memory.empty() ? MemoryAccess() : memory.front().getAccess();
}

/// The word that a pair extends, as the hardware extends a lane's offset.
static Value findLaneOffset(const Selector &s, Value pair) {
  InstOp parts = s.look(pair, G_MERGE_VALUES);
  if (!parts)
    return nullptr;
  Value word = parts->getOperand(0);
  if (!s.facts.hasSignedVectorOffset ||
      parts.getProperties().flags & NotNegative)
    return getConstant(parts->getOperand(1)) == 0u ? word : nullptr;
  InstOp sign = s.look(parts->getOperand(1), G_ASHR);
  return sign && sign->getOperand(0) == word &&
                 getConstant(sign->getOperand(1)) == 31u
             ? word
             : nullptr;
}

static Address matchGlobal(Selector &s, Value base, int64_t offset) {
  auto relative = [&](Value start, Source lanes) {
    return Address{"GLOBAL_",
                   "_SADDR",
                   {{OperandName::saddr, s.toRegister(start)},
                    {OperandName::vaddr, s.toVector(lanes)}},
                   offset};
  };
  if (isScalar(base))
    return relative(base, 0);
  if (InstOp sum = s.look(base, G_ADD))
    for (unsigned index : {0, 1})
      if (Value lanes = isScalar(sum->getOperand(index))
                            ? findLaneOffset(s, sum->getOperand(!index))
                            : nullptr)
        return relative(sum->getOperand(index), lanes);
  return {"GLOBAL_", "", {{OperandName::vaddr, s.toVector(base)}}, offset};
}

static Address matchAddress(Selector &s, Value address, AddressKind kind) {
  auto [base, offset] = splitOffset(s, address, kind);
  switch (kind) {
  case AddressKind::Global:
    return matchGlobal(s, base, offset);
  case AddressKind::LDS:
    if (std::optional<uint64_t> fixed = getConstant(base);
        fixed && holdsOffset(s.chip, kind, *fixed + offset))
      return {"DS_",
              "_gfx9",
              {{OperandName::addr, s.toVector(0)}},
              int64_t(*fixed) + offset};
    return {"DS_", "_gfx9", {{OperandName::addr, s.toVector(base)}}, offset};
  case AddressKind::Scratch:
    if (InstOp object = s.look(base, G_FRAME_INDEX))
      return {"SCRATCH_",
              "_SADDR",
              {{OperandName::saddr, object.getMachineOperands()[1]}},
              offset};
    if (isScalar(base))
      return {"SCRATCH_",
              "_SADDR",
              {{OperandName::saddr, s.toRegister(base)}},
              offset};
    return {"SCRATCH_", "", {{OperandName::vaddr, s.toVector(base)}}, offset};
  default:
    return {"FLAT_", "", {{OperandName::vaddr, s.toVector(base)}}, offset};
  }
}

/// `returns` goes after the suffix, and `modifiers` beside the offset.
static LogicalResult emitAccess(Selector &s, InstOp op, const Address &address,
                                const Twine &operation, StringRef returns = "",
                                SmallVector<Modifier, 3> modifiers = {}) {
  Opcode opcode = s.find(address.prefix + operation + address.suffix + returns);
  if (!opcode && address.prefix == "DS_")
    opcode = s.find("DS_" + operation);
  if (!opcode)
    return failure();
  modifiers.push_back({OperandName::offset, address.offset});
  SmallVector<Type, 1> types;
  if (op->getNumResults())
    types.push_back(s.getType(op->getResult(0)));
  // A buffer's compare-and-swap returns the old value in half of its data.
  if (getDesc(*opcode).getNumDefs() &&
      s.chip.getOperandClass(*opcode, 0).getBits() > getBits(types[0]))
    types[0] = s.getType(Bank::VGPR, 2 * getBits(types[0]) / 32);
  InstOp inst = s.buildNamed(*opcode, types, address.inputs, modifiers);
  if (!inst->getNumResults())
    return success();
  return s.replace(op,
                   s.getPart(inst->getResult(0), 0,
                             llvm::divideCeil(getWidth(op->getResult(0)), 32)));
}

static std::string getWordsName(unsigned bytes) {
  return bytes == 4 ? "DWORD" : "DWORDX" + std::to_string(bytes / 4);
}

static std::string getLoadName(unsigned bytes, bool isSigned, bool isLDS) {
  if (isLDS)
    return (bytes >= 4 ? "READ_B"
            : isSigned ? "READ_I"
                       : "READ_U") +
           std::to_string(8 * bytes);
  return "LOAD_" + (bytes >= 4 ? getWordsName(bytes)
                               : std::string(isSigned ? "S" : "U") +
                                     (bytes == 1 ? "BYTE" : "SHORT"));
}

/// Adds the data to the address's operands. A high half needs no shift.
static std::string prepareStore(Selector &s, Address &address, Value data,
                                unsigned bytes) {
  bool isLDS = address.prefix == "DS_";
  Value word = bytes < 4 && isInVGPR(data) ? s.findHighHalf(data) : nullptr;
  address.inputs.push_back({isLDS ? OperandName::data0 : OperandName::vdata,
                            s.toVector(word ? word : data)});
  std::string name = isLDS ? "WRITE_B" + std::to_string(8 * bytes)
                           : "STORE_" + (bytes >= 4   ? getWordsName(bytes)
                                         : bytes == 1 ? "BYTE"
                                                      : "SHORT");
  return word ? name + "_D16_HI" : name;
}

static LogicalResult convertLoad(Selector &s, InstOp op) {
  MemoryAccess access = getAccess(op);
  unsigned bytes = access.shape.getBits() / 8;
  if (isScalar(op->getResult(0))) {
    auto [base, offset] =
        splitOffset(s, op->getOperand(0), AddressKind::Scalar);
    // A load that is replayed after a page fault needs its address again.
    bool keepsAddress = bytes > 4 && s.chip.hasFeature("xnack-support");
    return emitAccess(s, op,
                      {"S_",
                       keepsAddress ? "_IMM_ec" : "_IMM",
                       {{OperandName::sbase, s.toRegister(base)}},
                       offset},
                      getLoadName(bytes, false, false));
  }
  AddressKind kind = getAddressKind(access.addressSpace);
  return emitAccess(s, op, matchAddress(s, op->getOperand(0), kind),
                    getLoadName(bytes, op.getOpcode() == G_SEXTLOAD,
                                kind == AddressKind::LDS));
}

/// perm (load b), (load a)  =>  load_d16_hi b, (load a)
LogicalResult select::loadIntoHalf(Selector &s, InstOp pack) {
  constexpr uint64_t lowHalves = 0x05040100;
  auto findLoad = [&](Value half) {
    InstOp load = s.absorb(half, G_ZEXTLOAD);
    return load && load->getBlock() == pack->getBlock() &&
                   getAccess(load).shape.getBits() == 16
               ? load
               : nullptr;
  };
  InstOp high = findLoad(pack->getOperand(0));
  Value low = skipCasts(pack->getOperand(1));
  if (!s.facts.keepsOtherHalf || !high ||
      getConstant(pack->getOperand(2)) != lowHalves || !isInVGPR(low))
    return failure();
  auto rebuild = [&](InstOp load, unsigned opcode, Value other) {
    OpBuilder::InsertionGuard guard(s.builder);
    s.builder.setInsertionPoint(load);
    Type word = load->getResult(0).getType();
    InstOp partial = s.build(
        opcode, word,
        {load->getOperand(0),
         other ? other : s.build(G_IMPLICIT_DEF, word, {})->getResult(0)});
    partial.getProperties().memory = load.getProperties().memory;
    load->replaceAllUsesWith(partial);
    load.erase();
    return partial->getResult(0);
  };
  if (!s.isDefinedAfter(low, high))
    return s.replace(pack, rebuild(high, G_AMDGPU_LOAD_D16_HI, low));
  InstOp later = findLoad(pack->getOperand(1));
  return later && !s.isDefinedAfter(high->getResult(0), later)
             ? s.replace(pack,
                         rebuild(later, G_AMDGPU_LOAD_D16_LO,
                                 rebuild(high, G_AMDGPU_LOAD_D16_HI, nullptr)))
             : failure();
}

static LogicalResult convertHalfLoad(Selector &s, InstOp op) {
  AddressKind kind = getAddressKind(getAccess(op).addressSpace);
  Address address = matchAddress(s, op->getOperand(0), kind);
  address.inputs.push_back(
      {OperandName::vdst_in, s.toVector(op->getOperand(1))});
  return emitAccess(
      s, op, address,
      Twine(kind == AddressKind::LDS ? "READ_U16_D16" : "LOAD_SHORT_D16") +
          (op.getOpcode() == G_AMDGPU_LOAD_D16_HI ? "_HI" : ""));
}

static LogicalResult convertStore(Selector &s, InstOp op) {
  MemoryAccess access = getAccess(op);
  Address address =
      matchAddress(s, op->getOperand(1), getAddressKind(access.addressSpace));
  std::string name =
      prepareStore(s, address, op->getOperand(0), access.shape.getBits() / 8);
  return emitAccess(s, op, address, name);
}

static LogicalResult convertTransposingLoad(Selector &s, InstOp op) {
  // read.tr16.b64 is ds_read_b64_tr_b16, and load.tr16.b128 ds_load_tr16_b128.
  auto [verb, rest] =
      getIntrinsic(op).drop_front(strlen("llvm.amdgcn.ds.")).split('.');
  auto [element, size] = rest.split('.');
  std::string name =
      verb == "read"
          ? "READ_" + size.upper() + "_TR_B" + element.drop_front(2).str()
          : "LOAD_" + element.upper() + "_" + size.upper();
  return emitAccess(s, op, matchAddress(s, op->getOperand(0), AddressKind::LDS),
                    name);
}

//===----------------------------------------------------------------------===//
// Atomics
//===----------------------------------------------------------------------===//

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
    {G_ATOMICRMW_FADD, "fadd", "ADD", "ADD", "F"},
    {G_ATOMICRMW_FMAX, "fmax", "MAX", "MAX", "F"},
    {G_ATOMICRMW_FMIN, "fmin", "MIN", "MIN", "F"},
    {G_ATOMIC_CMPXCHG, "cmpswap", "CMPSWAP", "CMPST", "B"}};

static const AtomicNames &getAtomicNames(InstOp op) {
  StringRef last = getIntrinsic(op).rsplit('.').second;
  return *llvm::find_if(atomics, [&](const AtomicNames &names) {
    return names.opcode == op.getOpcode() ||
           names.intrinsic == (last == "bf16" ? "fadd" : last);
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

/// `expected` is null except for a compare-and-swap.
static LogicalResult emitAtomic(Selector &s, InstOp op, Address address,
                                Value value, Value expected,
                                int64_t policy = 0) {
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

//===----------------------------------------------------------------------===//
// Buffers
//===----------------------------------------------------------------------===//

/// The lanes' offset has `offset` more.
static Address matchBuffer(Selector &s, Value resource, Value lanes,
                           int64_t offset, Value waves, bool mayFold = true) {
  std::optional<uint64_t> fixed = mayFold ? getConstant(lanes) : std::nullopt;
  bool hasLanes =
      !fixed || !holdsOffset(s.chip, AddressKind::Buffer, *fixed + offset);
  bool isRenamed = s.facts.needsOffsetRegister;
  Source uniform = resolve(waves);
  Input scalarOffset =
      uniform.value || (isRenamed ? uniform.constant
                                  : !isInlineInteger(uniform.constant))
          ? Input(s.toRegister(uniform))
      : isRenamed ? Input(PhysReg::null())
                  : Input(uniform.constant);
  Address address{"BUFFER_",
                  isRenamed ? (hasLanes ? "_VBUFFER_OFFEN" : "_VBUFFER_OFFSET")
                            : (hasLanes ? "_OFFEN" : "_OFFSET"),
                  {{OperandName::srsrc, s.toRegister(resource)},
                   {OperandName::soffset, scalarOffset}},
                  hasLanes ? offset : int64_t(*fixed) + offset};
  if (hasLanes)
    address.inputs.push_back({OperandName::vaddr, s.toVector(lanes)});
  return address;
}

/// The instruction's offset moves the place in LDS too, so none is folded.
static LogicalResult convertLoadToLDS(Selector &s, InstOp op) {
  ArrayRef<Operand> arguments = getArguments(op);
  int64_t offset = arguments.end()[-2].getImmediate(),
          options = arguments.back().getImmediate();
  bool isBuffer = op->getNumOperands() == 4;
  if (!holdsOffset(s.chip, isBuffer ? AddressKind::Buffer : AddressKind::Global,
                   offset))
    return failure();
  Address address =
      isBuffer ? matchBuffer(s, op->getOperand(0), op->getOperand(2), offset,
                             op->getOperand(3), /*mayFold=*/false)
               : matchGlobal(s, op->getOperand(0), offset);
  address.inputs.push_back(
      {OperandName::unnamed,
       buildCopy(s.builder, op.getLoc(),
                 RegType::get(op.getContext(), PhysReg::m0()),
                 s.toRegister(op->getOperand(1)))});
  std::string name = getLoadName(arguments[2].getImmediate(), false, false);
  return emitAccess(
      s, op, address,
      isBuffer ? name + "_LDS" : name.insert(strlen("LOAD_"), "LDS_"), "",
      {{OperandName::cpol, options & s.facts.cachePolicyBits},
       {OperandName::swz, bool(options & s.facts.swizzleBit)}});
}

static LogicalResult convertBuffer(Selector &s, InstOp op) {
  unsigned first = op->getNumOperands() - 3,
           bytes = getAccess(op).shape.getBits() / 8;
  if (!bytes)
    return failure();
  auto [lanes, offset] =
      splitOffset(s, op->getOperand(first + 1), AddressKind::Buffer);
  Address address = matchBuffer(s, op->getOperand(first), lanes, offset,
                                op->getOperand(first + 2));
  int64_t options = getArguments(op).back().getImmediate(),
          policy = options & s.facts.cachePolicyBits;
  if (first && op->getNumResults())
    return emitAtomic(s, op, address, op->getOperand(0),
                      first == 2 ? op->getOperand(1) : nullptr, policy);
  std::string name = first ? prepareStore(s, address, op->getOperand(0), bytes)
                           : getLoadName(bytes, false, false);
  return emitAccess(s, op, address, name, "",
                    {{OperandName::cpol, policy},
                     {OperandName::swz, bool(options & s.facts.swizzleBit)}});
}

void select::populateMemoryPatterns(Conversions &patterns) {
  patterns.insert(
      patterns.end(),
      {{{G_LOAD, G_ZEXTLOAD, G_SEXTLOAD},
        {},
        "scalar, global, flat, scratch or LDS; merged, with a scalar base and "
        "an offset",
        convertLoad},
       {{G_STORE}, {}, "likewise, also from a high half", convertStore},
       {{G_AMDGPU_LOAD_D16_LO, G_AMDGPU_LOAD_D16_HI},
        {},
        "a load into one half, in place of a load and a `perm`",
        convertHalfLoad},
       {llvm::map_to_vector<4>(
            atomics, [](const AtomicNames &names) { return names.opcode; }),
        {"gcn.atomic.pk.add.bf16"},
        "global, flat or LDS; returning only if the result is used",
        convertAtomic},
       {{},
        {"llvm.amdgcn.raw.buffer.load", "llvm.amdgcn.raw.buffer.store",
         "llvm.amdgcn.raw.ptr.buffer.load", "llvm.amdgcn.raw.ptr.buffer.store",
         "llvm.amdgcn.raw.ptr.buffer.atomic.", "gcn.buffer.atomic.pk.add.bf16"},
        "with an offset that cannot wrap folded in",
        convertBuffer},
       {{},
        {"llvm.amdgcn.global.load.lds", "llvm.amdgcn.load.to.lds",
         "llvm.amdgcn.raw.ptr.buffer.load.lds"},
        "a load into LDS at M0",
        convertLoadToLDS},
       {{},
        {"llvm.amdgcn.ds.read.tr4.b64", "llvm.amdgcn.ds.read.tr6.b96",
         "llvm.amdgcn.ds.read.tr8.b64", "llvm.amdgcn.ds.read.tr16.b64",
         "llvm.amdgcn.ds.load.tr4.b64", "llvm.amdgcn.ds.load.tr6.b96",
         "llvm.amdgcn.ds.load.tr8.b64", "llvm.amdgcn.ds.load.tr16.b128"},
        "the one of that name",
        convertTransposingLoad}});
}
