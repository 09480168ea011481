//===- Operands.cpp - Constants, memory and lines, both ways --------------===//

#include "gcn/Bridge/Operands.h"
#include "MachineLiveness.h"

#include "gcn/Dialect/Banked.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/AsmParser/SlotMapping.h"
#include "llvm/CodeGen/MIRFormatter.h"
#include "llvm/CodeGen/MIRParser/MIParser.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/PseudoSourceValueManager.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace gcn;

Shape gcn::importShape(LLT type) {
  if (!type.isValid())
    return {};
  LLT element = type.getScalarType();
  Shape shape = element.isPointer() ? Shape::pointer(element.getAddressSpace())
                                    : Shape::scalar(element.getSizeInBits());
  shape.lanes = type.isVector() ? type.getNumElements() : 0;
  return shape;
}

LLT gcn::exportShape(Shape shape) {
  if (!shape.isKnown())
    return LLT();
  LLT element = shape.addressSpace
                    ? LLT::pointer(*shape.addressSpace, shape.elementBits)
                    : LLT::scalar(shape.elementBits);
  return shape.lanes ? LLT::fixed_vector(shape.lanes, element) : element;
}

OperandTranslator::OperandTranslator(MachineFunction &function, IRLinks &links,
                                     mlir::MLIRContext *context)
    : function(function), links(links), context(context) {
  links.enter(function.getFunction());
}

bool OperandTranslator::isFrameObject(int64_t index) const {
  const MachineFrameInfo &frame = function.getFrameInfo();
  return index >= frame.getObjectIndexBegin() &&
         index < frame.getObjectIndexEnd();
}

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

static ArrayRef<std::pair<unsigned, const char *>>
getRelocations(const MachineFunction &function) {
  return function.getSubtarget()
      .getInstrInfo()
      ->getSerializableDirectMachineOperandTargetFlags();
}

static mlir::Type getFloatType(mlir::Builder builder, const Type *type) {
  if (type->isHalfTy())
    return builder.getF16Type();
  if (type->isBFloatTy())
    return builder.getBF16Type();
  if (type->isFloatTy())
    return builder.getF32Type();
  return type->isDoubleTy() ? builder.getF64Type() : builder.getF128Type();
}

mlir::Attribute
OperandTranslator::importConstant(const MachineOperand &operand) {
  mlir::Builder builder(context);
  auto symbol = [&](RefKind kind, StringRef name) -> mlir::Attribute {
    StringRef relocation;
    for (auto [flag, spelling] : getRelocations(function))
      if (flag == operand.getTargetFlags())
        relocation = spelling;
    if (operand.getTargetFlags() && relocation.empty())
      return nullptr;
    return RefAttr::get(context, kind, name, operand.getOffset(), relocation);
  };
  switch (operand.getType()) {
  case MachineOperand::MO_CImmediate:
    return builder.getIntegerAttr(
        builder.getIntegerType(operand.getCImm()->getBitWidth()),
        operand.getCImm()->getValue());
  case MachineOperand::MO_FPImmediate:
    return builder.getFloatAttr(
        getFloatType(builder, operand.getFPImm()->getType()),
        operand.getFPImm()->getValue());
  case MachineOperand::MO_FrameIndex:
    return RefAttr::get(context, RefKind::Frame, operand.getIndex());
  case MachineOperand::MO_ExternalSymbol:
    return symbol(RefKind::Extern, operand.getSymbolName());
  case MachineOperand::MO_GlobalAddress:
    return symbol(RefKind::Global, operand.getGlobal()->getName());
  case MachineOperand::MO_Metadata:
    return RefAttr::get(context, RefKind::Node,
                        links.addNode(operand.getMetadata()));
  case MachineOperand::MO_IntrinsicID:
    return RefAttr::get(context, RefKind::Intrinsic,
                        Intrinsic::getBaseName(operand.getIntrinsicID()));
  case MachineOperand::MO_Predicate:
    return getPredicateAttr(
        context, static_cast<CmpInst::Predicate>(operand.getPredicate()));
  case MachineOperand::MO_ShuffleMask:
    return builder.getDenseI32ArrayAttr(operand.getShuffleMask());
  case MachineOperand::MO_RegisterMask: {
    RegisterSetAttr &set = importedMasks[operand.getRegMask()];
    if (!set)
      set = RegisterSetAttr::get(context,
                                 getClobberedWords(operand.getRegMask()));
    return set;
  }
  default:
    return nullptr;
  }
}

const uint32_t *OperandTranslator::exportClobbers(RegisterSetAttr clobbers) {
  const uint32_t *&known = exportedMasks[clobbers];
  if (known)
    return known;
  const TargetRegisterInfo &info = *function.getSubtarget().getRegisterInfo();
  for (const uint32_t *named : info.getRegMasks())
    if (clobbers.getWords() == ArrayRef(getClobberedWords(named)))
      return known = named;

  uint32_t *mask = function.allocateRegMask();
  std::fill_n(mask, MachineOperand::getRegMaskSize(info.getNumRegs()), ~0u);
  auto clobber = [&](unsigned reg) { mask[reg / 32] &= ~(1u << reg % 32); };
  for (PhysReg word : clobbers.getWords()) {
    if (!word)
      continue;
    for_each(info.subregs(word.getId()), clobber);
    for_each(info.superregs_inclusive(word.getId()), clobber);
  }
  return known = mask;
}

std::optional<MachineOperand> OperandTranslator::exportReference(RefAttr ref) {
  unsigned relocation = 0;
  for (auto [flag, spelling] : getRelocations(function))
    if (ref.getRelocation() == spelling)
      relocation = flag;
  if (!relocation && !ref.getRelocation().empty())
    return std::nullopt;

  switch (ref.getKind()) {
  case RefKind::Global:
    if (GlobalValue *global = links.getModule().getNamedValue(ref.getName()))
      return MachineOperand::CreateGA(global, ref.getNumber(), relocation);
    break;
  case RefKind::Extern: {
    MachineOperand symbol = MachineOperand::CreateES(
        function.createExternalSymbolName(ref.getName()), relocation);
    symbol.setOffset(ref.getNumber());
    return symbol;
  }
  case RefKind::Frame:
    if (isFrameObject(ref.getNumber()))
      return MachineOperand::CreateFI(ref.getNumber());
    break;
  case RefKind::Node:
    if (MDNode *node = links.getNode(ref.getNumber()))
      return MachineOperand::CreateMetadata(node);
    break;
  case RefKind::Intrinsic:
    if (ref.getName().starts_with("llvm."))
      if (Intrinsic::ID id = Intrinsic::lookupIntrinsicID(ref.getName()))
        return MachineOperand::CreateIntrinsicID(id);
    break;
  case RefKind::Predicate:
    for (auto predicates :
         {CmpInst::ICmpPredicates(), CmpInst::FCmpPredicates()})
      for (CmpInst::Predicate predicate : predicates)
        if (getPredicateAttr(ref.getContext(), predicate).getName() ==
            ref.getName())
          return MachineOperand::CreatePredicate(predicate);
    break;
  case RefKind::Scope:
    return MachineOperand::CreateImm(
        links.getModule().getContext().getOrInsertSyncScopeID(ref.getName()));
  case RefKind::Value:
  case RefKind::Area:
    break;
  }
  return std::nullopt;
}

std::optional<MachineOperand>
OperandTranslator::exportConstant(mlir::Attribute attr) {
  LLVMContext &irContext = links.getModule().getContext();
  if (auto ref = dyn_cast<RefAttr>(attr))
    return exportReference(ref);
  if (auto integer = dyn_cast<mlir::IntegerAttr>(attr))
    return MachineOperand::CreateCImm(
        ConstantInt::get(irContext, integer.getValue()));
  if (auto real = dyn_cast<mlir::FloatAttr>(attr))
    return MachineOperand::CreateFPImm(
        ConstantFP::get(irContext, real.getValue()));
  if (auto shuffle = dyn_cast<mlir::DenseI32ArrayAttr>(attr))
    return MachineOperand::CreateShuffleMask(
        function.allocateShuffleMask(shuffle));
  if (auto clobbers = dyn_cast<RegisterSetAttr>(attr))
    return MachineOperand::CreateRegMask(exportClobbers(clobbers));
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

RefAttr OperandTranslator::importArea(const PseudoSourceValue &area) {
  if (auto *object = dyn_cast<FixedStackPseudoSourceValue>(&area))
    return RefAttr::get(context, RefKind::Frame, object->getFrameIndex());
  StringRef name = area.isStack()          ? "stack"
                   : area.isGOT()          ? "got"
                   : area.isConstantPool() ? "constants"
                   : area.kind() >= PseudoSourceValue::TargetCustom ? "gws"
                                                                    : "";
  return name.empty() ? nullptr : RefAttr::get(context, RefKind::Area, name);
}

const PseudoSourceValue *OperandTranslator::exportArea(RefAttr ref) {
  PseudoSourceValueManager &areas = function.getPSVManager();
  if (ref.getKind() == RefKind::Frame)
    return isFrameObject(ref.getNumber()) ? areas.getFixedStack(ref.getNumber())
                                          : nullptr;
  if (ref.getName() == "stack")
    return areas.getStack();
  if (ref.getName() == "got")
    return areas.getGOT();
  if (ref.getName() == "constants")
    return areas.getConstantPool();
  if (ref.getName() != "gws")
    return nullptr;
  // Only the target's MIR parser hands out its own area.
  SourceMgr sources;
  SlotMapping slots;
  PerTargetMIParsingState target(function.getSubtarget());
  PerFunctionMIParsingState state(function, sources, slots, target);
  const PseudoSourceValue *area = nullptr;
  function.getSubtarget()
      .getInstrInfo()
      ->getMIRFormatter()
      ->parseCustomPseudoSourceValue("GWSResource", function, state, area,
                                     [](auto, const Twine &) { return true; });
  return area;
}

MemoryAttr OperandTranslator::importAccess(const MachineMemOperand &operand) {
  MemoryAccess access;
  access.flags = operand.getFlags();
  access.shape = importShape(operand.getMemoryType());
  access.addressSpace = operand.getAddrSpace();
  access.alignment = operand.getBaseAlign().value();
  access.offset = operand.getOffset();
  access.ordering = operand.getSuccessOrdering();
  access.failureOrdering = operand.getFailureOrdering();
  if (const Value *value = operand.getValue())
    access.base = links.addValue(context, value);
  else if (const PseudoSourceValue *area = operand.getPseudoValue())
    access.base = importArea(*area);
  if (operand.getSyncScopeID() != SyncScope::System)
    access.syncScope = mlir::StringAttr::get(
        context, *links.getModule().getContext().getSyncScopeName(
                     operand.getSyncScopeID()));
  AAMDNodes alias = operand.getAAInfo();
  access.nodes = {links.addNode(alias.TBAA),
                  links.addNode(alias.TBAAStruct),
                  links.addNode(alias.Scope),
                  links.addNode(alias.NoAlias),
                  links.addNode(alias.NoAliasAddrSpace),
                  links.addNode(operand.getRanges())};
  return MemoryAttr::get(context, access);
}

MachineMemOperand *OperandTranslator::exportAccess(MemoryAttr attr) {
  const MemoryAccess access = attr.getAccess();
  MachinePointerInfo pointer(access.addressSpace, access.offset);
  if (auto base = cast_if_present<RefAttr>(access.base)) {
    if (base.getKind() == RefKind::Frame || base.getKind() == RefKind::Area)
      pointer.V = exportArea(base);
    else
      pointer.V = links.getValue(base);
    if (pointer.V.isNull())
      return nullptr;
  }
  MDNode *nodes[MemoryAccess::NumNodes];
  for (auto [node, index] : zip_equal(nodes, access.nodes))
    if (node = links.getNode(index); !node && index >= 0)
      return nullptr;
  SyncScope::ID scope =
      access.syncScope ? links.getModule().getContext().getOrInsertSyncScopeID(
                             access.syncScope)
                       : SyncScope::ID{SyncScope::System};
  return function.getMachineMemOperand(
      pointer, static_cast<MachineMemOperand::Flags>(access.flags),
      exportShape(access.shape), Align(access.alignment),
      AAMDNodes(nodes[MemoryAccess::TBAA], nodes[MemoryAccess::TBAAStruct],
                nodes[MemoryAccess::Scope], nodes[MemoryAccess::NoAlias],
                nodes[MemoryAccess::NoAliasSpace]),
      nodes[MemoryAccess::Range], scope, access.ordering,
      access.failureOrdering);
}

//===----------------------------------------------------------------------===//
// Lines
//===----------------------------------------------------------------------===//

mlir::Location OperandTranslator::importLine(const DILocation *line,
                                             mlir::LocationAttr place) {
  auto make = [&](mlir::Location at) {
    return LineAttr::get(context, line->getLine(), line->getColumn(),
                         links.addNode(line->getScope()),
                         links.addNode(line->getInlinedAt()))
        .at(at);
  };
  if (place)
    return make(place);
  mlir::LocationAttr &known = importedLines[line];
  if (!known) {
    SmallString<128> path(line->getFilename());
    sys::path::make_absolute(line->getDirectory(), path);
    known = make(mlir::FileLineColLoc::get(context, path, line->getLine(),
                                           line->getColumn()));
  }
  return known;
}

std::optional<DebugLoc> OperandTranslator::exportLine(mlir::Location location) {
  LineAttr line = LineAttr::of(location);
  if (!line)
    return DebugLoc();
  DILocation *&known = exportedLines[line];
  if (!known) {
    auto *scope =
        dyn_cast_or_null<DILocalScope>(links.getNode(line.getScope()));
    auto *inlinedAt =
        dyn_cast_or_null<DILocation>(links.getNode(line.getInlinedAt()));
    // LLVM's debug emitter assumes that a line lies within its function.
    if (!scope || (!inlinedAt && line.getInlinedAt() >= 0) ||
        (inlinedAt ? inlinedAt->getInlinedAtScope() : scope)->getSubprogram() !=
            function.getFunction().getSubprogram())
      return std::nullopt;
    known = DILocation::get(scope->getContext(), line.getLine(),
                            line.getColumn(), scope, inlinedAt);
  }
  return DebugLoc(known);
}
