//===- MLIRInput.cpp - From upstream dialects to LLVM IR ------------------===//

#include "Optimize.h"
#include "Readers.h"
#include "gcn/Frontend/MLIR.h"
#include "gcn/Machine/Chip.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace gcn;
using mlir::Operation;
using mlir::ROCDL::ROCDLTargetAttr;

namespace {
/// What the `#rocdl.target` attributes of the input ask for.
struct NamedTarget {
  TargetName name;
  LibrarySettings libraries;
  unsigned codeObjectVersion = 600;
};
} // namespace

static LogicalResult readTarget(mlir::gpu::GPUModuleOp module,
                                NamedTarget &target) {
  if (!module.getTargets())
    return success();
  module.getContext()->loadDialect<mlir::ROCDL::ROCDLDialect>();
  SmallVector<ROCDLTargetAttr> named;
  for (mlir::Attribute attr : module.getTargetsAttr())
    if (auto rocdl = dyn_cast<ROCDLTargetAttr>(attr))
      named.push_back(rocdl);
    else if (auto own = dyn_cast<TargetAttr>(attr))
      named.push_back(ROCDLTargetAttr::get(attr.getContext(), /*optLevel=*/2,
                                           hsaTriple, own.getChip(),
                                           own.getFeatures()));
  if (named.empty())
    return emitError(module.getLoc(),
                     "this module is for another architecture: ")
           << module.getTargetsAttr();
  if (target.name.chip.empty() && named.size() > 1)
    return emitError(
        module.getLoc(),
        "this module names several targets; choose one with --mcpu");
  if (target.name.chip.empty())
    target.name.chip = named.front().getChip();
  const ROCDLTargetAttr *chosen = find_if(named, [&](ROCDLTargetAttr one) {
    return one.getChip() == target.name.chip;
  });
  if (chosen == named.end())
    return emitError(module.getLoc(),
                     "conflicting targets: this module is for ")
           << named.front().getChip() << ", but the target is "
           << target.name.chip;

  std::string features = chosen->getFeatures().str();
  if (!features.empty() && !target.name.features.empty())
    features += ',';
  std::optional<TargetName> name = report(
      TargetName::parse(target.name.chip, features + target.name.features),
      module.getLoc());
  if (!name)
    return failure();
  target.name = *name;
  chosen->getAbi().getAsInteger(10, target.codeObjectVersion);
  LibrarySettings &libraries = target.libraries;
  libraries.isFiniteOnly = chosen->hasFiniteOnly() || chosen->hasFastMath();
  libraries.isUnsafe = chosen->hasUnsafeMath() || chosen->hasFastMath();
  libraries.flushesDenormals = chosen->hasDaz();
  libraries.roundsSqrtCorrectly = chosen->hasCorrectSqrt();
  if (mlir::ArrayAttr files = chosen->getLink())
    for (auto file : files.getAsRange<mlir::StringAttr>())
      libraries.files.push_back(file.str());
  return success();
}

/// Lets the report name the input's lines, and with -g the object too.
static LogicalResult trackLines(Unit &unit, mlir::ModuleOp top) {
  if (!unit.tracksLines)
    return success();
  // Upstream's pass crashes on many a call stack, so only its innermost line
  // stays, unless the author has given it scopes.
  top.walk([](Operation *op) {
    using Scoped = mlir::FusedLocWith<mlir::LLVM::DIScopeAttr>;
    if (mlir::LocationAttr loc = op->getLoc(); !loc.findInstanceOf<Scoped>()) {
      auto line = loc.findInstanceOf<mlir::FileLineColLoc>();
      op->setLoc(line ? mlir::Location(line)
                      : mlir::UnknownLoc::get(op->getContext()));
    }
  });
  mlir::PassManager passes(&unit.context);
  passes.addPass(mlir::LLVM::createDIScopeForLLVMFuncOpPass(
      {unit.options.emitsLines ? mlir::LLVM::DIEmissionKind::LineTablesOnly
                               : mlir::LLVM::DIEmissionKind::None}));
  return passes.run(top);
}

/// Upstream's lowering replaces a `dlti.dl_spec` without a word. As a layout of
/// LLVM's, what it says is compared with the target's after the translation.
static LogicalResult restateDataLayout(Operation *module) {
  StringRef name = mlir::LLVM::LLVMDialect::getDataLayoutAttrName();
  if (module->hasAttr(name))
    return success();
  mlir::DataLayout own = mlir::DataLayout::closest(module);
  std::string layout = *getDataLayout(hsaTriple, "");
  raw_string_ostream out(layout);
  if (auto order = dyn_cast_if_present<mlir::StringAttr>(own.getEndianness());
      order && order == "big")
    out << "-E";
  for (Operation *scope = module; scope; scope = scope->getParentOp()) {
    auto spec =
        scope->getAttrOfType<mlir::DataLayoutSpecInterface>("dlti.dl_spec");
    if (!spec)
      continue;
    for (auto entry : spec.getEntries()) {
      auto type = dyn_cast<mlir::Type>(entry.getKey());
      if (auto pointer = dyn_cast_if_present<mlir::LLVM::LLVMPointerType>(type))
        out << "-p" << pointer.getAddressSpace() << ':';
      else if (type && type.isIntOrFloat())
        out << (type.isInteger() ? "-i" : "-f");
      else
        continue;
      out << own.getTypeSizeInBits(type).getFixedValue() << ':'
          << 8 * own.getTypeABIAlignment(type);
    }
  }
  if (!report(DataLayout::parse(layout), module->getLoc()))
    return failure();
  module->setAttr(name, mlir::StringAttr::get(module->getContext(), layout));
  return success();
}

static LogicalResult translate(Unit &unit, Operation *module) {
  std::unique_ptr<Module> ir =
      mlir::translateModuleToLLVMIR(module, unit.irContext, "gcn");
  if (!ir || !report(settleTarget(*ir, unit.target), module->getLoc()))
    return failure();
  if (unit.ir)
    return failure(Linker::linkModules(*unit.ir, std::move(ir)));
  unit.ir = std::move(ir);
  return success();
}

/// Each gpu.module has names of its own, but an object has one set. A name that
/// several of them define becomes MODULE.NAME in each.
static LogicalResult separateNames(ArrayRef<mlir::gpu::GPUModuleOp> modules) {
  SmallVector<mlir::SymbolOpInterface> definitions;
  StringMap<unsigned> counts;
  for (mlir::gpu::GPUModuleOp module : modules)
    for (auto symbol : module.getOps<mlir::SymbolOpInterface>()) {
      auto global = dyn_cast<mlir::LLVM::GlobalOp>(*symbol);
      auto function = dyn_cast<mlir::FunctionOpInterface>(*symbol);
      if (global     ? !global.getValueOrNull() && !global.getInitializerBlock()
          : function ? function.isExternal()
                     : symbol.isDeclaration())
        continue;
      definitions.push_back(symbol);
      ++counts[symbol.getName()];
    }
  for (mlir::SymbolOpInterface symbol : definitions) {
    if (counts.lookup(symbol.getName()) == 1)
      continue;
    auto module = cast<mlir::gpu::GPUModuleOp>(symbol->getParentOp());
    std::string name = (module.getName() + "." + symbol.getName()).str();
    while (counts[name]++)
      name += '_';
    if (failed(mlir::SymbolTable(module).rename(symbol, name)))
      return failure();
  }
  return success();
}

/// All gpu.modules go into one code object. Without any, `top` is device code.
static LogicalResult lowerDeviceCode(Unit &unit, mlir::ModuleOp top) {
  unit.hasOrdinaryCode = true;
  std::optional<TargetName> asked = getAskedTarget(unit);
  if (!asked)
    return failure();
  NamedTarget target{*asked};
  SmallVector<mlir::gpu::GPUModuleOp> modules;
  top.walk([&](mlir::gpu::GPUModuleOp module) { modules.push_back(module); });
  for (mlir::gpu::GPUModuleOp module : modules)
    if (failed(readTarget(module, target)))
      return failure();

  unit.target = target.name;
  if (!modules.empty() && target.name.chip.empty())
    return emitError(unit.file, "the input names no target; choose one, "
                                "as in --mcpu=gfx942");
  for (mlir::gpu::GPUModuleOp module : modules)
    if (failed(restateDataLayout(module)) ||
        failed(outlineInstructions(unit, module)) ||
        failed(lowerToROCDL(
            module, cantFail(Chip::get(target.name.chip, target.name.features)),
            unit.options.printsAssertions)))
      return failure();
  if (modules.empty() && (failed(restateDataLayout(top)) ||
                          failed(outlineInstructions(unit, top))))
    return failure();
  if (failed(separateNames(modules)) || failed(trackLines(unit, top)))
    return failure();
  for (mlir::gpu::GPUModuleOp module : modules)
    if (failed(translate(unit, module)))
      return failure();
  if (modules.empty()) {
    if (failed(checkLowered(top)) ||
        !(unit.ir = mlir::translateModuleToLLVMIR(top, unit.irContext, "gcn")))
      return failure();
  }
  return failure(
      failed(settleModule(unit, target.name, target.codeObjectVersion)) ||
      failed(linkDeviceLibraries(unit, target.libraries)) ||
      failed(optimize(unit)));
}

static bool isDeviceDefinition(Operation *op) {
  auto function = dyn_cast<mlir::FunctionOpInterface>(op);
  auto lowered = dyn_cast<mlir::LLVM::LLVMFuncOp>(op);
  return !(function && function.isExternal()) &&
         (op->getParentOfType<mlir::gpu::GPUModuleOp>() ||
          op->hasAttr("rocdl.kernel") ||
          (lowered && lowered.getCConv() == mlir::LLVM::CConv::AMDGPU_KERNEL));
}

LogicalResult gcn::readMLIR(Unit &unit, MemoryBufferRef input) {
  unit.context.appendDialectRegistry(getUpstreamDialects());
  // MLIR's generic form has no hook for an op that is not registered yet.
  if (input.getBuffer().contains("\"gcn.func\"") ||
      input.getBuffer().contains("\"gcn.kernel\""))
    unit.context.getLoadedDialect<GCNDialect>()->registerAllInstructions();
  SourceMgr sources;
  sources.AddNewSourceBuffer(
      MemoryBuffer::getMemBuffer(input, /*RequiresNullTerminator=*/false),
      SMLoc());
  auto &top = unit.make<mlir::OwningOpRef<mlir::ModuleOp>>(
      mlir::parseSourceFile<mlir::ModuleOp>(sources, &unit.context));
  if (!top)
    return failure();

  SmallVector<gcn::ModuleOp> code;
  SmallVector<KernelOp> kernels;
  bool hasOtherCode = false;
  // Beside machine code, a gpu.module declares the kernels for the host.
  top->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
    if (auto module = dyn_cast<gcn::ModuleOp>(op))
      code.push_back(module);
    else if (auto kernel = dyn_cast<KernelOp>(op))
      kernels.push_back(kernel);
    else if (isa<mlir::ModuleOp, mlir::gpu::GPUModuleOp>(op))
      return mlir::WalkResult::advance();
    else
      hasOtherCode |= isDeviceDefinition(op);
    return mlir::WalkResult::skip();
  });
  if (code.empty()) {
    auto &byHand = unit.make<mlir::Block>();
    for (KernelOp kernel : kernels)
      kernel->moveBefore(&byHand, byHand.end());
    if ((kernels.empty() || hasOtherCode) &&
        failed(lowerDeviceCode(unit, *top)))
      return failure();
    top = nullptr;
    return kernels.empty() ? success() : lowerKernels(unit, kernels);
  }
  if (code.size() > 1 || hasOtherCode || !kernels.empty())
    return emitError(code.back().getLoc(),
                     "a gcn.module must be the only device code of its input");
  code.front()->remove();
  unit.code = code.front();
  return success();
}
