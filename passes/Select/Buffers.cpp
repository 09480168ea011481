//===- Buffers.cpp - Buffer accesses, and loads into LDS ------------------===//

#include "Access.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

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

Rules select::getBufferRules() {
  // clang-format off
  return {
    {"buffer",
     "amdgcn.raw.buffer.load | amdgcn.raw.buffer.store | "
     "amdgcn.raw.ptr.buffer.load | amdgcn.raw.ptr.buffer.store | "
     "amdgcn.raw.ptr.buffer.atomic.* | gcn.buffer.atomic.pk.add.bf16",
     "with an offset that cannot wrap folded in", convertBuffer},
    {"load-into-lds",
     "amdgcn.global.load.lds | amdgcn.load.to.lds | "
     "amdgcn.raw.ptr.buffer.load.lds",
     "a load into LDS at M0", convertLoadToLDS}};
  // clang-format on
}
