//===- Arrays.cpp - Each thread's own memory, and atomic updates ----------===//

#include "Generator.h"

#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace gcn::fuzz;

using Update = AtomicRMWInst;

static constexpr unsigned arrayLength = 4;

static bool isInLDS(const Value *address) {
  return address->getType()->getPointerAddressSpace() ==
         AMDGPUAS::LOCAL_ADDRESS;
}

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

void Generator::declareArrays() {
  elementType = random.pick(values.variables).getType();
  Type *stored = getStoredType(elementType);
  unsigned size = arrayLength * getSlotBytes(elementType);
  // An array may become one tuple of registers, which must fit a small budget.
  if (has(Feature::Private, 20) && size <= 64) {
    Builder::InsertPointGuard guard(builder);
    builder.SetInsertPointPastAllocas(&test.getKernel());
    AllocaInst *array =
        builder.CreateAlloca(ArrayType::get(stored, arrayLength));
    array->setAlignment(Align(16));
    arrays.push_back(array);
  }
  if (has(Feature::LDS, 20))
    arrays.push_back(
        step(reserveLDS(size * test.getThreads()), size, values.thread));
  if (random.chance(15))
    arrays.push_back(reserveOwn(size));
  for (Value *array : arrays)
    for (unsigned index : seq(arrayLength)) {
      Value *value = values.withoutNaN(
          values.makeOperand(elementType, /*isUniform=*/false));
      createStore(
          builder, value,
          builder.CreateInBoundsGEP(stored, array, builder.getInt32(index)));
    }
}

Value *Generator::pickElement() {
  Value *array = random.pick(arrays);
  if (has(Feature::Flat, 20)) {
    Value *other =
        builder.CreateAddrSpaceCast(random.pick(arrays), builder.getPtrTy());
    array = builder.CreateAddrSpaceCast(array, builder.getPtrTy());
    array = builder.CreateSelect(
        values.makeCondition(random.chance(uniformPercent)), array, other);
  }
  return builder.CreateInBoundsGEP(
      getStoredType(elementType), array,
      random.chance(50)
          ? builder.getInt32(random.below(arrayLength))
          : values.makeIndex(arrayLength, random.chance(uniformPercent)));
}

void Generator::addArrayAccess() {
  if (random.chance(60)) {
    Value *value = values.withoutNaN(values.makeOperand(elementType, false));
    createStore(builder, value, pickElement());
  }
  assign(createLoad(builder, elementType, pickElement()));
}

//===----------------------------------------------------------------------===//
// Atomics
//===----------------------------------------------------------------------===//

Type *Generator::pickAtomicType() {
  if (!has(Feature::FloatAtomics, 35))
    return builder.getIntNTy(random.pick({32, 32, 32, 32, 64, 64, 16, 8}));
  Type *half = builder.getHalfTy(), *single = builder.getFloatTy();
  // memref.atomic_rmw takes no vector.
  Type *pair = test.isGPUDialect ? half : FixedVectorType::get(half, 2);
  return random.pick(
      {single, single, single, builder.getDoubleTy(), half, pair});
}

Value *Generator::addUpdate(Update::BinOp operation, Value *address,
                            Value *value) {
  Update *update = builder.CreateAtomicRMW(
      operation, address, value, {}, AtomicOrdering::Monotonic,
      getScope(isInLDS(address) ? "workgroup"
                                : random.pick({"agent", "agent", ""})));
  // Without these promises, many updates become loops of compare-and-swap.
  if (random.chance(70))
    for (StringRef promise :
         {"amdgpu.no.fine.grained.memory", "amdgpu.ignore.denormal.mode"})
      update->setMetadata(promise, MDNode::get(repertoire.context, {}));
  return update;
}

void Generator::addOwnUpdate() {
  Type *type = pickAtomicType();
  Value *address = nullptr;
  if (!arrays.empty() && !isa<AllocaInst>(arrays.back()) &&
      type->getPrimitiveSizeInBits() <=
          getStoredType(elementType)->getPrimitiveSizeInBits())
    address = step(arrays.back(), getSlotBytes(elementType),
                   values.makeIndex(2, false));
  else
    address = reserveOwn(8);
  if (!type->isIntegerTy()) {
    createStore(builder, values.makeTame(type, values.makeAmount()), address);
    Update::BinOp operation =
        random.pick({Update::FAdd, Update::FAdd, Update::FMax, Update::FMin});
    return assign(addUpdate(operation, address,
                            values.makeTame(type, values.makeAmount())));
  }

  Value *value = values.makeOperand(type, false);
  // The gpu dialect has no subtraction, no nand and no compare-and-swap.
  if (test.isGPUDialect)
    return assign(addUpdate(
        random.pick({Update::Xchg, Update::Add, Update::And, Update::Min}),
        address, value));
  if (random.chance(80))
    return assign(addUpdate(Update::BinOp(random.between(0, Update::UMin)),
                            address, value));
  constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;
  Value *pair = builder.CreateAtomicCmpXchg(
      address, values.makeOperand(type, false), value, {}, relaxed, relaxed,
      getScope("agent"));
  assign(builder.CreateExtractValue(pair, random.below(2)));
}

void Generator::declareCounters() {
  Value *common = test.getKernel().getArg(2);
  while (counters.size() < 3 && has(Feature::Atomics, 35)) {
    Counter counter{pickAtomicType(), Update::Add, nullptr};
    counter.address = hasExchanges && has(Feature::LDS, 50)
                          ? reserveCell(/*isInLDS=*/true)
                          : reserveShared(cellBytes);
    if (!counter.type->isIntegerTy()) {
      counter.operation =
          random.pick({Update::FAdd, Update::FAdd, Update::FMax});
      if (counter.operation == Update::FAdd)
        counter.amount = values.makeTame(counter.type, common);
    } else if (random.chance(20)) {
      counter.amount = builder.CreateZExtOrTrunc(common, counter.type);
      counter.total = skip(counter.address, cellBytes / 2);
    } else if (random.chance(50)) {
      counter.operation =
          random.pick({test.isGPUDialect ? Update::Add : Update::Sub,
                       Update::Xor, Update::Or, Update::Max, Update::UMin});
    }
    counters.push_back(counter);
  }
}

void Generator::addCount(Value *amount) {
  Counter counter = random.pick(counters);
  amount = counter.amount ? counter.amount
           : counter.type->isIntegerTy()
               ? builder.CreateSExtOrTrunc(amount, counter.type)
               : values.makeTame(counter.type, amount);
  Value *old = addUpdate(counter.operation, counter.address, amount);
  if (counter.total)
    addUpdate(Update::Add, counter.total, old);
}

void Generator::outputCounters() {
  for (const Counter &counter : counters) {
    if (!isInLDS(counter.address))
      continue;
    addBarrier();
    output(createLoad(builder,
                      FixedVectorType::get(builder.getInt32Ty(), cellBytes / 4),
                      counter.address));
  }
}
