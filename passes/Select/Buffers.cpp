//===- Buffers.cpp - Buffer accesses, and loads into LDS ------------------===//

#include "Access.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

/// The lanes' offset has `offset` more. Only a structured access has an
/// `index`.
static Address matchBuffer(Selector &s, Value resource, Value index,
                           Value lanes, int64_t offset, Value waves,
                           bool mayFold = true) {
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
  StringRef mode = index ? (hasLanes ? "_VBUFFER_BOTHEN" : "_VBUFFER_IDXEN")
                   : hasLanes ? "_VBUFFER_OFFEN"
                              : "_VBUFFER_OFFSET";
  Address address{"BUFFER_",
                  mode.drop_front(isRenamed ? 0 : strlen("_VBUFFER")),
                  {{OperandName::srsrc, s.toRegister(resource)},
                   {OperandName::soffset, scalarOffset}},
                  hasLanes ? offset : int64_t(*fixed) + offset};
  if (index && hasLanes)
    address.inputs.push_back(
        {OperandName::vaddr,
         s.makeTuple(s.getType(Bank::VGPR, 2), {index, lanes})});
  else if (index || hasLanes)
    address.inputs.push_back(
        {OperandName::vaddr, s.toVector(index ? index : lanes)});
  return address;
}

/// It comes before the two offsets, which are the last values of an access.
static Value getIndex(InstOp op) {
  return getIntrinsic(op).contains(".struct.")
             ? op->getOperand(op->getNumOperands() - 3)
             : nullptr;
}

/// The instruction's offset moves the place in LDS too, so none is folded.
static LogicalResult convertLoadToLDS(Selector &s, InstOp op) {
  ArrayRef<Operand> arguments = getArguments(op);
  int64_t offset = arguments.end()[-2].getImmediate(),
          options = arguments.back().getImmediate();
  bool isBuffer = op->getNumOperands() > 2;
  ValueRange offsets = op->getOperands().take_back(2);
  if (!holdsOffset(s.chip, isBuffer ? AddressKind::Buffer : AddressKind::Global,
                   offset))
    return failure();
  Address address =
      isBuffer ? matchBuffer(s, op->getOperand(0), getIndex(op), offsets[0],
                             offset, offsets[1], /*mayFold=*/false)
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
  if (getIntrinsic(op).ends_with(".lds"))
    return convertLoadToLDS(s, op);
  Value index = getIndex(op);
  ValueRange offsets = op->getOperands().take_back(2);
  unsigned first = op->getNumOperands() - (index ? 4 : 3),
           bytes = getAccess(op).shape.getBits() / 8;
  if (!bytes)
    return failure();
  auto [lanes, offset] = splitOffset(s, offsets[0], AddressKind::Buffer);
  Address address =
      matchBuffer(s, op->getOperand(first), index, lanes, offset, offsets[1]);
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

Rules select::getBufferRules() {
  // clang-format off
  return {
    {"buffer",
     "amdgcn.raw.* | amdgcn.struct.* | gcn.struct.* | "
     "gcn.buffer.atomic.pk.add.bf16",
     "with an offset that cannot wrap folded in", convertBuffer},
    {"load-into-lds", "amdgcn.global.load.lds | amdgcn.load.to.lds",
     "a load into LDS at M0", convertLoadToLDS}};
  // clang-format on
}
