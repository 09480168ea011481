//===- Case.cpp - A kernel with its launch --------------------------------===//

#include "Case.h"
#include "gcn/Frontend/Options.h"
#include "gcn/Machine/Chip.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace gcn::fuzz;

void gcn::fuzz::Target::choose(InputOptions &options) const {
  options.chip = chip;
  if (!features.empty())
    options.features = features;
}

Expected<gcn::fuzz::Target> gcn::fuzz::Target::parse(StringRef name) {
  Target target;
  target.name = name;
  if (name.consume_back("-w64"))
    target.features = "+wavefrontsize64";
  target.chip = name;
  auto chip = Chip::get(target.chip, target.features);
  if (!chip)
    return chip.takeError();
  target.waveSize = chip->getLanes();
  target.hasAGPRs = chip->hasFeature("mai-insts");
  target.family = chip->hasFeature("gfx1250-insts")  ? GFX1250
                  : chip->getGeneration() == 12      ? RDNA4
                  : chip->getGeneration() == 11      ? RDNA3
                  : chip->getGeneration() == 10      ? RDNA2
                  : chip->hasFeature("gfx950-insts") ? CDNA4
                  : chip->hasFeature("gfx940-insts") ? CDNA3
                  : chip->hasFeature("gfx90a-insts") ? CDNA2
                                                     : Other;
  return target;
}

Case Case::create(LLVMContext &context, const Twine &name, const Target &target,
                  ArrayRef<Type *> valueTypes) {
  Case test{name.str(), &target};
  test.module = std::make_unique<Module>("", context);
  Triple triple("amdgcn-amd-amdhsa");
  test.module->setTargetTriple(triple);
  test.module->setDataLayout(triple.computeDataLayout());
  SmallVector<Type *> types(
      2, PointerType::get(context, AMDGPUAS::GLOBAL_ADDRESS));
  append_range(types, valueTypes);
  Function *kernel = Function::Create(
      FunctionType::get(Type::getVoidTy(context), types, /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, name, *test.module);
  kernel->setCallingConv(CallingConv::AMDGPU_KERNEL);
  kernel->getArg(0)->setName("in");
  kernel->getArg(1)->setName("out");
  return test;
}

Case Case::clone() const {
  return {name,  target, CloneModule(*module), grid,         block,
          input, values, outputBytes,          isGPUDialect, outlineSeed};
}

void gcn::fuzz::removeDeadCode(Function &kernel) {
  SetVector<Instruction *> live;
  for (Instruction &instruction : instructions(kernel))
    if (instruction.isTerminator() || instruction.mayWriteToMemory())
      live.insert(&instruction);
  for (size_t next = 0; next < live.size(); ++next)
    for (Value *operand : live[next]->operands())
      if (auto *instruction = dyn_cast<Instruction>(operand))
        live.insert(instruction);
  SmallVector<Instruction *> dead;
  for (Instruction &instruction : instructions(kernel))
    if (!live.contains(&instruction))
      dead.emplace_back(&instruction)->dropAllReferences();
  for (Instruction *instruction : dead)
    instruction->eraseFromParent();
}

APInt Random::getBits(unsigned width) {
  SmallVector<uint64_t, 2> words(divideCeil(width, 64));
  for (uint64_t &word : words)
    word = engine();
  return APInt(width, words);
}
