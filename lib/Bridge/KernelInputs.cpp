//===- KernelInputs.cpp - What a kernel finds in its registers ------------===//

#include "gcn/Bridge/KernelInputs.h"
#include "MachineLiveness.h"
#include "gcn/Bridge/FunctionInfo.h"
#include "gcn/Bridge/Target.h"
#include "gcn/Dialect/InstBuilder.h"
#include "gcn/Machine/Chip.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/CodeGen/Analysis.h"
#include "llvm/CodeGen/FunctionLoweringInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/SelectionDAG.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gcn;

namespace {
struct InputNames {
  /// After `amdgpu-no-` in a function attribute, and in `argumentInfo`.
  StringLiteral attribute, key;
  StringLiteral calleeRegister;
};
} // namespace

/// By KernelInput.
static constexpr InputNames inputNames[] = {
    {"workitem-id-x", "workItemIDX", "v31"},
    {"workitem-id-y", "workItemIDY", "v31"},
    {"workitem-id-z", "workItemIDZ", "v31"},
    {"workgroup-id-x", "workGroupIDX", "s12"},
    {"workgroup-id-y", "workGroupIDY", "s13"},
    {"workgroup-id-z", "workGroupIDZ", "s14"},
    {"", "kernargSegmentPtr", ""},
    {"implicitarg-ptr", "implicitArgPtr", "s[8:9]"},
    {"dispatch-ptr", "dispatchPtr", "s[4:5]"},
    {"queue-ptr", "queuePtr", "s[6:7]"},
    {"dispatch-id", "dispatchID", "s[10:11]"},
    {"lds-kernel-id", "LDSKernelId", "s15"}};

static constexpr StringLiteral ldsKernelIdName = "llvm.amdgcn.lds.kernel.id";

static bool isWorkgroupId(KernelInput input) {
  return input >= KernelInput::WorkgroupX && input <= KernelInput::WorkgroupZ;
}

static const InputNames &getNames(KernelInput input) {
  return inputNames[to_underlying(input)];
}

static bool isDeclined(const Function &kernel, StringRef attribute) {
  return kernel.hasFnAttribute(("amdgpu-no-" + attribute).str());
}

bool gcn::isForwarded(KernelInput input, const CallBase &call) {
  StringRef name = getNames(input).attribute;
  const Function &caller = *call.getFunction();
  if (name.empty() || call.hasFnAttr(("amdgpu-no-" + name).str()))
    return false;
  return input == KernelInput::LDSKernelId && isKernel(caller)
             ? caller.hasMetadata(ldsKernelIdName)
             : !isDeclined(caller, name);
}

PhysReg gcn::getCalleeRegister(KernelInput input, const Chip &chip) {
  return isWorkgroupId(input) && chip.hasFeature("architected-sgprs")
             ? PhysReg()
             : PhysReg::parse(getNames(input).calleeRegister);
}

mlir::Value gcn::getEntryArgument(FuncOp func, PhysReg reg) {
  for (mlir::Value argument : func.getBody().getArguments())
    if (getPhysReg(argument) == reg)
      return argument;
  return func.getBody().addArgument(RegType::get(func.getContext(), reg),
                                    func.getLoc());
}

void gcn::requestInputs(Function &kernel, ArrayRef<KernelInput> inputs) {
  AttrBuilder declined(kernel.getContext());
  for (const InputNames &names : inputNames)
    if (!names.attribute.empty())
      declined.addAttribute(("amdgpu-no-" + names.attribute).str());
  for (StringRef name : {"cluster-id-x", "cluster-id-y", "cluster-id-z"})
    declined.addAttribute(("amdgpu-no-" + name).str());
  // Code that has the hidden arguments may read any of these.
  if (!is_contained(inputs, KernelInput::HiddenArguments))
    for (StringRef name : {"completion-action", "default-queue", "heap-ptr",
                           "hostcall-ptr", "multigrid-sync-arg"})
      declined.addAttribute(("amdgpu-no-" + name).str());
  else if (!isDeclined(kernel, "queue-ptr") &&
           !isDeclined(kernel, "implicitarg-ptr"))
    declined.removeAttribute("amdgpu-no-queue-ptr");
  kernel.addFnAttrs(declined);
  for (KernelInput input : inputs)
    kernel.removeFnAttr(("amdgpu-no-" + getNames(input).attribute).str());
}

//===----------------------------------------------------------------------===//
// The function info
//===----------------------------------------------------------------------===//

/// The registers that the selector would split the arguments into.
static SmallVector<ISD::InputArg> splitArguments(const Function &kernel,
                                                 const TargetLowering &target) {
  SmallVector<ISD::InputArg> parts;
  // A called function's own arguments leave no trace in its function info.
  if (!isKernel(kernel))
    return parts;
  LLVMContext &context = kernel.getContext();
  for (const Argument &argument : kernel.args()) {
    SmallVector<EVT> values;
    ComputeValueVTs(target, kernel.getDataLayout(), argument.getType(), values);
    ISD::ArgFlagsTy flags;
    if (argument.hasInRegAttr())
      flags.setInReg();
    if (argument.hasByRefAttr())
      flags.setByRef();
    for (EVT value : values) {
      CallingConv::ID convention = kernel.getCallingConv();
      parts.append(
          target.getNumRegistersForCallingConv(context, convention, value),
          ISD::InputArg(
              flags,
              target.getRegisterTypeForCallingConv(context, convention, value),
              value, argument.getType(), /*Used=*/true, argument.getArgNo(),
              /*PartOffset=*/0));
    }
  }
  return parts;
}

/// Leaves the inputs as live-ins of the function, and drops the nodes.
static void lowerArguments(MachineFunction &function) {
  const Function &kernel = function.getFunction();
  const TargetLowering &target = *function.getSubtarget().getTargetLowering();
  OptimizationRemarkEmitter remarks(&kernel, nullptr);
  MachineModuleInfo module(&function.getTarget());
  FunctionLoweringInfo values;
  values.Fn = &kernel;
  values.MF = &function;
  values.TLI = &target;
  values.RegInfo = &function.getRegInfo();
  SelectionDAG graph(function.getTarget(), function.getTarget().getOptLevel());
  graph.init(function, remarks, nullptr, nullptr, nullptr, nullptr, nullptr,
             module, nullptr);
  graph.setFunctionLoweringInfo(&values);
  SmallVector<SDValue> lowered;
  target.LowerFormalArguments(graph.getEntryNode(), kernel.getCallingConv(),
                              /*isVarArg=*/false,
                              splitArguments(kernel, target), SDLoc(), graph,
                              lowered);
}

KernelInputs::KernelInputs(MachineFunction &function,
                           mlir::MLIRContext &context)
    : code(function), kernel(function.getFunction()) {
  MachineBasicBlock *entry =
      function.CreateMachineBasicBlock(&kernel.getEntryBlock());
  function.push_back(entry);
  lowerArguments(function);
  for (auto [input, copy] : function.getRegInfo().liveins())
    entry->addLiveIn(input);
  entry->sortUniqueLiveIns();
  function.getSubtarget().getTargetLowering()->finalizeLowering(function);

  mlir::DictionaryAttr info = importFunctionInfo(function, &context);
  places = info.getAs<mlir::DictionaryAttr>("argumentInfo");
  if (auto count = info.getAs<mlir::IntegerAttr>("numKernargPreloadSGPRs"))
    preloadedWords = count.getInt();

  if (!isKernel(kernel))
    return;
  const DataLayout &layout = kernel.getDataLayout();
  uint64_t end = 0;
  bool isHidden = false;
  for (const Argument &argument : kernel.args()) {
    // Hidden arguments that are preloaded come last in the signature.
    if (argument.hasAttribute("amdgpu-hidden-argument") &&
        !std::exchange(isHidden, true))
      end = alignTo(end, 8);
    Type *byRef = argument.getParamByRefType();
    Type *type = byRef ? byRef : argument.getType();
    offsets.push_back(alignTo(
        end, layout.getValueOrABITypeAlignment(
                 byRef ? argument.getParamAlign() : std::nullopt, type)));
    end = offsets.back() + layout.getTypeAllocSize(type);
    if (!isHidden)
      explicitBytes = end;
  }
}

RegisterSetAttr
KernelInputs::getCallClobbers(unsigned convention,
                              mlir::MLIRContext *context) const {
  RegisterSetAttr &known = clobbers[convention];
  if (!known)
    known = RegisterSetAttr::get(
        context,
        getClobberedWords(
            code.getSubtarget().getRegisterInfo()->getCallPreservedMask(
                code, convention)));
  return known;
}

KernelInputs::Place KernelInputs::find(StringRef name) const {
  auto entry = places ? places.getAs<mlir::DictionaryAttr>(name) : nullptr;
  if (!entry)
    return {};
  // Such as `$sgpr4_sgpr5`.
  StringRef spelling = entry.getAs<mlir::StringAttr>("reg").getValue();
  unsigned first = 0;
  spelling.drop_front(strlen("$sgpr")).split('_').first.getAsInteger(10, first);
  Place place{PhysReg::get(
      Span::ofWords(spelling.starts_with("$v") ? Bank::VGPR : Bank::SGPR, first,
                    spelling.count('_') + 1))};
  if (auto mask = entry.getAs<mlir::IntegerAttr>("mask"))
    place.mask = mask.getInt();
  return place;
}

PhysReg KernelInputs::findPreloaded(unsigned offset) const {
  if (offset / 4 >= preloadedWords)
    return {};
  unsigned first = find("firstKernArgPreloadReg").reg.getSpan().getFirstWord();
  return PhysReg::get(Span::ofWords(Bank::SGPR, first + offset / 4, 1));
}

//===----------------------------------------------------------------------===//
// Reading the inputs
//===----------------------------------------------------------------------===//

class KernelInputs::Reader {
public:
  Reader(mlir::OpBuilder &builder, mlir::Location loc, FuncOp func)
      : chip(func.getTarget()), builder(builder), loc(loc), func(func) {}

  mlir::Value build(StringRef regClass, unsigned opcode,
                    ArrayRef<Input> inputs) {
    auto type = RegType::get(builder.getContext(), RegClass::parse(regClass));
    return buildInst(builder, loc, opcode, type, inputs)->getResult(0);
  }
  mlir::Value scalar(unsigned opcode, ArrayRef<Input> inputs) {
    return build("sreg_32", opcode, inputs);
  }
  mlir::Value getBits(mlir::Value word, int first, int count) {
    return scalar(opcode::S_BFE_U32, {word, count << 16 | first});
  }
  mlir::Value compare(unsigned opcode, ArrayRef<Input> inputs) {
    auto type = RegType::get(builder.getContext(), PhysReg::scc());
    return buildInst(builder, loc, opcode, type, inputs)->getResult(0);
  }

  mlir::Value copy(PhysReg reg) {
    StringRef regClass = reg.isVector()        ? "vgpr_32"
                         : reg.getBits() == 64 ? "sreg_64"
                                               : "sreg_32";
    // The trap temporaries are never values.
    return build(regClass, opcode::COPY,
                 reg.isSpecial() ? Input(reg) : getEntryArgument(func, reg));
  }

  mlir::Value addOffset(mlir::Value address, int bytes) {
    mlir::MLIRContext *context = builder.getContext();
    RegClass pair = getRegClass(address.getType());
    SubReg low = SubReg::get(0, 2), high = SubReg::get(2, 2);
    auto view = [&](SubReg part) -> mlir::Value {
      return SubOp::create(builder, loc, SubType::get(context, pair, part),
                           address);
    };
    InstOp sum = buildInst(builder, loc, opcode::S_ADD_U32,
                           {RegType::get(context, RegClass::parse("sreg_32")),
                            RegType::get(context, PhysReg::scc())},
                           {view(low), bytes});
    mlir::Value carried =
        scalar(opcode::S_ADDC_U32, {view(high), 0, sum->getResult(1)});
    return build("sreg_64", opcode::REG_SEQUENCE,
                 {sum->getResult(0), low, carried, high});
  }

  const Chip &chip;

private:
  mlir::OpBuilder &builder;
  mlir::Location loc;
  FuncOp func;
};

/// With architected SGPRs, ttmp9 holds x, and the halves of ttmp7 y and z.
mlir::Value KernelInputs::readWorkgroupId(Reader &reader, unsigned axis) const {
  mlir::Value id = reader.copy(PhysReg::parse(axis ? "ttmp7" : "ttmp9"));
  if (axis)
    id = reader.getBits(id, 16 * (axis - 1), 16);
  StringRef cluster =
      kernel.getFnAttribute("amdgpu-cluster-dims").getValueAsString();
  if (!reader.chip.hasFeature("clusters") || cluster == "0,0,0")
    return id;

  // In a launch with clusters, that is the cluster's id. Then ttmp6 has the
  // position within the cluster and the last position, in 4-bit fields.
  mlir::Value fields = reader.copy(PhysReg::parse("ttmp6"));
  mlir::Value size = reader.scalar(
      opcode::S_ADD_I32, {reader.getBits(fields, 12 + 4 * axis, 4), 1});
  mlir::Value inGrid = reader.scalar(
      opcode::S_ADD_I32, {reader.scalar(opcode::S_MUL_I32, {id, size}),
                          reader.getBits(fields, 4 * axis, 4)});
  // Bits 6 to 9 of IB_STS2 are zero in a launch without.
  constexpr int clusterField = 28 | 6 << 6 | (4 - 1) << 11;
  mlir::Value state = reader.scalar(opcode::S_GETREG_B32_const, {clusterField});
  return reader.scalar(
      opcode::S_CSELECT_B32,
      {id, inGrid, reader.compare(opcode::S_CMP_EQ_U32, {state, 0})});
}

mlir::Value KernelInputs::readPreloaded(mlir::OpBuilder &builder,
                                        mlir::Location loc, FuncOp func,
                                        PhysReg reg) const {
  for (mlir::Value argument : func.getBody().getArguments())
    if (getPhysReg(argument).getSpan().contains(reg.getSpan()))
      return buildView(builder, loc, argument, reg);
  return nullptr;
}

static bool isOneThreadWide(const Function &kernel, unsigned axis) {
  MDNode *sizes = kernel.getMetadata("reqd_work_group_size");
  return sizes && axis < sizes->getNumOperands() &&
         mdconst::extract<ConstantInt>(sizes->getOperand(axis))->isOne();
}

mlir::Value KernelInputs::read(mlir::OpBuilder &builder, mlir::Location loc,
                               FuncOp func, KernelInput input) const {
  Reader reader(builder, loc, func);
  unsigned axis = to_underlying(input) % 3;
  bool isWorkItem = input <= KernelInput::WorkItemZ;
  if (isWorkItem && isOneThreadWide(kernel, axis))
    return reader.build("vgpr_32", opcode::V_MOV_B32_e32, {0});
  if (MDNode *id = kernel.getMetadata(ldsKernelIdName);
      id && input == KernelInput::LDSKernelId)
    return reader.scalar(
        opcode::S_MOV_B32,
        {mdconst::extract<ConstantInt>(id->getOperand(0))->getSExtValue()});
  // A kernel gets both ids along x whatever its attributes say.
  if (input != KernelInput::WorkItemX && input != KernelInput::WorkgroupX &&
      isDeclined(kernel, getNames(input).attribute))
    return nullptr;
  if (isWorkgroupId(input) && reader.chip.hasFeature("architected-sgprs"))
    return readWorkgroupId(reader, axis);

  bool followsArguments =
      input == KernelInput::HiddenArguments && isKernel(kernel);
  Place place =
      find(getNames(followsArguments ? KernelInput::Arguments : input).key);
  if (!place.reg)
    return nullptr;
  mlir::Value value = reader.copy(place.reg);
  if (followsArguments)
    return reader.addOffset(value, getHiddenOffset());
  if (place.mask == ~0u)
    return value;
  if (place.mask & 1)
    return reader.build("vgpr_32", opcode::V_AND_B32_e32,
                        {int64_t{place.mask}, value});
  return reader.build("vgpr_32", opcode::V_BFE_U32_e64,
                      {value, countr_zero(place.mask), popcount(place.mask)});
}
