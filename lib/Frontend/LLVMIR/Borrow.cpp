//===- Borrow.cpp - LLVM's selection of a lone intrinsic ------------------===//

#include "Borrow.h"
#include "Translator.h"
#include "gcn/Bridge/Pipeline.h"
#include "gcn/Bridge/Translate.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

//===----------------------------------------------------------------------===//
// The probe
//===----------------------------------------------------------------------===//

static Type *getWordsType(Type *type, const DataLayout &layout) {
  Type *word = Type::getInt32Ty(type->getContext());
  unsigned count = divideCeil(layout.getTypeSizeInBits(type), 32);
  return count == 1 ? word : FixedVectorType::get(word, count);
}

/// Keeps the low bits, whatever the two types are.
static Value *reinterpret(IRBuilder<> &builder, Value *value, Type *type,
                          const DataLayout &layout) {
  auto asInteger = [&](Type *any) {
    return builder.getIntNTy(layout.getTypeSizeInBits(any));
  };
  if (CastInst::isBitCastable(value->getType(), type))
    return builder.CreateBitCast(value, type);
  value = builder.CreateBitOrPointerCast(value, asInteger(value->getType()));
  return builder.CreateBitOrPointerCast(
      builder.CreateZExtOrTrunc(value, asInteger(type)), type);
}

static void buildProbe(Module &module, const CallInst &call,
                       ArrayRef<Borrower::Source> sources) {
  LLVMContext &context = module.getContext();
  const DataLayout &layout = module.getDataLayout();
  IRBuilder<> builder(context);
  Function *probe = Function::Create(
      FunctionType::get(builder.getVoidTy(), false),
      GlobalValue::ExternalLinkage, call.getFunction()->getName(), module);
  probe->setCallingConv(CallingConv::AMDGPU_KERNEL);
  for (Attribute attribute : call.getFunction()->getAttributes().getFnAttrs())
    if (attribute.isStringAttribute())
      probe->addFnAttr(attribute);
  builder.SetInsertPoint(BasicBlock::Create(context, "", probe));
  auto hide = [&](Type *result, ArrayRef<Value *> input, StringRef constraint) {
    auto *type = FunctionType::get(
        result, map_to_vector(input, std::mem_fn(&Value::getType)), false);
    return builder.CreateCall(
        InlineAsm::get(type, "", constraint, /*hasSideEffects=*/true), input);
  };

  SmallVector<Value *> arguments(call.args());
  for (auto [argument, source] : zip_equal(arguments, sources))
    if (source != Borrower::Constant)
      argument = reinterpret(builder,
                             hide(getWordsType(argument->getType(), layout), {},
                                  source == Borrower::Scalar ? "=s" : "=v"),
                             argument->getType(), layout);
  Value *whole = builder.CreateCall(
      module.getOrInsertFunction(call.getCalledFunction()->getName(),
                                 call.getFunctionType()),
      arguments);
  Type *resultType = call.getType();
  for (auto [index, type] : enumerate(getResultTypes(resultType)))
    hide(builder.getVoidTy(),
         reinterpret(builder,
                     type == resultType
                         ? whole
                         : builder.CreateExtractValue(whole, index),
                     getWordsType(type, layout), layout),
         "v");
  builder.CreateRetVoid();
}

namespace {
struct SelectionHooks : PipelineHooks {
  SelectionHooks(Module &module, ModuleOp into) : links(module), into(into) {}
  Next enter(Function &) override { return Next::Run; }
  Next visit(MachineFunction &code, Stage stage) override {
    if (stage != Stage::Selected)
      return Next::Run;
    selected = importFunction(code, stage, into, links, into.getLoc());
    return Next::Skip;
  }

  IRLinks links;
  ModuleOp into;
  FuncOp selected;
};
} // namespace

FuncOp Borrower::select(const CallInst &call, ArrayRef<Source> sources) {
  std::vector<const void *> key = {
      call.getCalledFunction(),
      call.getFunction()->getAttributes().getRawPointer()};
  for (auto [argument, source] : zip_equal(call.args(), sources))
    key.push_back(source == Constant ? argument.get()
                  : source == Scalar ? static_cast<const void *>(this)
                                     : nullptr);
  auto [entry, isNew] = known.try_emplace(key);
  if (!isNew)
    return entry->second;

  if (!probes) {
    probes = cast<ModuleOp>(code->cloneWithoutRegions());
    (*probes)->getRegion(0).emplaceBlock();
  }
  const Module &original = *call.getModule();
  auto module = std::make_unique<Module>("", call.getContext());
  module->setTargetTriple(original.getTargetTriple());
  module->setDataLayout(original.getDataLayout());
  buildProbe(*module, call, sources);
  PipelineSlice slice;
  slice.isPrepared = true;
  slice.to = Stage::Selected;
  SelectionHooks hooks(*module, *probes);
  raw_null_ostream nothing;
  Pipeline(machine, slice, hooks, nothing).run(*module);
  return entry->second = hooks.selected;
}

//===----------------------------------------------------------------------===//
// Its code in place of the call
//===----------------------------------------------------------------------===//

/// LLVM's tables say of some instructions that they read M0, though they do
/// not.
static bool isM0(Reg input) { return getPhysReg(input) == PhysReg::m0(); }

/// Whether the code needs nothing of the kernel around it.
static bool standsAlone(FuncOp probe) {
  return probe.getBody().hasOneBlock() &&
         all_of(probe.getBody().getArguments(),
                [](Reg input) {
                  return isM0(input) ||
                         all_of(input.getUsers(),
                                std::mem_fn(&mlir::Operation::use_empty));
                }) &&
         all_of(probe.getOps<InstOp>(), [](InstOp inst) {
           return (!inst.getDesc().isTerminator() || !inst->getNextNode()) &&
                  !inst.isBundled() &&
                  none_of(inst.getMachineOperands(),
                          [](const Operand &operand) {
                            auto ref = dyn_cast_if_present<RefAttr>(
                                operand.getAttribute());
                            return ref && ref.getKind() != RefKind::Extern;
                          });
         });
}

/// The probe's values and metadata mean nothing here.
static void detachAccesses(InstOp inst) {
  for (MemoryAttr &attr : inst.getProperties().memory) {
    MemoryAccess access = attr.getAccess();
    if (auto base = dyn_cast_if_present<RefAttr>(access.base);
        base && base.getKind() != RefKind::Area)
      access.base = nullptr;
    access.nodes.fill(-1);
    attr = MemoryAttr::get(inst.getContext(), access);
  }
}

void Translator::borrow(const CallInst &call) {
  // These belong to the function as a whole, or are steps of LLVM's own.
  static constexpr StringLiteral excluded[] = {"call.whole.wave",
                                               "cs.chain",
                                               "else",
                                               "end.cf",
                                               "endpgm",
                                               "if",
                                               "init.",
                                               "kill",
                                               "loop",
                                               "set.inactive.chain"};
  StringRef name = Intrinsic::getBaseName(call.getIntrinsicID());
  if (name.consume_front("llvm.amdgcn.") &&
      any_of(excluded,
             [&](StringRef start) { return name.starts_with(start); }))
    return refuse("it is not for compute kernels");

  SmallVector<Borrower::Source> sources;
  SmallVector<Reg> arguments;
  for (const Use &argument : call.args()) {
    Type *type = argument->getType();
    if (isa<ConstantData, MetadataAsValue>(argument)) {
      sources.push_back(Borrower::Constant);
      continue;
    }
    if (!fitsRegister(type))
      return;
    Reg words =
        type->isIntegerTy(1)
            ? build.select(getWhole(argument), 1, 0)
            : build.gather(get(argument),
                           Shape::scalar(8 * alignTo(getSize(type), 4)));
    // Where an instruction wants a scalar, LLVM would loop over a vector.
    bool wantsScalar =
        isUniform(argument) && (isScalar(words) || call.mayReadOrWriteMemory());
    sources.push_back(wantsScalar ? Borrower::Scalar : Borrower::Vector);
    arguments.push_back(wantsScalar ? build.toScalar(words) : words);
  }
  Type *resultType = call.getType();
  ArrayRef<Type *> types = getResultTypes(resultType);
  if (!all_of(types, [&](Type *type) { return fitsRegister(type); }))
    return;
  FuncOp probe = module.borrower.select(call, sources);
  if (!probe || !standsAlone(probe))
    return refuse("LLVM's code for it does not stand alone");

  // The accesses that LLVM lists need not be all that the instruction makes.
  auto keepInPlace = [&] {
    if (call.mayReadOrWriteMemory())
      build.emit(opcode::WAVE_BARRIER, {}, {});
  };
  keepInPlace();
  mlir::IRMapping mapping;
  for (Reg input : make_filter_range(probe.getBody().getArguments(), isM0))
    mapping.map(input, UndefOp::create(build.ops, build.loc, input.getType()));
  ArrayRef<Reg> left = arguments;
  SmallVector<Reg> results;
  for (mlir::Operation &op : probe.getBody().front().without_terminator()) {
    if (isa<LabelOp>(op) || any_of(op.getOperands(), [&](Reg input) {
          return !mapping.contains(input);
        }))
      continue;
    if (!InstOp::match(&op, opcode::INLINEASM)) {
      mlir::Operation *copy = build.ops.clone(op, mapping);
      copy->setLoc(build.loc);
      if (auto inst = dyn_cast<InstOp>(copy))
        detachAccesses(inst);
    } else if (op.getNumResults()) {
      mapping.map(op.getResult(0),
                  buildCopy(build.ops, build.loc, op.getResult(0).getType(),
                            left.consume_front()));
    } else {
      results.push_back(copyOutOf(mapping.lookup(op.getOperand(0))));
    }
  }
  keepInPlace();
  defineFromWords(call, results);
}
