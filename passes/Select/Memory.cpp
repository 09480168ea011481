//===- Memory.cpp - Loads and stores --------------------------------------===//

#include "Access.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

static LogicalResult convertLoad(Selector &s, InstOp op) {
  MemoryAccess access = getAccess(op);
  unsigned bytes = access.shape.getBits() / 8;
  if (isScalar(op->getResult(0))) {
    auto [base, offset] =
        splitOffset(s, op->getOperand(0), AddressKind::Scalar);
    // A load that is replayed after a page fault needs its address again.
    bool keepsAddress = bytes > 4 && s.facts.replaysLoads;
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

static LogicalResult convertPair(Selector &s, InstOp op) {
  ArrayRef<Operand> controls = getArguments(op).take_back(3);
  bool stores = !op->getNumResults();
  unsigned bits =
      stores ? getWidth(op->getOperand(1)) : getWidth(op->getResult(0)) / 2;
  Opcode opcode = s.find(Twine(stores ? "DS_WRITE2" : "DS_READ2") +
                         (controls[0].getImmediate() > 8 ? "ST64_B" : "_B") +
                         Twine(bits) + "_gfx9");
  SmallVector<Named, 3> inputs;
  for (auto [name, operand] :
       llvm::zip(std::array{OperandName::addr, OperandName::data0,
                            OperandName::data1},
                 op->getOperands()))
    inputs.push_back({name, s.toVector(operand)});
  InstOp inst =
      s.buildNamed(*opcode, s.getType(Bank::VGPR, bits / 16), inputs,
                   {{OperandName::offset0, controls[1].getImmediate()},
                    {OperandName::offset1, controls[2].getImmediate()}});
  return stores ? success() : s.replace(op, inst->getResult(0));
}

Rules select::getMemoryRules() {
  // clang-format off
  return {
    {"load", "load | zextload | sextload",
     "scalar, global, flat, scratch or LDS, with a scalar base and an offset",
     convertLoad},
    {"store", "store", "likewise, also from a high half", convertStore},
    {"load-half", "amdgpu_load_d16_lo | amdgpu_load_d16_hi",
     "a load into one half", convertHalfLoad},
    {"lds-pair", "gcn.ds.pair", "two LDS accesses from one base", convertPair},
    {"load-transposed",
     "amdgcn.ds.read.tr4.b64 | amdgcn.ds.read.tr6.b96 | "
     "amdgcn.ds.read.tr8.b64 | amdgcn.ds.read.tr16.b64 | "
     "amdgcn.ds.load.tr4.b64 | amdgcn.ds.load.tr6.b96 | "
     "amdgcn.ds.load.tr8.b64 | amdgcn.ds.load.tr16.b128",
     "the load of that name", convertTransposingLoad}};
  // clang-format on
}
