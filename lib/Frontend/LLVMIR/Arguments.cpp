//===- Arguments.cpp - What a kernel starts with --------------------------===//

#include "Translator.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

void Translator::readInputs() {
  SmallSetVector<KernelInput, 8> needed = layout.inputs;
  bool derivesHidden =
      func.getKernel() && needed.remove(KernelInput::HiddenArguments);
  if (derivesHidden || (func.getKernel() && !function.arg_empty()))
    needed.insert(KernelInput::Arguments);
  for (KernelInput input : needed) {
    Shape shape =
        input <= KernelInput::WorkgroupZ || input == KernelInput::LDSKernelId
            ? s32
            : s64;
    // A kernel with no arguments has no segment for them.
    Reg value = inputs.read(build.ops, build.loc, func, input);
    value = value ? buildCopy(build.ops, build.loc,
                              build.getType(getBank(value), shape), value)
                  : build.constant(0, shape);
    inputValues[input] = value;
    KnownBits known(shape.getBits());
    if (input <= KernelInput::WorkItemZ)
      build.noteBelow(value, getMostThreads(function, to_underlying(input)));
    else if (input == KernelInput::Arguments ||
             input == KernelInput::DispatchPacket) {
      known.Zero.setLowBits(4);
      build.note(value, known);
    }
  }
  if (derivesHidden)
    inputValues[KernelInput::HiddenArguments] =
        build.add(getInput(KernelInput::Arguments), inputs.getHiddenOffset());
}

/// The words that are used come in few and wide loads.
void Translator::readArguments() {
  BitVector isLoaded;
  auto getExtent = [&](const Argument &argument) {
    return std::pair<unsigned, unsigned>(
        inputs.getArgumentOffset(argument.getArgNo()),
        dataLayout.getTypeStoreSize(argument.getType()));
  };
  for (const Argument &argument : function.args()) {
    if (argument.hasByRefAttr() ||
        (!argument.use_empty() && !checkType(argument.getType())))
      continue;
    auto [offset, size] = getExtent(argument);
    isLoaded.resize(divideCeil(offset + size, 4));
    if (!argument.use_empty())
      isLoaded.set(offset / 4, isLoaded.size());
  }

  Bytes segment(4 * isLoaded.size());
  auto fill = [&](unsigned word, ArrayRef<Byte> bytes) {
    copy(bytes, segment.begin() + 4 * word);
    isLoaded.reset(word, word + bytes.size() / 4);
  };
  for (unsigned word = 0; word < isLoaded.size(); ++word)
    if (PhysReg reg = inputs.findPreloaded(4 * word); reg && isLoaded[word])
      if (Reg value = inputs.readPreloaded(build.ops, build.loc, func, reg)) {
        Bytes bytes;
        appendBytes(bytes,
                    buildCopy(build.ops, build.loc,
                              build.getType(Bank::SGPR, s32), value),
                    4);
        fill(word, bytes);
      }
  MemoryAccess access;
  access.flags = MemoryAccess::Load | MemoryAccess::Invariant;
  access.addressSpace = AMDGPUAS::CONSTANT_ADDRESS;
  access.alignment = 4;
  for (int first; (first = isLoaded.find_first()) >= 0;) {
    // An even start keeps pointers in aligned pairs.
    unsigned start = first & ~1, words = 16;
    auto countUsed = [&](unsigned from, unsigned count) {
      return count_if(seq(from, std::min(from + count, isLoaded.size())),
                      [&](unsigned word) { return isLoaded[word]; });
    };
    while (words > 1 && (start + words > isLoaded.size() ||
                         2 * countUsed(start, words) <= words))
      words /= 2;
    if (words == 1)
      start = first;
    fill(start, load(build.add(getInput(KernelInput::Arguments), 4 * start),
                     4 * words, access, /*isScalarLoad=*/true));
  }

  for (const Argument &argument : function.args()) {
    if (argument.use_empty() || refusal)
      continue;
    auto [offset, size] = getExtent(argument);
    if (argument.hasByRefAttr())
      define(argument, build.add(getInput(KernelInput::Arguments), offset));
    else
      define(argument, fromMemory(ArrayRef(segment).slice(offset, size),
                                  argument.getType()));
  }
}
