//===- LibraryCorrections.cpp - Faults of the device libraries ------------===//

#include "LibraryCorrections.h"
#include "gcn/Machine/Chip.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

/// name_f16(x) -> fptrunc(name_f32(fpext x))
static void computeInFloat(Module &library, StringRef name) {
  Function *narrow = library.getFunction((name + "_f16").str());
  Function *wide = library.getFunction((name + "_f32").str());
  if (!narrow || !wide || narrow->isDeclaration() || wide->isDeclaration())
    return;
  GlobalValue::LinkageTypes linkage = narrow->getLinkage();
  narrow->deleteBody();
  narrow->setLinkage(linkage);
  IRBuilder<> builder(BasicBlock::Create(library.getContext(), "", narrow));
  SmallVector<Value *> arguments;
  for (auto [argument, type] :
       zip_equal(narrow->args(), wide->getFunctionType()->params()))
    arguments.push_back(builder.CreateFPExt(&argument, type));
  builder.CreateRet(builder.CreateFPTrunc(builder.CreateCall(wide, arguments),
                                          narrow->getReturnType()));
}

/// name(x) -> copysign(name(x), x)
static Error keepSign(Module &library, StringRef name) {
  Function *function = library.getFunction(name);
  if (!function || function->arg_size() != 1 ||
      function->getArg(0)->getType() != function->getReturnType() ||
      !function->getReturnType()->isFloatingPointTy())
    return Error::success();
  if (Error error = function->materialize())
    return error;
  for (BasicBlock &block : *function)
    if (auto *exit = dyn_cast<ReturnInst>(block.getTerminator()))
      exit->setOperand(0, IRBuilder<>(exit).CreateCopySign(
                              exit->getReturnValue(), function->getArg(0)));
  return Error::success();
}

Error gcn::correctLibrary(Module &library) {
  // In ROCm 5.2, sin gives NaN for every finite argument. The others turn -0.0
  // into +0.0.
  for (StringRef name :
       {"__ocml_sin", "__ocml_sinh", "__ocml_tanh", "__ocml_expm1"})
    computeInFloat(library, name);
  for (StringRef name :
       {"__ocml_expm1_f32", "__ocml_expm1_f64", "__ocml_log1p_f64"})
    if (Error error = keepSign(library, name))
      return error;
  return Error::success();
}

static bool uses(const Function &function, StringRef name) {
  const GlobalValue *global = function.getParent()->getNamedValue(name);
  return global && any_of(instructions(function), [&](const Instruction &inst) {
           return is_contained(inst.operand_values(), global);
         });
}

/// On these chips ROCm's runtime sets up no global wave sync (GWS). A library
/// that knows this asks for the chip before it uses GWS.
void gcn::checkLibraryCalls(const Module &module, const Chip &chip) {
  if (chip.getGeneration() < 11 && !chip.hasFeature("gfx940-insts"))
    return;
  for (StringRef name : {"__ockl_grid_sync", "__ockl_multi_grid_sync"}) {
    const Function *sync = module.getFunction(name);
    if (!sync || !uses(*sync, "llvm.amdgcn.ds.gws.barrier") ||
        uses(*sync, "__oclc_ISA_version"))
      continue;
    for (const User *user : sync->users())
      if (auto *call = dyn_cast<CallBase>(user))
        module.getContext().diagnose(DiagnosticInfoUnsupported(
            *call->getFunction(),
            "'" + name +
                "' of these device libraries needs global wave sync, " +
                "which ROCm does not offer on " + chip.getName() +
                "; give newer ones with --device-lib-path",
            call->getDebugLoc()));
  }
}
