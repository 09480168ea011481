//===- Variations.cpp - Other forms of a kernel's accesses ----------------===//
//
// The statements use plain loads and stores. Afterwards, some of them go
// through a buffer, or get metadata that is true of them.
//
//===----------------------------------------------------------------------===//

#include "Generator.h"
#include "Host/Accesses.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace gcn::fuzz;

namespace {
struct Access {
  Instruction *instruction;
  Use *address;
  /// The argument, global or alloca that it is in, or a choice between two.
  Value *object;
};
} // namespace

static bool loadsIntoLDS(const Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  return call && gcn::fuzz::loadsIntoLDS(call->getIntrinsicID());
}

static SmallVector<Access> findAccesses(Function &kernel) {
  SmallVector<Access> accesses;
  for (Instruction &instruction : instructions(kernel))
    if (isa<LoadInst, StoreInst, AtomicRMWInst>(instruction) ||
        loadsIntoLDS(instruction)) {
      Use &address = instruction.getOperandUse(isa<StoreInst>(instruction));
      accesses.push_back({&instruction, &address,
                          getUnderlyingObject(address, /*MaxLookup=*/0)});
    }
  return accesses;
}

//===----------------------------------------------------------------------===//
// Buffers
//===----------------------------------------------------------------------===//

/// The intrinsic that can stand for the instruction, if any.
static Intrinsic::ID getBufferIntrinsic(const Instruction &instruction) {
  if (loadsIntoLDS(instruction))
    return Intrinsic::amdgcn_raw_ptr_buffer_load_lds;
  // Buffer atomics have no scope, so they suit only a thread's own memory. The
  // updates of that are the ones whose results go to no other update.
  if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
    if (update->use_empty() || isa<AtomicRMWInst>(update->user_back()) ||
        update->getType()->getScalarSizeInBits() < 32)
      return Intrinsic::not_intrinsic;
    for (auto [id, operation] : bufferUpdates)
      if (operation == update->getOperation())
        return id;
    return Intrinsic::not_intrinsic;
  }
  Type *type = getLoadStoreType(&instruction);
  unsigned bits = type->getPrimitiveSizeInBits();
  bool isFit = type->isVectorTy() ? type->getScalarSizeInBits() >= 16 &&
                                        bits % 32 == 0 && bits <= 128
                                  : bits <= 64;
  if (!isFit || instruction.isAtomic())
    return Intrinsic::not_intrinsic;
  return isa<LoadInst>(instruction) ? Intrinsic::amdgcn_raw_ptr_buffer_load
                                    : Intrinsic::amdgcn_raw_ptr_buffer_store;
}

/// The address's distance from its object, as a variable part and a constant.
static std::pair<Value *, unsigned> getOffset(Builder &builder,
                                              Value *address) {
  Value *variable = builder.getInt32(0);
  unsigned constant = 0;
  while (auto *step = dyn_cast<GetElementPtrInst>(address)) {
    unsigned stride =
        step->getDataLayout().getTypeAllocSize(step->getSourceElementType());
    if (auto *index = dyn_cast<ConstantInt>(step->getOperand(1))) {
      constant += stride * index->getZExtValue();
    } else {
      Value *part =
          builder.CreateMul(step->getOperand(1), builder.getInt32(stride));
      variable =
          isa<Constant>(variable) ? part : builder.CreateAdd(variable, part);
    }
    address = step->getPointerOperand();
  }
  return {variable, constant};
}

static void useBuffer(Access &access, Intrinsic::ID id, const Case &test,
                      Random &random) {
  Instruction *old = access.instruction;
  Builder builder(old);
  auto [offset, constant] = getOffset(builder, *access.address);
  bool isInput = access.object == test.getKernel().getArg(0);
  uint64_t size = isInput ? test.input.size() : test.outputBytes;
  Value *zero = builder.getInt32(0), *scalarOffset = zero;
  if (random.chance(40)) {
    scalarOffset = builder.getInt32(constant);
  } else {
    // A short buffer drops the last threads' stores, and gives their loads
    // zero. An address with two uses is left alone, as a promise may rest on
    // it.
    if (isa<LoadInst, StoreInst>(old) && !isa<Constant>(offset) &&
        access.address->get()->hasOneUse() && random.chance(30))
      size = alignDown(size * 3 / 4, 16);
    offset = builder.CreateAdd(offset, builder.getInt32(constant));
  }

  // Words of 32 bits, and from gfx10 a range check of the offset alone.
  bool isRDNA = is_contained({Target::RDNA2, Target::RDNA3, Target::RDNA4},
                             test.target->family);
  Value *resource = builder.CreateIntrinsic(
      builder.getPtrTy(AMDGPUAS::BUFFER_RESOURCE),
      Intrinsic::amdgcn_make_buffer_rsrc,
      {access.object, builder.getInt16(0), builder.getInt64(size),
       builder.getInt32(isRDNA ? 0x31027000 : 0x27000)});
  SmallVector<Value *> operands = {resource, offset, scalarOffset, zero};
  if (loadsIntoLDS(*old))
    operands = {resource, old->getOperand(1), old->getOperand(2),
                offset,   scalarOffset,       zero,
                zero};
  else if (!isa<LoadInst>(old))
    operands.insert(operands.begin(), old->getOperand(isa<AtomicRMWInst>(old)));
  access.instruction = builder.CreateIntrinsic(old->getType(), id, operands);
  access.address = nullptr;
  old->replaceAllUsesWith(access.instruction);
  old->eraseFromParent();
}

//===----------------------------------------------------------------------===//
// Metadata
//===----------------------------------------------------------------------===//

/// Each object has a scope. An access may name its own, and rule out others.
static void addAliasScopes(ArrayRef<Access> accesses, LLVMContext &context,
                           Random &random) {
  MDBuilder metadata(context);
  MDNode *domain = metadata.createAnonymousAliasScopeDomain();
  MapVector<Value *, Metadata *> scopes;
  for (const Access &access : accesses)
    if (isa<Argument, GlobalVariable, AllocaInst>(access.object) &&
        !scopes.count(access.object))
      scopes[access.object] = metadata.createAnonymousAliasScope(domain);
  for (const Access &access : accesses) {
    Instruction &instruction = *access.instruction;
    // An atomic orders other objects' accesses, and a load into LDS has two.
    bool isPlain =
        isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic();
    if (!isPlain || !scopes.count(access.object))
      continue;
    SmallVector<Metadata *> others;
    for (auto [object, scope] : scopes)
      if (object != access.object && random.chance(60))
        others.push_back(scope);
    if (!others.empty())
      instruction.setMetadata(LLVMContext::MD_noalias,
                              MDNode::get(context, others));
    if (random.chance(75))
      instruction.setMetadata(LLVMContext::MD_alias_scope,
                              MDNode::get(context, scopes[access.object]));
  }
}

static void addHints(const Access &access, unsigned percent, Random &random) {
  Instruction &instruction = *access.instruction;
  Builder builder(&instruction);
  if (!instruction.isAtomic() && random.chance(percent))
    instruction.setMetadata(
        LLVMContext::MD_nontemporal,
        MDNode::get(builder.getContext(),
                    ConstantAsMetadata::get(builder.getInt32(1))));
  if (!random.chance(percent))
    return;
  if (auto *load = dyn_cast<LoadInst>(&instruction))
    load->setVolatile(true);
  else if (auto *store = dyn_cast<StoreInst>(&instruction))
    store->setVolatile(true);
  else if (auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    update->setVolatile(true);
}

void Generator::varyAccesses() {
  // Each kernel has its own mix, so that like accesses often stand together.
  auto pickPercent = [&](Feature feature,
                         std::initializer_list<unsigned> list) {
    return has(feature, repertoire.insistsOn(feature) ? 100 : 30)
               ? random.pick(list)
               : 0;
  };
  unsigned buffers = pickPercent(Feature::Buffers, {20, 50, 100});
  unsigned constants = pickPercent(Feature::Metadata, {30, 100, 100});
  unsigned hints = pickPercent(Feature::Metadata, {5, 20});
  bool usesConstantSpace = random.chance(50);

  SmallVector<Access> accesses = findAccesses(test.getKernel());
  for (Access &access : accesses) {
    Instruction *instruction = access.instruction;
    bool isPromised = instruction->hasMetadata(LLVMContext::MD_range) ||
                      instruction->hasMetadata(LLVMContext::MD_invariant_load);
    bool isGlobal =
        access.address->get()->getType()->getPointerAddressSpace() ==
        AMDGPUAS::GLOBAL_ADDRESS;
    if (Intrinsic::ID id = getBufferIntrinsic(*instruction);
        id && isGlobal && !isPromised && random.chance(buffers)) {
      useBuffer(access, id, test, random);
    } else if (isa<LoadInst>(instruction) &&
               access.object == test.getKernel().getArg(0) &&
               random.chance(constants)) {
      builder.SetInsertPoint(instruction);
      if (usesConstantSpace)
        access.address->set(builder.CreateAddrSpaceCast(
            *access.address, builder.getPtrTy(AMDGPUAS::CONSTANT_ADDRESS)));
      else
        instruction->setMetadata(LLVMContext::MD_invariant_load,
                                 MDNode::get(repertoire.context, {}));
      continue;
    }
    if (!isPromised)
      addHints(access, hints, random);
  }
  if (pickPercent(Feature::Metadata, {100}))
    addAliasScopes(accesses, repertoire.context, random);
}
