//===- Layout.cpp - What a function needs around its code -----------------===//

#include "Layout.h"
#include "Convention.h"
#include "Prepare.h"
#include "gcn/Bridge/Target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include <map>

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

std::optional<KernelInput> banking::getInput(Intrinsic::ID intrinsic) {
  // By KernelInput.
  static constexpr Intrinsic::ID readers[] = {
      Intrinsic::amdgcn_workitem_id_x,       Intrinsic::amdgcn_workitem_id_y,
      Intrinsic::amdgcn_workitem_id_z,       Intrinsic::amdgcn_workgroup_id_x,
      Intrinsic::amdgcn_workgroup_id_y,      Intrinsic::amdgcn_workgroup_id_z,
      Intrinsic::amdgcn_kernarg_segment_ptr, Intrinsic::amdgcn_implicitarg_ptr,
      Intrinsic::amdgcn_dispatch_ptr,        Intrinsic::amdgcn_queue_ptr,
      Intrinsic::amdgcn_dispatch_id,         Intrinsic::amdgcn_lds_kernel_id};
  const Intrinsic::ID *found = find(readers, intrinsic);
  if (found == std::end(readers))
    return std::nullopt;
  return KernelInput(found - readers);
}

SmallVector<KernelInput> banking::getForwardedInputs(const CallBase &call) {
  SmallVector<KernelInput> inputs;
  for (unsigned index : seq(to_underlying(KernelInput::LDSKernelId) + 1))
    if (auto input = KernelInput(index); isForwarded(input, call))
      inputs.push_back(input);
  return inputs;
}

unsigned banking::getMostThreads(const Function &function,
                                 std::optional<unsigned> axis) {
  if (MDNode *sizes = function.getMetadata("reqd_work_group_size");
      sizes && axis && *axis < sizes->getNumOperands())
    return mdconst::extract<ConstantInt>(sizes->getOperand(*axis))
        ->getZExtValue();
  constexpr unsigned hardwareLimit = 1024;
  unsigned least = 0, most = 0;
  auto [from, to] = function.getFnAttribute("amdgpu-flat-work-group-size")
                        .getValueAsString()
                        .split(',');
  bool isValid = to_integer(from.trim(), least) &&
                 to_integer(to.trim(), most) && least && least <= most &&
                 most <= hardwareLimit;
  return isValid ? most : hardwareLimit;
}

FunctionLayout::FunctionLayout(const Function &function) {
  if (!isKernel(function))
    incomingBytes = Convention(function).stackBytes;
  // What the module's functions share has been laid out already.
  to_integer(function.getFnAttribute("amdgpu-lds-size")
                 .getValueAsString()
                 .split(',')
                 .first,
             ldsBytes);
  for (const Instruction &instruction : instructions(function)) {
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction)) {
      if (std::optional<KernelInput> input = getInput(call->getIntrinsicID()))
        inputs.insert(*input);
      writesHardwareRegisters |=
          call->getIntrinsicID() == Intrinsic::amdgcn_s_setreg;
      hasDynamicStack |= call->getIntrinsicID() == Intrinsic::stacksave;
    }
    if (isFunctionCall(instruction)) {
      const auto &call = cast<CallBase>(instruction);
      hasCalls = true;
      inputs.insert_range(getForwardedInputs(call));
      if (Convention(call).returnsInMemory)
        resultBytes = std::max<uint64_t>(
            resultBytes, call.getDataLayout().getTypeAllocSize(call.getType()));
    }
    if (auto *variable = dyn_cast<AllocaInst>(&instruction);
        variable && variable->isStaticAlloca())
      frame.insert(variable);
    for (const Value *operand : instruction.operand_values())
      findVariables(operand);
  }
  placeVariables(function.getDataLayout());
}

void FunctionLayout::findVariables(const Value *operand) {
  if (isa<ConstantExpr, ConstantAggregate>(operand))
    for (const Value *part : cast<User>(operand)->operand_values())
      findVariables(part);
  if (auto *variable = dyn_cast<GlobalVariable>(operand);
      variable && variable->getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS &&
      !variable->isAbsoluteSymbolRef())
    ldsAddresses.try_emplace(variable);
}

/// The strictest alignment goes first, which leaves the least padding.
void FunctionLayout::placeVariables(const DataLayout &layout) {
  std::multimap<Align, const GlobalVariable *, std::greater<>> byAlignment;
  SmallVector<const GlobalVariable *> dynamic;
  Align dynamicAlignment;
  for (const GlobalVariable *variable : ldsAddresses.keys()) {
    Align alignment = layout.getValueOrABITypeAlignment(
        variable->getAlign(), variable->getValueType());
    uint64_t size = layout.getTypeAllocSize(variable->getValueType());
    if (size) {
      byAlignment.emplace(alignment, variable);
    } else {
      dynamic.push_back(variable);
      dynamicAlignment = std::max(dynamicAlignment, alignment);
    }
  }
  for (auto [alignment, variable] : byAlignment) {
    ldsAddresses[variable] = alignTo(ldsBytes, alignment);
    ldsBytes = ldsAddresses[variable] +
               layout.getTypeAllocSize(variable->getValueType());
  }
  ldsBytes = alignTo(ldsBytes, dynamicAlignment);
  usesDynamicLDS = !dynamic.empty();
  for (const GlobalVariable *variable : dynamic)
    ldsAddresses[variable] = ldsBytes;
}

void FunctionLayout::applyTo(Function &function) const {
  if (!isKernel(function))
    return;
  requestInputs(function, inputs.getArrayRef());
  if (ldsBytes)
    function.addFnAttr("amdgpu-lds-size", utostr(ldsBytes));
}

void FunctionLayout::createFrame(MachineFunction &function) const {
  MachineFrameInfo &info = function.getFrameInfo();
  for (const AllocaInst *variable : frame) {
    int object = info.CreateStackObject(
        std::max<uint64_t>(
            *variable->getAllocationSize(function.getDataLayout()), 1),
        std::max(variable->getAlign(), Align(4)), /*isSpillSlot=*/false);
    for (DbgVariableRecord *record :
         findDVRDeclares(const_cast<AllocaInst *>(variable)))
      function.setVariableDbgInfo(record->getVariable(),
                                  record->getExpression(), object,
                                  record->getDebugLoc());
  }
  if (resultBytes)
    info.CreateStackObject(resultBytes, Align(16), /*isSpillSlot=*/false);
  if (hasDynamicStack)
    info.CreateVariableSizedObject(Align(1), nullptr);
  if (incomingBytes)
    info.CreateFixedObject(incomingBytes, /*SPOffset=*/0, /*IsImmutable=*/false,
                           /*isAliased=*/true);
  info.setHasCalls(hasCalls);
  info.setAdjustsStack(hasCalls || hasDynamicStack);
}
