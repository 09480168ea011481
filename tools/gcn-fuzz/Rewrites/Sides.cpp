//===- Sides.cpp - A pattern's firing as two kernels ----------------------===//

#include "Sides.h"
#include "gcn/Dialect/Inst.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCInstrDesc.h"
#include "llvm/Support/FormatVariadic.h"

using namespace gcn;
using namespace gcn::fuzz;
using namespace mlir;
using llvm::formatv;

namespace {
/// What computes some values: ops with their operands first.
struct Slice {
  SmallVector<Value> results;
  llvm::SetVector<Operation *> ops;
};

/// The register and the instructions that move a value to and from its column.
struct Carrier {
  explicit Carrier(Value value) : words(getBits(value.getType()) / 32) {}
  std::string getSuffix() const {
    return words == 1 ? "dword" : "dwordx" + std::to_string(words);
  }
  std::string getType(bool isVector) const {
    StringRef stem = !isVector ? "sgpr" : words == 1 ? "vgpr" : "vreg";
    return formatv("!gcn.reg<{0}_{1}>", stem, 32 * words);
  }
  unsigned words;
};
} // namespace

/// A constraint may have seen this value, though the pattern did not match it.
static bool isConstant(Value value) {
  auto inst = value.getDefiningOp<InstOp>();
  return inst &&
         (inst.getOpcode() == opcode::COPY
              ? inst->getNumOperands() && isConstant(inst->getOperand(0))
              : inst.getDesc().isMoveImmediate() && !inst->getNumOperands());
}

static void collect(Value value, const Firing &firing, Slice &slice,
                    llvm::SetVector<Value> &inputs) {
  Operation *op = value.getDefiningOp();
  if (!llvm::is_contained(firing.ops, op) && !isConstant(value)) {
    inputs.insert(value);
    return;
  }
  for (Value operand : op->getOperands())
    collect(operand, firing, slice, inputs);
  slice.ops.insert(op);
}

static bool canCarry(Value value) {
  return !getPhysReg(value) && !isa<ValType>(value.getType()) &&
         llvm::is_contained({32u, 64u, 128u}, getBits(value.getType()));
}

static const llvm::fltSemantics *getFormat(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name.contains("_cmp") || name.contains("_cvt"))
    return nullptr;
  return name.contains("_f32")   ? &APFloat::IEEEsingle()
         : name.contains("_f64") ? &APFloat::IEEEdouble()
         : name.contains("_f16") ? &APFloat::IEEEhalf()
                                 : nullptr;
}

/// A cast stands where the slice will be.
static std::string writeFrame(const Table &table, ArrayRef<Value> inputs,
                              ArrayRef<Value> results, unsigned lanes) {
  std::string text;
  llvm::raw_string_ostream out(text);
  out << formatv("gcn.kernel @{0}(%in: !gcn.reg<sreg_64>, %out: "
                 "!gcn.reg<sreg_64>, %mask: !gcn.reg<sreg_{1}>{2}) {{\n",
                 Table::kernelName, lanes, lanes == 64 ? " by_value" : "")
      << "%id = gcn.workitem_id x : !gcn.reg<vgpr_32>\n"
      << formatv("%row = gcn.v_lshlrev_b32_e64 {0}, %id : !gcn.reg<vgpr_32>\n",
                 llvm::Log2_32(Table::rowBytes));
  SmallVector<std::string> names, types, resultTypes;
  for (auto [index, input, column] : llvm::enumerate(inputs, table.inputs)) {
    Carrier carrier(input);
    std::string type = carrier.getType(!column.isUniform);
    out << formatv(
        column.isUniform
            ? "%l{0} = gcn.s_load_{1}_imm %in offset({2}) : {3}\n"
            : "%l{0} = gcn.global_load_{1}_saddr %in, %row offset({2}) : {3}\n",
        index, carrier.getSuffix(), column.offset, type);
    if (isa<RegType>(input.getType()))
      type = formatv("{0}", input.getType());
    out << formatv("%i{0} = gcn.copy %l{0} : {1}\n", index, type);
    names.push_back(formatv("%i{0}", index));
    types.push_back(type);
  }
  for (Value result : results)
    resultTypes.push_back(formatv("{0}", result.getType()));
  out << formatv("gcn.s_mov_b{0} %mask : {1}\n", lanes,
                 lanes == 64 ? "exec" : "exec_lo")
      << formatv("%r:{0} = \"builtin.unrealized_conversion_cast\"({1}) : ({2}) "
                 "-> ({3})\n",
                 results.size(), llvm::join(names, ", "),
                 llvm::join(types, ", "), llvm::join(resultTypes, ", "));
  for (auto [index, result, column] : llvm::enumerate(results, table.outputs))
    out << formatv("%o{0} = gcn.copy %r#{0} : {1}\n"
                   "gcn.global_store_{2}_saddr %row, %o{0}, %out offset({3})\n",
                   index, Carrier(result).getType(true),
                   Carrier(result).getSuffix(), column.offset);
  return text + "gcn.s_endpgm\n}\n";
}

static void writeSide(Sides &sides, unsigned side, const Slice &slice,
                      ArrayRef<Value> inputs, unsigned lanes) {
  MLIRContext *context = slice.results.front().getContext();
  auto module = parseSourceString<mlir::ModuleOp>(
      writeFrame(sides.table, inputs, slice.results, lanes),
      ParserConfig(context, /*verifyAfterParse=*/false));
  assert(module && "the frame must parse");
  UnrealizedConversionCastOp place;
  module->walk([&](UnrealizedConversionCastOp cast) { place = cast; });
  IRMapping copies;
  copies.map(inputs, place.getInputs());
  OpBuilder builder(place);
  for (Operation *op : slice.ops)
    builder.clone(*op, copies)->setLoc(builder.getUnknownLoc());
  for (auto [result, standIn] :
       llvm::zip_equal(slice.results, place.getResults()))
    standIn.replaceAllUsesWith(copies.lookup(result));
  place.erase();

  AsmState state(*module, OpPrintingFlags().assumeVerified());
  llvm::raw_string_ostream kernel(sides.kernels[side]),
      excerpt(sides.excerpts[side]);
  module->getOperation()->print(kernel, state);
  for (Operation *op : slice.ops) {
    copies.lookup(op)->print(excerpt << "    ", state);
    excerpt << '\n';
  }
  for (auto [input, column] : llvm::zip_equal(inputs, sides.table.inputs)) {
    column.name.clear();
    llvm::raw_string_ostream name(column.name);
    copies.lookup(input).printAsOperand(name, state);
  }
}

llvm::Expected<Sides> Sides::cutOut(const Firing &firing,
                                    const Target &target) {
  std::array<Slice, 2> slices;
  llvm::SetVector<Value> inputs;
  for (auto [before, after] :
       llvm::zip_equal(firing.replaced->getResults(), firing.replacements))
    if (!before.use_empty())
      for (auto [slice, result] :
           llvm::zip_equal(slices, std::array<Value, 2>{before, after})) {
        slice.results.push_back(result);
        collect(result, firing, slice, inputs);
      }
  if (slices[0].results.empty() || llvm::any_of(firing.ops, [](Operation *op) {
        auto inst = dyn_cast<InstOp>(op);
        return inst && (inst.getDesc().mayLoad() || inst.getDesc().mayStore() ||
                        inst.writesExec());
      }))
    return llvm::createStringError("it touches memory or EXEC, or gives no "
                                   "result; compare whole runs with --launch");
  if (!llvm::all_of(inputs, canCarry) ||
      !llvm::all_of(slices[0].results, canCarry) ||
      !llvm::all_of(slices[1].results, canCarry))
    return llvm::createStringError(
        "it takes or gives other than virtual registers of 1, 2 or 4 words; "
        "apply it at stage selected");

  Sides sides;
  bool fits = true;
  for (Value input : inputs)
    fits &= sides.table
                .addInput(
                    {"", 32, Carrier(input).words, !isVector(input.getType())})
                .has_value();
  const llvm::fltSemantics *format = getFormat(firing.replaced);
  for (Value result : slices[0].results) {
    unsigned bits = getBits(result.getType());
    bool isFloat = format && isVector(result.getType()) &&
                   APFloat::getSizeInBits(*format) <= bits;
    unsigned elementBits = isFloat ? APFloat::getSizeInBits(*format) : 32;
    fits &= sides.table
                .addOutput({"the result", elementBits, bits / elementBits,
                            false, isFloat ? format : nullptr})
                .has_value();
  }
  if (!fits)
    return llvm::createStringError("it has too many operands");
  for (auto [side, slice] : llvm::enumerate(slices))
    writeSide(sides, side, slice, inputs.getArrayRef(), target.waveSize);
  return sides;
}
