//===- InstProperties.cpp - Instructions in generic form ------------------===//
//
// Bytecode and MLIR's generic syntax store an instruction's properties as a
// dictionary. It spells everything by name, so it does not depend on how one
// LLVM build numbers its registers or flags.
//
//===----------------------------------------------------------------------===//

#include "gcn/Dialect/Inst.h"

#include "mlir/Bytecode/BytecodeImplementation.h"

using namespace mlir;
using namespace gcn;

ArrayRef<StringRef> InstProperties::getFlagNames() {
  static const StringRef names[] = {
      "frame_setup", "frame_destroy", "bundled",      "",         "nnan",
      "ninf",        "nsz",           "arcp",         "contract", "afn",
      "reassoc",     "nuw",           "nsw",          "exact",    "nofpexcept",
      "nomerge",     "unpredictable", "noconvergent", "nneg",     "disjoint",
      "nusw",        "samesign",      "inbounds",     "lr_split", "sync_local",
      "sync_global"};
  return names;
}

llvm::hash_code InstOp::computePropertiesHash(const Properties &properties) {
  llvm::hash_code hash = properties.flags;
  for (const Operand &operand : properties.operands)
    hash = llvm::hash_combine(hash, operand.tie());
  return hash;
}

/// By Operand::Kind.
static const StringRef kindKeys[] = {"result",    "use",      "writes",
                                     "reads",     "value",    "part",
                                     "successor", "attribute"};

/// An immediate is an integer; any other operand is a dictionary.
static Attribute toAttribute(Builder &builder, const Operand &operand) {
  if (operand.isImmediate())
    return builder.getI64IntegerAttr(operand.getImmediate());
  if (operand.getKind() == Operand::NamedBlock)
    return builder.getUnitAttr();
  Attribute payload = operand.getAttribute();
  if (operand.isFixed())
    payload = builder.getStringAttr(operand.getFixed().getName());
  else if (operand.getKind() == Operand::Part)
    payload = builder.getStringAttr(operand.getPart().getName());
  else if (!payload)
    payload = builder.getI64IntegerAttr(operand.getIndex());

  NamedAttrList entries;
  entries.append(kindKeys[operand.getKind()], payload);
  if (operand.isImplicit)
    entries.append("implicit", builder.getUnitAttr());
  if (operand.isEarlyClobber)
    entries.append("early_clobber", builder.getUnitAttr());
  if (operand.tiedTo >= 0)
    entries.append("tied", builder.getI64IntegerAttr(operand.tiedTo));
  return entries.getDictionary(builder.getContext());
}

static std::optional<int64_t> getInteger(Attribute attr) {
  auto integer = dyn_cast_if_present<IntegerAttr>(attr);
  return integer ? integer.getValue().trySExtValue() : std::nullopt;
}

static std::optional<Operand> makeOperand(Operand::Kind kind,
                                          Attribute payload) {
  if (kind == Operand::Attribute)
    return Operand::attribute(payload);
  if (std::optional<int64_t> index = getInteger(payload)) {
    if (kind == Operand::Result)
      return Operand::result(*index);
    if (kind == Operand::Use)
      return Operand::use(*index);
    if (kind == Operand::Successor)
      return Operand::successor(*index);
  }
  auto name = dyn_cast<StringAttr>(payload);
  if (!name)
    return std::nullopt;
  if (SubReg part = SubReg::parse(name); part && kind == Operand::Part)
    return Operand::part(part);

  PhysReg reg = PhysReg::parse(name);
  if (!reg && name != "noreg")
    return std::nullopt;
  if (kind == Operand::FixedResult)
    return Operand::fixedResult(reg);
  if (kind == Operand::FixedUse)
    return Operand::fixedUse(reg);
  return std::nullopt;
}

static std::optional<Operand> fromAttribute(Attribute attr) {
  if (std::optional<int64_t> value = getInteger(attr))
    return Operand::immediate(*value);
  auto entries = dyn_cast<DictionaryAttr>(attr);
  if (!entries)
    return std::nullopt;
  std::optional<Operand> operand;
  for (auto [kind, key] : llvm::enumerate(kindKeys))
    if (Attribute payload = entries.get(key))
      operand = makeOperand(static_cast<Operand::Kind>(kind), payload);
  if (operand) {
    operand->isImplicit = entries.contains("implicit");
    operand->isEarlyClobber = entries.contains("early_clobber");
    operand->tiedTo = getInteger(entries.get("tied")).value_or(-1);
  }
  return operand;
}

Attribute InstOp::getPropertiesAsAttr(MLIRContext *context,
                                      const Properties &properties) {
  Builder builder(context);
  SmallVector<Attribute> operands, flags;
  for (const Operand &operand : properties.operands)
    operands.push_back(toAttribute(builder, operand));
  for (auto [bit, name] : llvm::enumerate(Properties::getFlagNames()))
    if (properties.flags >> bit & 1)
      flags.push_back(builder.getStringAttr(name));

  NamedAttrList entries;
  auto add = [&](StringRef key, ArrayRef<Attribute> list) {
    if (!list.empty())
      entries.append(key, builder.getArrayAttr(list));
  };
  add("operands", operands);
  add("flags", flags);
  add("memory", llvm::to_vector_of<Attribute>(properties.memory));
  return entries.getDictionary(context);
}

static bool addEntry(InstProperties &properties, StringRef key,
                     Attribute entry) {
  if (key == "operands") {
    std::optional<Operand> operand = fromAttribute(entry);
    if (operand)
      properties.operands.push_back(*operand);
    return operand.has_value();
  }
  if (auto access = dyn_cast<MemoryAttr>(entry); access && key == "memory") {
    properties.memory.push_back(access);
    return true;
  }
  auto name = dyn_cast<StringAttr>(entry);
  if (!name || name.empty() || key != "flags")
    return false;
  ArrayRef<StringRef> names = InstProperties::getFlagNames();
  const StringRef *found = llvm::find(names, name.getValue());
  if (found != names.end())
    properties.flags |= 1u << (found - names.begin());
  return found != names.end();
}

LogicalResult
InstOp::setPropertiesFromAttr(Properties &properties, Attribute attr,
                              function_ref<InFlightDiagnostic()> error) {
  auto entries = dyn_cast<DictionaryAttr>(attr);
  if (!entries)
    return error() << "expected a dictionary";
  properties = {};
  for (NamedAttribute list : entries) {
    if (!isa<ArrayAttr>(list.getValue()))
      return error() << list.getName() << " must be an array";
    for (Attribute entry : cast<ArrayAttr>(list.getValue()))
      if (!addEntry(properties, list.getName(), entry))
        return error() << "cannot read " << entry << " in " << list.getName();
  }
  return success();
}

LogicalResult InstOp::readProperties(DialectBytecodeReader &reader,
                                     OperationState &state) {
  Attribute attr;
  if (failed(reader.readAttribute(attr)))
    return failure();
  return setPropertiesFromAttr(state.getOrAddProperties<Properties>(), attr,
                               [&] { return reader.emitError(); });
}

void InstOp::writeProperties(DialectBytecodeWriter &writer) {
  writer.writeAttribute(getPropertiesAsAttr(getContext(), getProperties()));
}
