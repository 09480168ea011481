//===- InstRegistry.cpp - One op class under many names -------------------===//
//
// Registering all 47,000 opcodes would take longer than compiling a small
// kernel, so the rare ones wait until something asks for them.
//
//===----------------------------------------------------------------------===//

#include "gcn/Dialect/Inst.h"
#include "gcn/Dialect/Spelling.h"
#include "gcn/Machine/OpcodeOrder.h"
#include "gcn/Machine/Spellings.h"

#include "llvm/MC/MCInstrInfo.h"

using namespace mlir;
using namespace gcn;

/// Each opcode's TypeID is the address of its element, so an op's name gives
/// its opcode by subtraction. Nothing reads or writes the elements.
alignas(8) static uint64_t typeIDAnchors[UINT16_MAX];

std::optional<unsigned> gcn::getOpcode(OperationName name) {
  uintptr_t offset =
      reinterpret_cast<uintptr_t>(name.getTypeID().getAsOpaquePointer()) -
      reinterpret_cast<uintptr_t>(typeIDAnchors);
  if (offset >= sizeof(typeIDAnchors))
    return std::nullopt;
  return offset / sizeof(typeIDAnchors[0]);
}

bool InstOp::classof(Operation *op) {
  return gcn::getOpcode(op->getName()).has_value();
}

unsigned InstOp::getOpcode() { return *gcn::getOpcode((*this)->getName()); }

std::string gcn::getOperationName(unsigned opcode) {
  return "gcn." + getOpcodeName(opcode).lower();
}

std::optional<unsigned> gcn::findOpcode(StringRef name) {
  const uint16_t *found =
      llvm::partition_point(getOpcodesByName(), [&](unsigned opcode) {
        return getOpcodeName(opcode).compare_insensitive(name) < 0;
      });
  if (found == getOpcodesByName().end() ||
      getOpcodeName(*found).lower() != name)
    return std::nullopt;
  return *found;
}

std::optional<unsigned> gcn::findOpcodeOrMnemonic(StringRef name) {
  std::optional<unsigned> opcode = findOpcode(name);
  return opcode ? opcode : findMnemonic(name);
}

namespace {
/// What MLIR sees of an instruction that leaves the function.
struct ExitOp : InstOp {
  using InstOp::InstOp;
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ExitOp)

  static OperationName::HasTraitFn getHasTraitFn() {
    return [](TypeID trait) {
      return op_definition_impl::hasTrait<
          OpTrait::ZeroRegions, OpTrait::ZeroSuccessors, OpTrait::IsTerminator>(
          trait);
    };
  }
};

/// What MLIR sees of a call. The arguments are in registers, which correspond
/// to the callee's by name and not by position, so none is listed.
struct CallOp : InstOp {
  using InstOp::InstOp;
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CallOp)
  GCN_NO_ARGUMENT_ATTRIBUTES

  static mlir::detail::InterfaceMap getInterfaceMap() {
    return mlir::detail::InterfaceMap::get<
        BytecodeOpInterface::Trait<InstOp>,
        MemoryEffectOpInterface::Trait<InstOp>,
        ArgAndResultAttrsOpInterface::Trait<CallOp>,
        CallOpInterface::Trait<CallOp>>();
  }
  CallInterfaceCallable getCallableForCallee() {
    for (const Operand &operand : getMachineOperands())
      if (auto ref = dyn_cast_if_present<RefAttr>(operand.getAttribute());
          ref && ref.getKind() == RefKind::Global)
        return SymbolRefAttr::get(getContext(), ref.getName());
    return (*this)->getOperand(0);
  }
  void setCalleeFromCallable(CallInterfaceCallable) {
    llvm::reportFatalUsageError("a call's target is computed by other ops");
  }
  OperandRange getArgOperands() { return (*this)->getOperands().take_front(0); }
  MutableOperandRange getArgOperandsMutable() { return {*this, 0, 0}; }
  Operation *resolveCallableInTable(SymbolTableCollection *symbols) {
    return call_interface_impl::resolveCallable(
        cast<CallOpInterface>(getOperation()), symbols);
  }
  Operation *resolveCallable() { return resolveCallableInTable(nullptr); }
};

template <typename OpT>
struct OpcodeModel : RegisteredOperationName::Model<OpT> {
  OpcodeModel(Dialect *dialect, unsigned opcode)
      : RegisteredOperationName::Model<OpT>(dialect) {
    this->name =
        StringAttr::get(dialect->getContext(), getOperationName(opcode));
    this->typeID = TypeID::getFromOpaquePointer(&typeIDAnchors[opcode]);
  }
};
} // namespace

OperationName GCNDialect::getInstructionName(unsigned opcode) {
  const void *&name = instructionNames[opcode];
  if (!name) {
    std::unique_ptr<OperationName::Impl> model;
    if (getDesc(opcode).isReturn())
      model = std::make_unique<OpcodeModel<ExitOp>>(this, opcode);
    else if (opcode == opcode::SI_CALL)
      model = std::make_unique<OpcodeModel<CallOp>>(this, opcode);
    else
      model = std::make_unique<OpcodeModel<InstOp>>(this, opcode);
    name = model.get();
    RegisteredOperationName::insert(std::move(model), {});
  }
  return OperationName::getFromOpaquePointer(name);
}

void GCNDialect::registerInstructions(bool pseudosOnly) {
  for (unsigned opcode = 0; opcode < instructionNames.size(); ++opcode)
    if (!pseudosOnly || getDesc(opcode).isPseudo())
      getInstructionName(opcode);
}

void GCNDialect::registerAllInstructions() {
  registerInstructions(/*pseudosOnly=*/false);
}

/// Registering frees the placeholder that the parser made for the name, so it
/// must wait until the parser has no more use for that.
static ParseResult registerAndParse(OpAsmParser &parser,
                                    OperationState &state) {
  state.name = cast<GCNDialect>(state.name.getDialect())
                   ->getInstructionName(
                       *findOpcodeOrMnemonic(state.name.stripDialect()));
  return InstOp::parse(parser, state);
}

std::optional<Dialect::ParseOpHook>
GCNDialect::getParseOperationHook(StringRef name) const {
  if (!findOpcodeOrMnemonic(name.split('.').second))
    return std::nullopt;
  return ParseOpHook(registerAndParse);
}
