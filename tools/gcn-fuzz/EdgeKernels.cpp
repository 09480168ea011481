//===- EdgeKernels.cpp - One operation on its edge values -----------------===//
//
// The kernel has the operation once for each choice of its constant operands.
// Workgroups differ in the uniform operands, and threads in the divergent ones.
// Only operands for which the host knows the result are tried.
//
//===----------------------------------------------------------------------===//

#include "EdgeKernels.h"
#include "Host/Arithmetic.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

#include <map>

using namespace llvm;
using namespace gcn::fuzz;

static constexpr unsigned mostRows = 1024, mostThreads = 64;
/// In bits of operands, over all constants of a kernel.
static constexpr unsigned mostConstantBits = 1024;

namespace {
/// The operands of one thread.
using Row = SmallVector<Elements, 3>;
using Workgroup = std::vector<Row>;
/// One instance of the operation.
using Instance = std::vector<Workgroup>;

class Tabulator {
public:
  Tabulator(const Operation &operation, StringRef form, BasicBlock &scratch);
  ~Tabulator() { sample->eraseFromParent(); }

  std::vector<Instance> run();

private:
  /// Element `e` of a vector is `e * stride` edge values further on.
  Row getRow(ArrayRef<unsigned> choice, unsigned stride) const;
  bool isDefined(const Row &row) const;

  const Operation &operation;
  StringRef form;
  Instruction *sample;
  SmallVector<std::vector<APInt>, 3> edges;
};
} // namespace

ArrayRef<StringRef> gcn::fuzz::getForms(const Operation &operation) {
  static const std::vector<StringRef> forms[] = {
      {"v", "s"},
      {"vv", "ss", "vs", "sv", "vc", "sc", "cv", "cs"},
      {"vvv", "sss", "svv", "vss", "ssv", "vvc", "ssc", "vcc", "scv"}};
  return forms[operation.operands.size() - 1];
}

Tabulator::Tabulator(const Operation &operation, StringRef form,
                     BasicBlock &scratch)
    : operation(operation), form(form) {
  SmallVector<Value *> operands;
  for (Type *type : operation.operands) {
    operands.push_back(PoisonValue::get(type));
    edges.push_back(getEdgeValues(type->getScalarType()));
  }
  if (operation.domain == Operation::Index) {
    edges.back().clear();
    for (unsigned index : seq(countElements(operation.operands[0])))
      edges.back().emplace_back(32, index);
  }
  Builder builder(&scratch);
  sample = cast<Instruction>(operation.build(builder, operands));
}

Row Tabulator::getRow(ArrayRef<unsigned> choice, unsigned stride) const {
  Row row;
  for (auto [type, values, first] : zip(operation.operands, edges, choice)) {
    Elements &elements = row.emplace_back();
    for (unsigned index : seq(countElements(type)))
      elements.push_back({values[(first + index * stride) % values.size()]});
  }
  return row;
}

bool Tabulator::isDefined(const Row &row) const {
  SmallVector<ArrayRef<Element>> operands(row.begin(), row.end());
  Elements immediate, result;
  if (countInputs(*sample) > row.size())
    operands.push_back(immediate = evaluateConstant(
                           *cast<Constant>(sample->getOperand(row.size()))));
  return evaluate(*sample, operands, result) &&
         none_of(result, [](const Element &element) {
           return element.state == Element::Unknown;
         });
}

std::vector<Instance> Tabulator::run() {
  unsigned numRows = 1;
  for (const std::vector<APInt> &values : edges)
    numRows *= values.size();
  Random random(numRows);
  // By the choice of the constants, and then of the uniform operands.
  std::map<unsigned, std::map<unsigned, Workgroup>> table;
  for (unsigned number : seq(numRows)) {
    // Most pairs of constants are dropped below.
    if (random.below(numRows) >= mostRows * (form.count('c') > 1 ? 8 : 1))
      continue;
    SmallVector<unsigned, 3> choice;
    for (const std::vector<APInt> &values : edges) {
      choice.push_back(number % values.size());
      number /= values.size();
    }
    for (unsigned stride : {1, 0}) {
      Row row = getRow(choice, stride);
      if (!isDefined(row))
        continue;
      auto getKey = [&](char kind) {
        unsigned key = 0;
        for (auto [letter, value, elements] : zip(form, choice, row))
          if (letter == kind)
            key = key << 8 | value << 1 | (elements.size() > 1 && stride);
        return key;
      };
      table[getKey('c')][getKey('s')].push_back(std::move(row));
      break;
    }
  }

  std::vector<Instance> instances;
  for (auto &workgroups : make_second_range(table)) {
    Instance &instance = instances.emplace_back();
    for (ArrayRef<Row> rows : make_second_range(workgroups))
      for (size_t at = 0; at < rows.size(); at += mostThreads)
        instance.push_back(rows.drop_front(at).take_front(mostThreads));
  }
  // Operations on wide types take long to compile.
  unsigned bits = operation.result->getPrimitiveSizeInBits();
  bits = std::max<unsigned>(
      {32, bits, unsigned(operation.operands[0]->getPrimitiveSizeInBits())});
  while (instances.size() > mostConstantBits / bits)
    instances.erase(instances.begin() + random.below(instances.size()));
  return instances;
}

/// Bits above an odd width hold noise, which the operation must ignore.
static void writeSlot(uint8_t *slot, Type *type, const Elements &elements,
                      Random &random) {
  unsigned width = getStoredType(type)->getScalarSizeInBits();
  for (const Element &element : elements) {
    APInt bits = random.getBits(width);
    bits.insertBits(element.bits, 0);
    StoreIntToMemory(bits, slot, width / 8);
    slot += width / 8;
  }
}

Case gcn::fuzz::makeEdgeKernel(const Operation &operation, StringRef form,
                               const Target &target) {
  LLVMContext &context = operation.result->getContext();
  Case test = Case::create(context, operation.name + "." + form, target);
  Function &kernel = test.getKernel();
  kernel.addParamAttr(0, Attribute::NoAlias);
  kernel.addParamAttr(1, Attribute::NoAlias);
  Builder builder(BasicBlock::Create(context, "", &kernel));
  std::vector<Instance> instances =
      Tabulator(operation, form, kernel.front()).run();
  for (const Instance &instance : instances) {
    test.grid[0] = std::max<size_t>(test.grid[0], instance.size());
    for (const Workgroup &workgroup : instance)
      test.block[0] = std::max<size_t>(test.block[0], workgroup.size());
  }

  Value *group = builder.CreateIntrinsic(Intrinsic::amdgcn_workgroup_id_x, {});
  Value *thread = builder.CreateIntrinsic(Intrinsic::amdgcn_workitem_id_x, {});
  Value *first = builder.CreateMul(group, builder.getInt32(test.block[0]));
  Value *own = builder.CreateAdd(first, thread);
  // Each operand and result has an array, with a slot for each thread.
  auto getArrayBytes = [&](Type *type) {
    return alignTo(test.grid[0] * test.block[0] * getSlotBytes(type), 32);
  };
  DenseMap<std::tuple<Value *, Value *, unsigned>, Value *> slots;
  auto getAddress = [&](Value *buffer, size_t array, Type *type, Value *index) {
    Value *&slot = slots[{buffer, index, getSlotBytes(type)}];
    if (!slot)
      slot = builder.CreateInBoundsGEP(
          ArrayType::get(builder.getInt8Ty(), getSlotBytes(type)), buffer,
          index);
    return builder.CreateInBoundsPtrAdd(slot, builder.getInt32(array));
  };
  auto store = [&](Value *value) {
    Type *type = value->getType();
    createStore(builder, value,
                getAddress(kernel.getArg(1), test.outputBytes, type, own));
    test.outputBytes += getArrayBytes(type);
  };

  Random random(0);
  for (const Instance &instance : instances) {
    SmallVector<Value *> operands;
    for (auto [index, type, letter] : enumerate(operation.operands, form)) {
      if (letter == 'c') {
        operands.push_back(getConstant(
            type, map_to_vector(instance[0][0][index],
                                [](const Element &one) { return one.bits; })));
        continue;
      }
      size_t array = test.input.size();
      test.input.resize(array + getArrayBytes(type));
      for (unsigned slot : seq(test.grid[0] * test.block[0])) {
        const Workgroup &rows =
            instance[slot / test.block[0] % instance.size()];
        writeSlot(&test.input[array + slot * getSlotBytes(type)], type,
                  rows[slot % test.block[0] % rows.size()][index], random);
      }
      operands.push_back(createLoad(builder, type,
                                    getAddress(kernel.getArg(0), array, type,
                                               letter == 's' ? first : own)));
    }
    Value *result = operation.build(builder, operands);
    if (!result->getType()->isStructTy())
      store(result);
    else
      for (unsigned member : {0, 1})
        store(builder.CreateExtractValue(result, member));
  }
  builder.CreateRetVoid();
  return test;
}
