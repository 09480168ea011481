//===- Calls.cpp - Calls, and the two ends of a called function -----------===//

#include "Convention.h"
#include "Prepare.h"
#include "Translator.h"
#include "gcn/Machine/Forms.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;

static PhysReg getVGPR(unsigned number) {
  return PhysReg::get(Span::ofWords(Bank::VGPR, number, 1));
}

static MemoryAccess describeStack(unsigned flags) {
  MemoryAccess access;
  access.flags = flags;
  access.addressSpace = AMDGPUAS::PRIVATE_ADDRESS;
  access.alignment = 4;
  return access;
}

//===----------------------------------------------------------------------===//
// Values as words
//===----------------------------------------------------------------------===//

Reg Translator::copyInto(PhysReg reg, Reg value) {
  return buildCopy(build.ops, build.loc,
                   RegType::get(build.ops.getContext(), reg), value);
}

Reg Translator::copyOutOf(Reg physical) {
  return buildCopy(build.ops, build.loc,
                   build.getType(getBank(physical), getShape(physical)),
                   physical);
}

Reg Translator::readAtEntry(PhysReg reg) {
  mlir::OpBuilder::InsertionGuard guard(build.ops);
  build.ops.setInsertionPointToStart(&func.getBody().front());
  return copyOutOf(getEntryArgument(func, reg));
}

/// From a lane's private address to the stack pointer's unit.
static unsigned getStackShift(const Builder &build) {
  return build.facts.reachesScratchByBuffer ? Log2_32(build.chip.getLanes())
                                            : 0;
}

Reg Translator::readStackPointer() {
  return notePrivateAddress(
      build.lshr(readAtEntry(getStackPointer()), getStackShift(build)),
      Align(4));
}

static Reg packWord(Builder &build, ArrayRef<Byte> value, Convention::Word word,
                    AttributeSet attributes) {
  bool isSigned = attributes.hasAttribute(Attribute::SExt);
  if (word.isBoolean)
    return build.select(build.gather(value.slice(word.offset, 1), s1),
                        isSigned ? -1 : 1, 0);
  Reg bits = build.gather(value.slice(word.offset, word.size), s32);
  return word.bits < 32 &&
                 (isSigned || attributes.hasAttribute(Attribute::ZExt))
             ? build.extendInReg(bits, word.bits, isSigned)
             : bits;
}

static void unpackWord(Builder &build, Reg bits, Convention::Word word,
                       Bytes &out) {
  if (word.isBoolean)
    out.push_back({build.compare(CmpInst::ICMP_NE, build.bitAnd(bits, 1), 0)});
  else
    appendBytes(out, bits, word.size);
}

//===----------------------------------------------------------------------===//
// The callee's side
//===----------------------------------------------------------------------===//

void Translator::receiveArguments() {
  Convention convention(function);
  auto getStackAddress = [&](unsigned place) {
    return build.add(getFrameAddress(FunctionLayout::incomingObject, Align(4)),
                     place, NoUnsignedWrap);
  };
  if (convention.returnsInMemory)
    resultAddress = readAtEntry(getVGPR(0));
  for (auto [argument, passed] :
       zip_equal(function.args(), convention.arguments)) {
    if (argument.use_empty() || !checkType(argument.getType()))
      continue;
    if (argument.hasByValAttr()) {
      define(argument, getStackAddress(passed.copyPlace));
      continue;
    }
    Bytes bytes;
    for (Convention::Word word : passed.words)
      unpackWord(build,
                 word.isOnStack
                     ? build.gather(load(getStackAddress(word.place), word.size,
                                         describeStack(MemoryAccess::Load)),
                                    s32)
                     : readAtEntry(getVGPR(word.place)),
                 word, bytes);
    define(argument, bytes);
  }
}

void Translator::translateReturn(const ReturnInst &op) {
  if (func.getKernel()) {
    build.emit(S_ENDPGM, {}, {});
    return;
  }
  Convention convention(function);
  ArrayRef<Byte> value;
  if (op.getReturnValue())
    value = get(op.getReturnValue());
  if (convention.returnsInMemory)
    store(resultAddress, toMemory(value, function.getReturnType()),
          describeStack(MemoryAccess::Store));
  SmallVector<Reg> words;
  for (Convention::Word word : convention.result.words)
    words.push_back(packWord(build, value, word, convention.result.attributes));
  SmallVector<Input> results;
  for (auto [number, word] : enumerate(words))
    results.push_back(copyInto(getVGPR(number), word));
  build.emit(SI_RETURN, {}, results);
}

/// LLVM's frame lowering saves the vector registers that a function must keep.
/// Of the scalar ones, the allocator uses none. That leaves those that a call
/// or assembly names: each lives from the entry to the returns as a value.
void Translator::preserveNamedSGPRs() {
  HalfSet written;
  for (InstOp inst : func.getOps<InstOp>())
    for (Reg result : inst->getResults())
      written.insert(getPhysReg(result).getSpan());
  written &= func.getPreservedAttr().getHalves();
  for (PhysReg word : getWordRegisters()) {
    if (word.isVector() || !written.overlaps(word.getSpan()))
      continue;
    Reg saved = readAtEntry(word);
    for (mlir::Block &block : func.getBody()) {
      InstOp exit = InstOp::match(&block.back(), SI_RETURN);
      if (!exit)
        continue;
      build.ops.setInsertionPoint(exit);
      build.loc = exit.getLoc();
      InstDraft draft(exit);
      draft.addUse(copyInto(word, saved)).isImplicit = true;
      draft.create(build.ops, build.loc);
      exit.erase();
    }
  }
}

//===----------------------------------------------------------------------===//
// The caller's side
//===----------------------------------------------------------------------===//

/// What the hardware gives a kernel is handed on from call to call.
void Translator::passInputs(const CallInst &call, Transfers &transfers) {
  Reg workItem;
  for (KernelInput input : getForwardedInputs(call)) {
    if (input <= KernelInput::WorkItemZ) {
      Reg field = build.shl(getInput(input), 10 * to_underlying(input));
      workItem = workItem ? build.bitOr(workItem, field) : field;
    } else if (PhysReg reg = getCalleeRegister(input, build.chip)) {
      transfers.emplace_back(reg, getInput(input));
    }
  }
  if (workItem)
    transfers.emplace_back(
        getCalleeRegister(KernelInput::WorkItemX, build.chip), workItem);
}

void Translator::passOperands(const CallInst &call,
                              const Convention &convention,
                              Transfers &transfers) {
  Reg stack;
  if (std::optional<OperandBundleUse> top =
          call.getOperandBundle(stackBundle)) {
    stack = build.toScalar(getWhole(top->Inputs.front()));
    transfers.emplace_back(getStackPointer(),
                           build.shl(stack, getStackShift(build)));
  } else if (convention.stackBytes) {
    stack = readStackPointer();
  }
  auto push = [&](unsigned place, ArrayRef<Byte> bytes) {
    store(build.add(stack, place, NoUnsignedWrap), bytes,
          describeStack(MemoryAccess::Store));
  };
  for (auto [argument, passed] : zip_equal(call.args(), convention.arguments)) {
    // This many bytes at a time keep a long copy within a few registers.
    constexpr unsigned step = 64;
    for (unsigned at = 0; at < passed.copySize; at += step)
      push(passed.copyPlace + at,
           load(build.add(getWhole(argument), at),
                std::min(step, passed.copySize - at),
                describe(
                    call, argument,
                    commonAlignment(
                        passed.attributes.getAlignment().valueOrOne(), step),
                    MemoryAccess::Load)));
    ArrayRef<Byte> value = get(argument);
    for (Convention::Word word : passed.words) {
      Reg bits = packWord(build, value, word, passed.attributes);
      Bytes bytes;
      appendBytes(bytes, bits, 4);
      if (word.isOnStack)
        push(word.place, bytes);
      else
        transfers.emplace_back(getVGPR(word.place), bits);
    }
  }
}

void Translator::translateFunctionCall(const CallInst &call) {
  Convention convention(call);
  const Value *callee = call.getCalledOperand();
  if (!convention.problem.empty())
    return refuse(convention.problem);
  if (call.isMustTailCall())
    return refuse("it must not keep its caller's frame");
  if (isa<ConstantPointerNull>(callee))
    return refuse("it calls a null pointer");
  if (!isUniform(callee))
    return refuse("its callee may differ between lanes");
  if (const Function *known = call.getCalledFunction();
      known && asksForMissingInstructions(*known, build.chip))
    return refuse("its callee asks for instructions that the target lacks");

  Transfers transfers;
  Reg resultPlace;
  if (convention.returnsInMemory) {
    resultPlace = getFrameAddress(layout.getResultObject(), Align(4));
    transfers.emplace_back(getVGPR(0), resultPlace);
  }
  passInputs(call, transfers);
  passOperands(call, convention, transfers);

  mlir::MLIRContext *context = build.ops.getContext();
  InstDraft draft(SI_CALL);
  draft.addResult(RegType::get(context, getReturnAddress()));
  draft.addUse(build.toScalar(getWhole(callee)));
  draft.add(isa<GlobalValue>(callee)
                ? Operand::attribute(
                      RefAttr::get(context, RefKind::Global, callee->getName()))
                : Operand::immediate(0));
  draft.add(Operand::attribute(
      inputs.getCallClobbers(call.getCallingConv(), context)));
  for (auto [reg, value] : transfers)
    draft.addUse(copyInto(reg, value)).isImplicit = true;
  // A kernel's prologue completes the resource only if something reads it.
  if (build.facts.reachesScratchByBuffer)
    draft
        .addUse(
            UndefOp::create(build.ops, build.loc,
                            RegType::get(context, PhysReg::parse("s[0:3]"))))
        .isImplicit = true;
  for (Convention::Word word : convention.result.words)
    draft.addResult(RegType::get(context, getVGPR(word.place))).isImplicit =
        true;
  InstOp inst = draft.create(build.ops, build.loc);

  auto words = map_to_vector(drop_begin(inst->getResults()),
                             [&](Reg result) { return copyOutOf(result); });
  Bytes bytes;
  for (auto [bits, word] : zip_equal(words, convention.result.words))
    unpackWord(build, bits, word, bytes);
  if (convention.returnsInMemory)
    bytes = fromMemory(load(resultPlace,
                            dataLayout.getTypeStoreSize(call.getType()),
                            describeStack(MemoryAccess::Load)),
                       call.getType());
  define(call, bytes);
}
