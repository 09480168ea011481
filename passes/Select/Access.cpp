//===- Access.cpp - Addresses, and the names of accesses ------------------===//

#include "Access.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

MemoryAccess select::getAccess(InstOp op) {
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

Address select::matchGlobal(Selector &s, Value base, int64_t offset) {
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

/// The abi spells it as `$sgpr0_sgpr1_sgpr2_sgpr3`.
static PhysReg getScratchResource(FuncOp func) {
  auto name = func.getAbi() ? func.getAbi()->getAs<StringAttr>("scratchRSrcReg")
                            : nullptr;
  unsigned first = 0;
  if (StringRef text = name ? name.getValue() : ""; text.consume_front("$sgpr"))
    text.consumeInteger(10, first);
  return PhysReg::get(Span::ofWords(Bank::SGPR, first, 4));
}

/// The resource is in reserved registers, which the prologue or the caller
/// fills.
static Address matchScratchBuffer(Selector &s, Value base, int64_t offset) {
  InstOp object = s.look(base, G_FRAME_INDEX);
  Input lanes =
      object ? Input(object.getMachineOperands()[1]) : s.toVector(base);
  Value resource = UndefOp::create(
      s.builder, base.getLoc(),
      RegType::get(base.getContext(), getScratchResource(s.func)));
  return {"BUFFER_",
          "_OFFEN",
          {{OperandName::srsrc, resource},
           {OperandName::soffset, 0},
           {OperandName::vaddr, lanes}},
          offset};
}

Address select::matchAddress(Selector &s, Value address, AddressKind kind) {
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
    if (s.facts.reachesScratchByBuffer)
      return matchScratchBuffer(s, base, offset);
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

LogicalResult select::emitAccess(Selector &s, InstOp op, const Address &address,
                                 const Twine &operation, StringRef returns,
                                 SmallVector<Modifier, 3> modifiers) {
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

std::string select::getLoadName(unsigned bytes, bool isSigned, bool isLDS) {
  if (isLDS)
    return (bytes >= 4 ? "READ_B"
            : isSigned ? "READ_I"
                       : "READ_U") +
           std::to_string(8 * bytes);
  return "LOAD_" + (bytes >= 4 ? getWordsName(bytes)
                               : std::string(isSigned ? "S" : "U") +
                                     (bytes == 1 ? "BYTE" : "SHORT"));
}

std::string select::prepareStore(Selector &s, Address &address, Value data,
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
