//===- Module.cpp - What must be lowered for all functions at once --------===//

#include "llvm/IR/Module.h"
#include "Prepare.h"
#include "gcn/Bridge/Target.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/IPO/ExpandVariadics.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

static bool isReachedByCallee(const Value &value) {
  return any_of(value.users(), [](const User *user) {
    auto *instruction = dyn_cast<Instruction>(user);
    return instruction ? !isKernel(*instruction->getFunction())
                       : !isa<GlobalValue>(user) && isReachedByCallee(*user);
  });
}

/// All kernels that call such a function must agree where the variable is.
static bool sharesLDS(const Module &module) {
  return any_of(module.globals(), [](const GlobalVariable &variable) {
    return variable.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS &&
           !variable.isAbsoluteSymbolRef() && isReachedByCallee(variable);
  });
}

static bool holdsFatPointer(const Type *type) {
  return type->isPointerTy()
             ? type->getPointerAddressSpace() == AMDGPUAS::BUFFER_FAT_POINTER
             : any_of(type->subtypes(), holdsFatPointer);
}

static bool usesFatPointers(const Function &function) {
  return holdsFatPointer(function.getFunctionType()) ||
         any_of(instructions(function), [](const Instruction &instruction) {
           return holdsFatPointer(instruction.getType());
         });
}

/// OpenCL's `printf` has no definition: it becomes writes to a buffer.
static bool isPrintf(const Function &function) {
  return function.getName() == "printf" && function.isDeclaration();
}

void Preparer::run(Module &module) {
  ModulePassManager passes;
  auto add = [&](StringRef names) {
    cantFail(builder->parsePassPipeline(passes, names));
  };
  if (any_of(module, isPrintf))
    add("amdgpu-printf-runtime-binding");
  if (any_of(module, [](const Function &function) {
        return function.isVarArg() && !function.isIntrinsic() &&
               !isPrintf(function);
      }))
    passes.addPass(ExpandVariadicsPass(ExpandVariadicsMode::Lowering));
  if (sharesLDS(module))
    add("amdgpu-lower-exec-sync,amdgpu-lower-module-lds");
  if (any_of(module, usesFatPointers))
    add("amdgpu-lower-buffer-fat-pointers");
  passes.run(module, modules);
  functions.clear();
  modules.clear();
}
