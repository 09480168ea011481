//===- Accesses.cpp - What instructions do to memory ----------------------===//
//
// A buffer resource is its base address, with its size in the upper 64 bits.
//
//===----------------------------------------------------------------------===//

#include "Accesses.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace gcn::fuzz;

using Update = AtomicRMWInst::BinOp;

static bool isExact(ArrayRef<Element> value) {
  return all_of(value, [](const Element &element) {
    return element.state == Element::Exact;
  });
}

static uint64_t getNumber(ArrayRef<Element> value) {
  return value[0].bits.getZExtValue();
}

bool gcn::fuzz::isPoll(const BasicBlock &block) {
  return block.front().isAtomic() && isa<LoadInst>(block.front()) &&
         is_contained(successors(&block), &block) &&
         all_of(block, [&](const Instruction &instruction) {
           return !instruction.isUsedOutsideOfBlock(&block) &&
                  (&instruction == &block.front() ||
                   !instruction.mayReadOrWriteMemory());
         });
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

static Ordering::Strength getStrength(const Instruction &instruction,
                                      AtomicOrdering order) {
  LLVMContext &context = instruction.getContext();
  return {order, context.getSyncScopeName(
                     *getAtomicSyncScopeID(&instruction)) != "workgroup"};
}

static bool runLoad(const LoadInst &load, uint64_t address, Accessor by,
                    Elements &result) {
  bool isWatching = load.isAtomic() && isPoll(*load.getParent());
  if (!by.memory.load({address, by.thread,
                       isWatching ? Memory::Use::Watch : Memory::Use::Read},
                      load.getType(), result))
    return false;
  if (load.isAtomic())
    by.memory.ordering.read(by.thread, address,
                            getStrength(load, load.getOrdering()));
  const MDNode *range = load.getMetadata(LLVMContext::MD_range);
  return !range ||
         getConstantRangeFromMetadata(*range).contains(result.back().bits);
}

static bool runStore(const StoreInst &store, uint64_t address,
                     ArrayRef<Element> value, Accessor by) {
  Memory::Access access{address, by.thread, Memory::Use::Write};
  if (store.isAtomic()) {
    access.use = Memory::Use::Update;
    access.key = hash_combine(Update::Xchg, value[0].bits);
  }
  if (!by.memory.store(access, store.getValueOperand()->getType(), value))
    return false;
  if (store.isAtomic())
    by.memory.ordering.write(by.thread, address,
                             getStrength(store, store.getOrdering()));
  return true;
}

static bool commutesAlways(Update operation) {
  return !is_contained({Update::Xchg, Update::Nand, Update::FAdd, Update::FSub},
                       operation);
}

/// Updates by one and the same value commute, whatever they round. The set of
/// their results is fixed too, so these may go into a second such update.
static Memory::Access classify(const AtomicRMWInst &update,
                               ArrayRef<Element> value, Memory::Access access) {
  Update operation = update.getOperation();
  auto *next = dyn_cast_if_present<AtomicRMWInst>(update.getNextNode());
  bool isCollected = update.hasOneUse() && next && next->use_empty() &&
                     next->getValOperand() == &update &&
                     commutesAlways(next->getOperation());
  if (!update.use_empty() && !isCollected)
    return access;
  hash_code key = hash_value(operation);
  if (isCollected || !commutesAlways(operation))
    for (const Element &element : value)
      key = hash_combine(key, element.bits);
  access.key = key;
  access.use = Memory::Use::Update;
  return access;
}

static bool update(Memory &memory, Memory::Access access, Update operation,
                   Type *type, ArrayRef<Element> value, Elements &result) {
  if (!memory.load(access, type, result))
    return false;
  Elements next;
  for (auto [old, operand] :
       zip(ArrayRef(result).take_back(value.size()), value))
    next.push_back(combine(operation, type, old, operand));
  return isExact(next) && memory.store(access, type, next);
}

static bool runAtomic(const Instruction &instruction, Inputs inputs,
                      Accessor by, Elements &result) {
  Type *type = instruction.getOperand(1)->getType();
  Memory::Access access{getNumber(inputs[0]), by.thread, Memory::Use::Write};
  if (!all_of(inputs, isExact))
    return false;
  if (auto *modify = dyn_cast<AtomicRMWInst>(&instruction)) {
    if (!update(by.memory, classify(*modify, inputs[1], access),
                modify->getOperation(), type, inputs[1], result))
      return false;
    Ordering::Strength strength = getStrength(*modify, modify->getOrdering());
    by.memory.ordering.read(by.thread, access.address, strength);
    by.memory.ordering.write(by.thread, access.address, strength);
    return true;
  }
  if (!by.memory.load(access, type, result) || !isExact(result.back()))
    return false;
  bool isEqual = result.back().bits == inputs[1][0].bits;
  result.push_back({APInt(1, isEqual)});
  return !isEqual || by.memory.store(access, type, inputs[2]);
}

//===----------------------------------------------------------------------===//
// Intrinsics
//===----------------------------------------------------------------------===//

namespace {
struct BufferPlace {
  uint64_t address;
  bool isInRange;
};
} // namespace

/// Absent where the targets' range checks differ: for an access that lies
/// across the end, or past it only by the scalar offset.
static std::optional<BufferPlace> locate(const APInt &resource, uint64_t offset,
                                         uint64_t scalarOffset,
                                         unsigned bytes) {
  uint64_t size = resource.extractBitsAsZExtValue(64, 64);
  bool isInRange = offset + scalarOffset + bytes <= size;
  if ((!isInRange && offset < size) ||
      (offset | scalarOffset) % std::min(bytes, 4u))
    return std::nullopt;
  return BufferPlace{resource.extractBitsAsZExtValue(64, 0) + offset +
                         scalarOffset,
                     isInRange};
}

static void appendZero(Type *type, Elements &result) {
  result.append(countElements(type), {APInt(type->getScalarSizeInBits(), 0)});
}

static std::optional<Update> getBufferUpdate(Intrinsic::ID id) {
  for (auto [intrinsic, operation] : bufferUpdates)
    if (intrinsic == id)
      return operation;
  return std::nullopt;
}

static bool runBufferAccess(const IntrinsicInst &call, Inputs inputs,
                            Accessor by, Elements &result) {
  bool isLoad = call.getIntrinsicID() == Intrinsic::amdgcn_raw_ptr_buffer_load;
  Type *type = isLoad ? call.getType() : call.getOperand(0)->getType();
  Inputs where = inputs.take_back(4);
  if (!all_of(where, isExact))
    return false;
  std::optional<BufferPlace> place =
      locate(where[0][0].bits, getNumber(where[1]), getNumber(where[2]),
             type->getPrimitiveSizeInBits() / 8);
  if (!place)
    return false;
  std::optional<Update> operation = getBufferUpdate(call.getIntrinsicID());
  if (!place->isInRange) {
    if (isLoad)
      appendZero(type, result);
    return !operation;
  }
  Memory::Access access{place->address, by.thread,
                        isLoad ? Memory::Use::Read : Memory::Use::Write};
  if (operation)
    return update(by.memory, access, *operation, type, inputs[0], result);
  return isLoad ? by.memory.load(access, type, result)
                : by.memory.store(access, type, inputs[0]);
}

/// Each lane's data follow those of the lane before it. The instruction's
/// offset applies to both addresses.
static bool runLoadIntoLDS(const IntrinsicInst &call, Inputs inputs,
                           Accessor by) {
  if (!all_of(inputs, isExact) ||
      getNumber(inputs[1]) !=
          getNumber(by.wave.read(1, countr_zero(by.wave.active))))
    return false;
  unsigned bytes = getNumber(inputs[2]), offset = getNumber(inputs.end()[-2]);
  Type *type = IntegerType::get(call.getContext(), 8 * bytes);
  std::optional<BufferPlace> from =
      call.getIntrinsicID() == Intrinsic::amdgcn_raw_ptr_buffer_load_lds
          ? locate(inputs[0][0].bits, getNumber(inputs[3]) + offset,
                   getNumber(inputs[4]), bytes)
          : BufferPlace{getNumber(inputs[0]) + offset, true};
  Elements value;
  uint64_t to = getNumber(inputs[1]) + offset + uint64_t(by.lane) * bytes;
  return from && from->isInRange &&
         by.memory.load({from->address, by.thread, Memory::Use::Read}, type,
                        value) &&
         by.memory.store({to, by.thread, Memory::Use::Write}, type, value);
}

bool gcn::fuzz::loadsIntoLDS(Intrinsic::ID id) {
  return is_contained({Intrinsic::amdgcn_global_load_lds,
                       Intrinsic::amdgcn_load_to_lds,
                       Intrinsic::amdgcn_raw_ptr_buffer_load_lds},
                      id);
}

bool gcn::fuzz::isAccess(const Instruction &instruction) {
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  if (!call)
    return isa<LoadInst, StoreInst>(instruction) || instruction.isAtomic();
  Intrinsic::ID id = call->getIntrinsicID();
  return loadsIntoLDS(id) || getBufferUpdate(id) ||
         is_contained({Intrinsic::amdgcn_make_buffer_rsrc,
                       Intrinsic::amdgcn_raw_ptr_buffer_load,
                       Intrinsic::amdgcn_raw_ptr_buffer_store},
                      id);
}

bool gcn::fuzz::runAccess(const Instruction &instruction, Inputs inputs,
                          Accessor accessor, Elements &result) {
  if (auto *fence = dyn_cast<FenceInst>(&instruction)) {
    accessor.memory.ordering.fence(accessor.thread,
                                   getStrength(*fence, fence->getOrdering()));
    return true;
  }
  if (auto *call = dyn_cast<IntrinsicInst>(&instruction)) {
    if (loadsIntoLDS(call->getIntrinsicID()))
      return runLoadIntoLDS(*call, inputs, accessor);
    if (call->getIntrinsicID() != Intrinsic::amdgcn_make_buffer_rsrc)
      return runBufferAccess(*call, inputs, accessor, result);
    result.push_back({inputs[2][0].bits.concat(inputs[0][0].bits)});
    return all_of(inputs, isExact);
  }
  if (!isa<LoadInst, StoreInst>(instruction))
    return runAtomic(instruction, inputs, accessor, result);
  if (!isExact(inputs.back()))
    return false;
  uint64_t address = getNumber(inputs.back());
  if (!isAligned(getLoadStoreAlignment(&instruction), address))
    return false;
  if (auto *load = dyn_cast<LoadInst>(&instruction))
    return runLoad(*load, address, accessor, result);
  return runStore(cast<StoreInst>(instruction), address, inputs[0], accessor);
}
