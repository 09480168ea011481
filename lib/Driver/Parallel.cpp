//===- Parallel.cpp - One module on several threads -----------------------===//
//
// An LLVM context is for one thread, so each thread reads its own copy of the
// module from bitcode, and from text what was written as gcn ops. Only gcn
// functions come back, which refer to the module by name and by number.
//
//===----------------------------------------------------------------------===//

#include "Parallel.h"
#include "gcn/Dialect/Inst.h"

#include "mlir/Parser/Parser.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Threading.h"

#include <thread>

using namespace llvm;
using namespace gcn;

/// Below this many instructions, a thread costs more than it saves.
static constexpr size_t leastShare = 500;

namespace {
/// The functions that one thread compiles.
struct Share {
  StringSet<> names;
  size_t size = 0;
  std::shared_ptr<Workspace> workspace;
  std::vector<FunctionReport> reports;
  bool succeeded = false;
};
} // namespace

/// A caller is allocated around the registers that its callees use, so the two
/// stay together.
static std::vector<Share> divide(Workspace &workspace, unsigned threads) {
  const Module &module = *workspace.ir;
  StringMap<size_t> sizeByHand;
  for (FuncOp func : workspace.code->getOps<FuncOp>())
    sizeByHand[func.getSymName()] = range_size(func.getOps());
  EquivalenceClasses<const Function *> groups;
  size_t total = 0;
  for (const Function &function : module) {
    if (function.isDeclarationForLinker())
      continue;
    groups.insert(&function);
    total += sizeByHand.lookup(function.getName());
    for (const Instruction &instruction : instructions(function)) {
      ++total;
      for (const Value *operand : instruction.operands())
        if (auto *callee =
                dyn_cast<Function>(operand->stripPointerCastsAndAliases());
            callee && !callee->isDeclarationForLinker())
          groups.unionSets(&function, callee);
    }
  }
  std::vector<Share> whole;
  for (const auto *group : groups) {
    if (!group->isLeader())
      continue;
    Share &share = whole.emplace_back();
    for (const Function *function : groups.members(*group)) {
      share.names.insert(function->getName());
      share.size += function->getInstructionCount() +
                    sizeByHand.lookup(function->getName());
    }
  }
  sort(whole, [](const Share &a, const Share &b) { return a.size > b.size; });

  std::vector<Share> shares(
      std::min<size_t>({threads, whole.size(), total / leastShare}));
  if (shares.size() < 2)
    return {};
  for (const Share &group : whole) {
    Share &least = *min_element(
        shares, [](const Share &a, const Share &b) { return a.size < b.size; });
    least.names.insert_range(group.names.keys());
    least.size += group.size;
  }
  return shares;
}

/// Gives the scopes of the debug lines numbers that hold in every copy.
static void numberScopes(const Module &module, IRLinks &links) {
  for (const Function &function : module) {
    links.addNode(function.getSubprogram());
    for (const Instruction &instruction : instructions(function))
      for (const DILocation *line = instruction.getDebugLoc().get(); line;
           line = line->getInlinedAt()) {
        links.addNode(line->getInlinedAt());
        for (DIScope *scope = line->getScope();
             isa_and_present<DILocalScope>(scope); scope = scope->getScope())
          links.addNode(scope);
      }
  }
}

/// Drops the references to IR that the emitter does not need. Fails if one that
/// it needs holds only in this thread's copy.
static bool detach(FuncOp func, int sharedNodes) {
  if (func.getFrameAttr().contains("variables"))
    return false;
  mlir::AttrTypeReplacer allocas;
  allocas.addReplacement([](mlir::DictionaryAttr object) {
    mlir::NamedAttrList entries(object);
    entries.erase("alloca");
    return entries.getDictionary(object.getContext());
  });
  func.setFrameAttr(
      cast<mlir::DictionaryAttr>(allocas.replace(func.getFrameAttr())));
  for (LabelOp label : func.getOps<LabelOp>())
    label.setSource(std::nullopt);
  for (InstOp inst : func.getOps<InstOp>()) {
    for (MemoryAttr &attr : inst.getProperties().memory) {
      MemoryAccess access = attr.getAccess();
      if (auto base = dyn_cast_if_present<RefAttr>(access.base);
          base && base.getKind() != RefKind::Frame)
        access.base = nullptr;
      access.nodes.fill(-1);
      attr = MemoryAttr::get(func.getContext(), access);
    }
    LineAttr line = LineAttr::of(inst.getLoc());
    if (line && std::max(line.getScope(), line.getInlinedAt()) >= sharedNodes)
      return false;
    for (const Operand &operand : inst.getMachineOperands())
      if (auto ref = dyn_cast_if_present<RefAttr>(operand.getAttribute());
          ref && ref.getKind() == RefKind::Node &&
          ref.getNumber() >= sharedNodes)
        return false;
  }
  return true;
}

/// Leaves a function as the native selector left its copy.
static void takeSignature(Function &function, const Function &copy) {
  for (Attribute attribute : function.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute())
      function.removeFnAttr(attribute.getKindAsString());
  for (Attribute attribute : copy.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute())
      function.addFnAttr(attribute.getKindAsString(),
                         attribute.getValueAsString());
  dropBody(function);
}

static std::string printWithLocations(mlir::Operation *op) {
  std::string text;
  raw_string_ostream out(text);
  if (op)
    op->print(out, mlir::OpPrintingFlags().enableDebugInfo().assumeVerified());
  return text;
}

namespace {
/// What each thread reads its copy from.
struct Copy {
  std::string bitcode, code, inlineInsts;
};
} // namespace

static LogicalResult compileShare(Workspace &workspace, const Copy &copy,
                                  Share &share, bool isNative) {
  mlir::ParserConfig config(&workspace.context, /*verifyAfterParse=*/false);
  workspace.code = cast_if_present<gcn::ModuleOp>(
      mlir::parseSourceString(copy.code, config).release());
  if (!copy.inlineInsts.empty())
    workspace.inlineInsts =
        mlir::parseSourceString<mlir::ModuleOp>(copy.inlineInsts, config);
  if (workspace.hasErrors())
    return failure();
  for (FuncOp func : make_early_inc_range(workspace.code->getOps<FuncOp>()))
    if (!share.names.contains(func.getSymName()))
      func.erase();
  workspace.hasOrdinaryCode = true;
  workspace.ir =
      cantFail(getLazyBitcodeModule({copy.bitcode, ""}, workspace.irContext));
  for (Function &function : *workspace.ir)
    if (!function.isDeclaration() &&
        !share.names.contains(function.getName())) {
      function.deleteBody();
      function.setComdat(nullptr);
    }
  if (Error error = workspace.ir->materializeAll())
    return emitError(workspace.file, toString(std::move(error)));
  auto &backend = workspace.make<Backend>(workspace, Stage::Final);
  backend.keepsOnlyNative = isNative;
  backend.isPrepared = !isNative;
  if (failed(backend.run()))
    return failure();
  share.reports = backend.takeReports();
  return success();
}

LogicalResult gcn::compileInParallel(Workspace &workspace, Backend &backend) {
  Module &module = *workspace.ir;
  unsigned threads =
      hardware_concurrency(workspace.options.jobs).compute_thread_count();
  // An alias needs the body of its function in every copy. The IR of resumed
  // code may no longer show its calls, and output from threads would mix.
  if (workspace.options.jobs == 1 || !module.alias_empty() ||
      workspace.isResumed() || workspace.options.instrumentation.isOn() ||
      divide(workspace, threads).empty())
    return success();
  // The native selector must see the functions before LLVM's module passes do.
  bool isNative = backend.triesNativeSelector();
  if (isNative)
    backend.getBanker();
  else if (failed(backend.prepare()))
    return failure();
  auto &shares = workspace.make<std::vector<Share>>(divide(workspace, threads));
  numberScopes(module, backend.getLinks());
  int sharedNodes = backend.getLinks().getNumNodes();
  Copy copy{backend.getLinks().writeBitcode(),
            printWithLocations(*workspace.code),
            printWithLocations(*workspace.inlineInsts)};

  std::vector<std::thread> workers;
  StringRef name = workspace.file.getFilename();
  for (Share &share : shares)
    workers.emplace_back([&] {
      share.succeeded = succeeded(Workspace::run(
          share.workspace, name, workspace.options, [&](Workspace &own) {
            own.target = workspace.target;
            own.source = workspace.source;
            own.declined = workspace.declined;
            return compileShare(own, copy, share, isNative);
          }));
    });
  for_each(workers, std::mem_fn(&std::thread::join));

  for (Share &share : shares) {
    Workspace &own = *share.workspace;
    for (const auto &[name, reason] : own.declined)
      workspace.declined[name] = reason;
    // What cannot come back is compiled again, with its messages.
    if (share.succeeded &&
        !all_of(own.code->getOps<FuncOp>(),
                [&](FuncOp func) { return detach(func, sharedNodes); }))
      continue;
    append_range(workspace.diagnostics, own.diagnostics);
    if (!share.succeeded)
      return failure();
    StringMap<FuncOp> finished;
    for (FuncOp func : own.code->getOps<FuncOp>())
      finished[func.getSymName()] = func;
    for (FunctionReport &report : share.reports) {
      FuncOp func = finished.lookup(report.name);
      if (report.isel == "native")
        takeSignature(*module.getFunction(report.name),
                      *own.ir->getFunction(report.name));
      backend.adoptFinished(func, std::move(report));
    }
  }
  return success();
}
