//===- FunctionState.cpp - The frame, both ways ---------------------------===//

#include "Fields.h"
#include "gcn/Bridge/FunctionInfo.h"
#include "gcn/Bridge/Translate.h"
#include "gcn/Dialect/Banked.h"
#include "gcn/Machine/Occupancy.h"

#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace gcn;

namespace {
struct FrameObject {
  template <typename IO>
  void map(IO &io) {
    io("size", size);
    io("align", alignment, 1u);
    io("offset", offset);
    io("stack", stack);
    io("alloca", alloca, -1);
    io("dead", isDead);
    io("spill", isSpill);
    io("immutable", isImmutable);
    io("aliased", isAliased);
    io("callee_saved", isCalleeSaved);
  }

  unsigned size = 0, alignment = 1;
  int64_t offset = 0;
  uint8_t stack = 0;
  int alloca = -1;
  bool isDead = false, isSpill = false, isImmutable = false, isAliased = false;
  bool isCalleeSaved = false;
};

/// An object's place in the block that one base register addresses.
struct LocalObject {
  template <typename IO>
  void map(IO &io) {
    io("object", object);
    io("offset", offset);
  }

  int object = 0;
  int64_t offset = 0;
};

struct SavedRegister {
  template <typename IO>
  void map(IO &io) {
    io("register", name);
    io("object", object);
    io("restored", isRestored, true);
  }

  std::string name;
  int object = 0;
  bool isRestored = true;
};

/// A source variable that lives in a frame object.
struct Variable {
  template <typename IO>
  void map(IO &io) {
    io("object", object);
    io("variable", variable);
    io("expression", expression);
    io("line", line);
  }

  int object = 0, variable = 0, expression = 0, line = 0;
};

struct FrameFlag {
  StringLiteral name;
  bool (MachineFrameInfo::*get)() const;
  void (MachineFrameInfo::*set)(bool);
};

using Info = MachineFrameInfo;
constexpr FrameFlag frameFlags[] = {
    {"address_taken", &Info::isFrameAddressTaken,
     &Info::setFrameAddressIsTaken},
    {"return_address_taken", &Info::isReturnAddressTaken,
     &Info::setReturnAddressIsTaken},
    {"adjusts_stack", &Info::adjustsStack, &Info::setAdjustsStack},
    {"has_calls", &Info::hasCalls, &Info::setHasCalls},
    {"has_tail_call", &Info::hasTailCall, &Info::setHasTailCall},
    {"has_va_start", &Info::hasVAStart, &Info::setHasVAStart},
    {"opaque_sp_adjustment", &Info::hasOpaqueSPAdjustment,
     &Info::setHasOpaqueSPAdjustment},
    {"saves_known", &Info::isCalleeSavedInfoValid,
     &Info::setCalleeSavedInfoValid},
    {"uses_local_block", &Info::getUseLocalStackAllocationBlock,
     &Info::setUseLocalStackAllocationBlock}};

struct Frame {
  template <typename IO>
  void map(IO &io) {
    io("fixed", fixed);
    io("objects", objects);
    io("locals", locals);
    io("saved", saved);
    io("variables", variables);
    io("inputs", inputs);
    io("size", size);
    io("align", alignment, 1u);
    io("call_size", callSize, -1);
    io("local_size", localSize);
    io("local_align", localAlignment, 1u);
    io("code_align", codeAlignment, 1u);
    for (auto [flag, value] : zip_equal(frameFlags, flags))
      io(flag.name, value);
  }

  /// `fixed` holds the objects -1, -2 and so on.
  std::vector<FrameObject> fixed, objects;
  std::vector<LocalObject> locals;
  std::vector<SavedRegister> saved;
  std::vector<Variable> variables;
  /// The registers that the calling convention filled.
  std::vector<std::string> inputs;
  uint64_t size = 0;
  unsigned alignment = 1, localSize = 0, localAlignment = 1, codeAlignment = 1;
  int callSize = -1;
  std::array<bool, std::size(frameFlags)> flags = {};
};
} // namespace

static FrameObject importObject(const MachineFrameInfo &info, int index,
                                mlir::MLIRContext *context, IRLinks &links) {
  FrameObject object;
  if ((object.isDead = info.isDeadObjectIndex(index)))
    return object;
  object.size = info.getObjectSize(index);
  object.alignment = info.getObjectAlign(index).value();
  object.offset = info.getObjectOffset(index);
  object.stack = info.getStackID(index);
  object.isSpill = info.isSpillSlotObjectIndex(index);
  object.isImmutable = info.isImmutableObjectIndex(index);
  object.isAliased = info.isAliasedObjectIndex(index);
  object.isCalleeSaved = info.isCalleeSavedObjectIndex(index);
  if (const AllocaInst *alloca = info.getObjectAllocation(index))
    if (RefAttr value = links.addValue(context, alloca))
      object.alloca = value.getNumber();
  return object;
}

/// The second number of an attribute such as "1,256", or 0.
static unsigned getUpperBound(const Function &function, StringRef name) {
  StringRef bound =
      function.getFnAttribute(name).getValueAsString().split(',').second;
  unsigned value;
  return bound.trim().getAsInteger(0, value) ? 0 : value;
}

static void recordMaxWaves(const MachineFunction &function, FuncOp func) {
  constexpr unsigned largestWorkgroup = 1024;
  const Chip &chip = func.getTarget();
  Footprint footprint;
  footprint.ldsBytes = getLDSSize(function);
  footprint.workgroupSize =
      getUpperBound(function.getFunction(), "amdgpu-flat-work-group-size");
  if (!footprint.workgroupSize)
    footprint.workgroupSize = largestWorkgroup;
  unsigned waves = getOccupancy(chip, footprint).waves;
  if (unsigned asked =
          getUpperBound(function.getFunction(), "amdgpu-waves-per-eu"))
    waves = std::min(waves, asked);
  if (waves < getMaxWaves(chip))
    func->setAttr(maxWavesAttrName,
                  mlir::Builder(func.getContext()).getI64IntegerAttr(waves));
}

void gcn::recordState(const MachineFunction &function, FuncOp func,
                      IRLinks &links) {
  const MachineFrameInfo &info = function.getFrameInfo();
  mlir::MLIRContext *context = func.getContext();
  links.enter(function.getFunction());
  Frame frame;
  for (int index = -1; index >= info.getObjectIndexBegin(); --index)
    frame.fixed.push_back(importObject(info, index, context, links));
  for (int index = 0; index < info.getObjectIndexEnd(); ++index)
    frame.objects.push_back(importObject(info, index, context, links));
  for (int i = 0; i < info.getLocalFrameObjectCount(); ++i)
    frame.locals.push_back({info.getLocalFrameObjectMap(i).first,
                            info.getLocalFrameObjectMap(i).second});
  for (const CalleeSavedInfo &saved : info.getCalleeSavedInfo())
    frame.saved.push_back({PhysReg(saved.getReg()).getName(),
                           saved.getFrameIdx(), saved.isRestored()});
  for (const auto &variable : function.getInStackSlotVariableDbgInfo())
    if (variable.Var)
      frame.variables.push_back(
          {variable.getStackSlot(), links.addNode(variable.Var),
           links.addNode(variable.Expr), links.addNode(variable.Loc)});
  for (auto [input, copy] : function.getRegInfo().liveins())
    frame.inputs.push_back(PhysReg(input).getName());
  frame.size = info.getStackSize();
  frame.alignment = info.getMaxAlign().value();
  frame.localSize = info.getLocalFrameSize();
  frame.localAlignment = info.getLocalFrameMaxAlign().value();
  frame.codeAlignment = function.getAlignment().value();
  if (info.isMaxCallFrameSizeComputed())
    frame.callSize = info.getMaxCallFrameSize();
  for (auto [flag, value] : zip_equal(frameFlags, frame.flags))
    value = (info.*flag.get)();

  func.setFrameAttr(FieldWriter::write(context, std::move(frame)));
  func.setAbiAttr(importFunctionInfo(function, context));
  if (func.getKernel() && func.getStage() <= Stage::Selected)
    recordMaxWaves(function, func);
}

static bool exportObject(const FrameObject &object, bool isFixed,
                         MachineFrameInfo &info, const AllocaInst *alloca) {
  if (!isPowerOf2_32(object.alignment) || (object.alloca >= 0 && !alloca))
    return false;
  Align alignment(object.alignment);
  int index;
  if (isFixed && object.isSpill)
    index = info.CreateFixedSpillStackObject(object.size, object.offset);
  else if (isFixed)
    index =
        info.CreateFixedObject(object.size, object.offset, object.isImmutable);
  else if (!object.size && !object.isDead)
    index = info.CreateVariableSizedObject(alignment, alloca);
  else
    index = info.CreateStackObject(std::max(object.size, 1u), alignment,
                                   object.isSpill, alloca, object.stack);
  info.setStackID(index, object.stack);
  // A fixed object's alignment follows from its offset. Setting it would raise
  // that of the whole frame.
  if (info.getObjectAlign(index) != alignment)
    info.setObjectAlignment(index, alignment);
  info.setObjectOffset(index, object.offset);
  info.setIsImmutableObjectIndex(index, object.isImmutable);
  info.setIsAliasedObjectIndex(index, object.isAliased);
  info.setIsCalleeSavedObjectIndex(index, object.isCalleeSaved);
  if (object.isDead)
    info.RemoveStackObject(index);
  return true;
}

/// Returns the name of a field that holds something impossible.
static std::optional<std::string> exportFrame(const Frame &frame,
                                              MachineFunction &function,
                                              mlir::MLIRContext *context,
                                              IRLinks &links) {
  MachineFrameInfo &info = function.getFrameInfo();
  for (bool isFixed : {true, false})
    for (const FrameObject &object : isFixed ? frame.fixed : frame.objects)
      if (!exportObject(
              object, isFixed, info,
              dyn_cast_or_null<AllocaInst>(links.getValue(
                  RefAttr::get(context, RefKind::Value, object.alloca)))))
        return isFixed ? "fixed" : "objects";
  auto exists = [&](int index) {
    return index >= info.getObjectIndexBegin() &&
           index < info.getObjectIndexEnd();
  };
  for (const LocalObject &local : frame.locals) {
    if (!exists(local.object))
      return "locals";
    info.mapLocalFrameObject(local.object, local.offset);
  }
  for (const SavedRegister &saved : frame.saved) {
    PhysReg reg = PhysReg::parse(saved.name);
    if (!reg || !exists(saved.object))
      return "saved";
    info.getCalleeSavedInfo()
        .emplace_back(reg.getId(), saved.object)
        .setRestored(saved.isRestored);
  }
  for (const Variable &entry : frame.variables) {
    auto *variable =
        dyn_cast_or_null<DILocalVariable>(links.getNode(entry.variable));
    auto *expression =
        dyn_cast_or_null<DIExpression>(links.getNode(entry.expression));
    auto *line = dyn_cast_or_null<DILocation>(links.getNode(entry.line));
    if (!variable || !expression || !line || !exists(entry.object))
      return "variables";
    function.setVariableDbgInfo(variable, expression, entry.object, line);
  }
  for (const std::string &input : frame.inputs) {
    PhysReg reg = PhysReg::parse(input);
    if (!reg)
      return "inputs";
    function.getRegInfo().addLiveIn(reg.getId());
  }
  if (!isPowerOf2_32(frame.alignment) || !isPowerOf2_32(frame.localAlignment) ||
      !isPowerOf2_32(frame.codeAlignment))
    return "align";
  info.setStackSize(frame.size);
  info.ensureMaxAlignment(Align(frame.alignment));
  info.setLocalFrameSize(frame.localSize);
  info.setLocalFrameMaxAlign(Align(frame.localAlignment));
  function.setAlignment(Align(frame.codeAlignment));
  if (frame.callSize >= 0)
    info.setMaxCallFrameSize(frame.callSize);
  for (auto [flag, value] : zip_equal(frameFlags, frame.flags))
    (info.*flag.set)(value);
  return std::nullopt;
}

static void setProperties(FuncOp func, MachineFunction &function) {
  MachineFunctionProperties &properties = function.getProperties();
  if (func.getStage() == Stage::Banked)
    properties.setLegalized().setRegBankSelected();
  if (func.isAllocated())
    properties.resetIsSSA()
        .setNoPHIs()
        .setNoVRegs()
        .setTiedOpsRewritten()
        .setTracksDebugUserValues();
}

LogicalResult gcn::updateState(FuncOp func, MachineFunction &function,
                               IRLinks &links) {
  MachineFrameInfo &info = function.getFrameInfo();
  Frame frame;
  if (FieldReader::read(func.getFrameAttr(), frame))
    return emitError(func.getLoc(), "cannot read the frame");
  for (const FrameObject &object :
       drop_begin(frame.objects, info.getObjectIndexEnd()))
    exportObject(object, /*isFixed=*/false, info, /*alloca=*/nullptr);
  HiddenInfo hidden;
  if (FieldReader::read(func.getAbiAttr().getAs<mlir::DictionaryAttr>("hidden"),
                        hidden))
    return emitError(func.getLoc(), "cannot read the abi");
  hidden.applyTo(function);
  setProperties(func, function);
  return success();
}

LogicalResult gcn::restoreState(FuncOp func, MachineFunction &function,
                                IRLinks &links) {
  links.enter(function.getFunction());
  if (func.getFrame()) {
    Frame frame;
    std::optional<std::string> field =
        FieldReader::read(*func.getFrame(), frame);
    if (field ||
        (field = exportFrame(frame, function, func.getContext(), links)))
      return emitError(func.getLoc())
             << "cannot read '" << *field << "' of the frame";
  }
  if (func.getAbi() &&
      failed(exportFunctionInfo(*func.getAbi(), function, func.getLoc())))
    return failure();

  MachineRegisterInfo &registers = function.getRegInfo();
  registers.freezeReservedRegs();
  if (func.getReserved())
    for (PhysReg word : func.getReserved()->getWords())
      if (word && !registers.isReserved(word.getId()))
        registers.reserveReg(word.getId(), registers.getTargetRegisterInfo());

  setProperties(func, function);
  return success();
}
