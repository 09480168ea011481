//===- IRLinks.cpp - References into the LLVM module ----------------------===//

#include "gcn/Bridge/IRLinks.h"
#include "gcn/Bridge/Diagnostics.h"
#include "gcn/Bridge/Target.h"

#include "llvm/AsmParser/LLParser.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace gcn;

static constexpr StringLiteral tableName = "gcn.nodes";

IRLinks::IRLinks(Module &module) : module(module) {
  if (NamedMDNode *table = module.getNamedMetadata(tableName)) {
    for (MDNode *node : table->operands()) {
      nodeIndices.try_emplace(node, nodes.size());
      nodes.push_back(node);
    }
    table->eraseFromParent();
  }
}

void IRLinks::nameGlobals() {
  unsigned unnamed = 0;
  for (GlobalValue &global : module.global_values())
    if (!global.hasName())
      global.setName("__unnamed_" + Twine(++unnamed));
}

int IRLinks::addNode(const MDNode *node) {
  if (!node)
    return -1;
  auto [entry, isNew] = nodeIndices.try_emplace(node, nodes.size());
  if (isNew)
    nodes.push_back(const_cast<MDNode *>(node));
  return entry->second;
}

MDNode *IRLinks::getNode(int64_t index) const {
  return static_cast<uint64_t>(index) < nodes.size() ? nodes[index] : nullptr;
}

void IRLinks::enter(const Function &function) {
  values.clear();
  blocks.clear();
  localIndices.clear();
  auto add = [&](const Value &value, auto &list, auto *entry) {
    localIndices[&value] = list.size();
    list.push_back(entry);
  };
  for (const Argument &argument : function.args())
    add(argument, values, &argument);
  for (const BasicBlock &block : function) {
    add(block, blocks, &block);
    for (const Instruction &instruction : block)
      if (instruction.getType()->isPointerTy())
        add(instruction, values, &instruction);
  }
}

RefAttr IRLinks::addValue(mlir::MLIRContext *context, const Value *value) {
  if (auto found = localIndices.find(value); found != localIndices.end())
    return RefAttr::get(context, RefKind::Value, found->second);
  if (isa<GlobalValue>(value))
    return RefAttr::get(context, RefKind::Global, value->getName());
  auto *constant = dyn_cast<Constant>(const_cast<Value *>(value));
  if (!constant)
    return nullptr;
  return RefAttr::get(context, RefKind::Node,
                      addNode(MDTuple::get(module.getContext(),
                                           ConstantAsMetadata::get(constant))));
}

const Value *IRLinks::getValue(RefAttr ref) const {
  if (ref.getKind() == RefKind::Global)
    return module.getNamedValue(ref.getName());
  if (ref.getKind() == RefKind::Value)
    return static_cast<uint64_t>(ref.getNumber()) < values.size()
               ? values[ref.getNumber()]
               : nullptr;
  MDNode *node = getNode(ref.getNumber());
  if (ref.getKind() != RefKind::Node || !node || node->getNumOperands() != 1)
    return nullptr;
  return mdconst::dyn_extract_or_null<Constant>(node->getOperand(0));
}

std::optional<unsigned> IRLinks::findBlock(const BasicBlock *block) const {
  auto found = localIndices.find(block);
  if (found == localIndices.end())
    return std::nullopt;
  return found->second;
}

const BasicBlock *IRLinks::getBlock(unsigned index) const {
  return index < blocks.size() ? blocks[index] : nullptr;
}

void IRLinks::store() {
  for (MDNode *node : nodes)
    module.getOrInsertNamedMetadata(tableName)->addOperand(node);
}

std::string IRLinks::write(function_ref<void(raw_ostream &)> writer) {
  store();
  // The identifier is the input's path, in a comment.
  module.setModuleIdentifier("");
  std::string text;
  raw_string_ostream stream(text);
  writer(stream);
  if (NamedMDNode *table = module.getNamedMetadata(tableName))
    table->eraseFromParent();
  return text;
}

std::string IRLinks::print() {
  return write([&](raw_ostream &out) { out << module; });
}

std::string IRLinks::writeBitcode() {
  return write([&](raw_ostream &out) {
    WriteBitcodeToFile(module, out, /*ShouldPreserveUseListOrder=*/true);
  });
}

static mlir::LogicalResult matchDefinition(FuncOp func, Module &ir) {
  GlobalValue *existing = ir.getNamedValue(func.getSymName());
  if (!existing) {
    LLVMContext &context = ir.getContext();
    Function *made =
        Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                         GlobalValue::ExternalLinkage, func.getSymName(), ir);
    if (func.getKernel())
      made->setCallingConv(CallingConv::AMDGPU_KERNEL);
    if (ChipAttr chip = func.getChipAttr())
      made->addFnAttr("target-features", chip.getFeatures());
    new UnreachableInst(context, BasicBlock::Create(context, "", made));
    return mlir::success();
  }
  auto *function = dyn_cast<Function>(existing);
  if (!function || function->isDeclarationForLinker())
    return func.emitError("llvm_ir has this name, but does not define it as a "
                          "function");
  if (func.getKernel() !=
      (function->getCallingConv() == CallingConv::AMDGPU_KERNEL))
    return func.emitError("llvm_ir disagrees on whether this is a kernel");
  ChipAttr byModule = func.getParentOp().getChip();
  ChipAttr chip = func.getChip().value_or(byModule);
  Attribute own = function->getFnAttribute("target-features");
  if (chip.getName() != byModule.getName() ||
      chip.getFeatures() !=
          (own.isValid() ? own.getValueAsString() : byModule.getFeatures()))
    return func.emitError("llvm_ir disagrees on the target of this function");
  return mlir::success();
}

std::unique_ptr<Module> gcn::parseIRText(MemoryBufferRef text,
                                         SMDiagnostic &error,
                                         LLVMContext &context) {
  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(text), SMLoc());
  auto module = std::make_unique<Module>(text.getBufferIdentifier(), context);
  // Upgrading debug information ends the process if the module is invalid.
  if (LLParser(text.getBuffer(), sources, error, module.get(), nullptr, context)
          .Run(/*UpgradeDebugInfo=*/false, getDataLayout))
    return nullptr;
  if (getDebugMetadataVersionFromModule(*module) != DEBUG_METADATA_VERSION)
    StripDebugInfo(*module);
  return module;
}

std::unique_ptr<Module> gcn::loadLLVMModule(ModuleOp module,
                                            LLVMContext &context) {
  SMDiagnostic error;
  std::unique_ptr<Module> ir = parseIRText(
      MemoryBufferRef(module.getLlvmIr().value_or(""), ""), error, context);
  if (!ir) {
    mlir::emitError(module.getLoc()) << "in line " << error.getLineNo()
                                     << " of llvm_ir: " << error.getMessage();
    return nullptr;
  }
  // A function's own features are final: its code was made for them.
  if (!report(settleTarget(*ir, {module.getChip().getName().str(), ""}),
              module.getLoc()) ||
      mlir::failed(verifyIR(*ir, module.getLoc())))
    return nullptr;

  mlir::SymbolTable functions(module);
  for (const Function &function : *ir)
    if (!function.isDeclarationForLinker() &&
        !functions.lookup(function.getName())) {
      mlir::emitError(module.getLoc())
          << "llvm_ir defines '" << function.getName()
          << "', which has no gcn.func";
      return nullptr;
    }
  for (FuncOp func : module.getOps<FuncOp>())
    if (mlir::failed(matchDefinition(func, *ir)))
      return nullptr;
  return ir;
}
