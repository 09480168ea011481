//===- GPUTarget.cpp - From a gpu.module to a gpu.object ------------------===//

#include "GPUTarget.h"
#include "gcn/Bridge/Target.h"
#include "gcn/Driver/Passes.h"
#include "gcn/Frontend/MLIR.h"
#include "gcn/Object/Link.h"

#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace gcn;
using gpu::CompilationTarget;

LogicalResult gcn::applySetting(CompileOptions &options, StringRef setting,
                                Location loc) {
  auto [name, value] = setting.split('=');
  if (!setting.contains('='))
    value = "true";
  // As in -O2, a name of one letter needs no `=`.
  if (name.size() > 1 && name == setting && llvm::isDigit(name[1])) {
    name = setting.take_front();
    value = setting.drop_front();
  }
  if (llvm::Error error = options.set(name, value))
    return emitError(loc, toString(std::move(error)));
  return success();
}

LogicalResult gcn::applyTarget(CompileOptions &options, TargetAttr target,
                               Location loc) {
  options.chip = target.getChip();
  options.features = target.getFeatures();
  if (ArrayAttr settings = target.getOptions())
    for (StringRef setting : settings.getAsValueRange<StringAttr>())
      if (failed(applySetting(options, setting, loc)))
        return failure();
  return success();
}

CompileResult gcn::compileInContext(Operation *module,
                                    const CompileOptions &options) {
  CompileResult result = compile(module, options);
  MLIRContext *context = module->getContext();
  for (const gcn::Diagnostic &diagnostic : result.diagnostics) {
    Location loc = module->getLoc();
    if (diagnostic.line)
      loc = FileLineColLoc::get(context, diagnostic.file, diagnostic.line,
                                diagnostic.column);
    context->getDiagEngine().emit(loc, diagnostic.severity)
        << Twine(diagnostic.message);
  }
  return result;
}

static ROCDL::ROCDLTargetAttr getROCDLTarget(MLIRContext *context,
                                             StringRef chip, StringRef features,
                                             unsigned version,
                                             ArrayAttr libraries = nullptr) {
  return ROCDL::ROCDLTargetAttr::get(context, /*optLevel=*/2,
                                     "amdgcn-amd-amdhsa", chip, features,
                                     llvm::utostr(100 * version),
                                     /*targetFlags=*/nullptr, libraries);
}

gpu::ObjectAttr gcn::makeObject(MLIRContext *context, StringRef chip,
                                StringRef features, CompilationTarget format,
                                StringRef bytes, StringRef section) {
  NamedAttrList properties;
  if (!section.empty())
    properties.append(gpu::elfSectionName, StringAttr::get(context, section));
  return gpu::ObjectAttr::get(
      context,
      getROCDLTarget(context, chip, features, readCodeObjectVersion(bytes)),
      format, StringAttr::get(context, bytes),
      properties.empty() ? nullptr : properties.getDictionary(context),
      /*kernels=*/nullptr);
}

/// Takes over what `gpu-module-to-binary` was asked for.
static LogicalResult applyRequest(CompileOptions &options,
                                  const gpu::TargetOptions &request,
                                  Location loc) {
  if (request.getCompilationTarget() == CompilationTarget::Offload)
    return emitError(loc, "#gcn.target makes machine code; give format=bin or "
                          "format=isa");
  if (!request.getToolkitPath().empty())
    options.deviceLibPath =
        (request.getToolkitPath() + "/amdgcn/bitcode").str();
  auto [storage, words] = request.tokenizeCmdOptions();
  for (StringRef word : words)
    if (failed(applySetting(options, word.ltrim('-'), loc)))
      return failure();
  if (options.emit || options.stopAt)
    return emitError(loc, "here the option 'format' chooses the output");
  if (request.getCompilationTarget() == CompilationTarget::Assembly)
    options.emit = OutputKind::Assembly;
  return success();
}

namespace {
struct TargetModel : gpu::TargetAttrInterface::FallbackModel<TargetModel> {
  std::optional<SmallVector<char, 0>>
  serializeToObject(Attribute target, Operation *module,
                    const gpu::TargetOptions &request) const {
    CompileOptions options;
    Location loc = module->getLoc();
    if (failed(applyTarget(options, cast<TargetAttr>(target), loc)) ||
        failed(applyRequest(options, request, loc)))
      return std::nullopt;
    // The module's other targets have no say in this object.
    Builder builder(module->getContext());
    OwningOpRef<gpu::GPUModuleOp> copy = cast<gpu::GPUModuleOp>(module).clone();
    copy->setTargetsAttr(builder.getArrayAttr(
        getROCDLTarget(builder.getContext(), options.chip, /*features=*/"",
                       defaultCodeObjectVersion,
                       builder.getArrayAttr(request.getLibrariesToLink()))));
    CompileResult result = compileInContext(*copy, options);
    if (!result.succeeded)
      return std::nullopt;
    return llvm::to_vector_of<char, 0>(result.output);
  }

  /// The module is about to give way to its objects.
  Attribute createObject(Attribute attr, Operation *module,
                         const SmallVector<char, 0> &object,
                         const gpu::TargetOptions &request) const {
    if (failed(adaptLaunches(module)))
      return nullptr;
    auto target = cast<TargetAttr>(attr);
    return makeObject(
        attr.getContext(), target.getChip(), target.getFeatures(),
        std::min(request.getCompilationTarget(), CompilationTarget::Binary),
        {object.data(), object.size()}, request.getELFSection());
  }
};
} // namespace

void gcn::attachTargetInterface(MLIRContext &context) {
  TargetAttr::attachInterface<TargetModel>(context);
}

void gcn::registerDialect(DialectRegistry &registry) {
  registry.insert<GCNDialect>();
  registry.addExtension(+[](MLIRContext *context, GCNDialect *) {
    context->loadDialect<ROCDL::ROCDLDialect>();
    loadHostDialects(*context);
    attachTargetInterface(*context);
  });
}
