//===- GPUDialect.cpp - A kernel as a gpu.module --------------------------===//
//
// Each instruction becomes an op of the arith, math, vector, memref, cf or gpu
// dialect, or of the llvm dialect if those have none. Each object is a memref
// of bytes, and a pointer is an index into its object.
//
//===----------------------------------------------------------------------===//

#include "GPUDialect.h"
#include "Collectives.h"
#include "Host/Arithmetic.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace gcn::fuzz;

//===----------------------------------------------------------------------===//
// Spellings
//===----------------------------------------------------------------------===//

/// By the name of an opcode or an intrinsic. Empty if there is none.
static StringRef getOpName(StringRef name) {
  static const StringMap<StringRef> ops = {{"add", "arith.addi"},
                                           {"sub", "arith.subi"},
                                           {"mul", "arith.muli"},
                                           {"udiv", "arith.divui"},
                                           {"sdiv", "arith.divsi"},
                                           {"urem", "arith.remui"},
                                           {"srem", "arith.remsi"},
                                           {"shl", "arith.shli"},
                                           {"lshr", "arith.shrui"},
                                           {"ashr", "arith.shrsi"},
                                           {"and", "arith.andi"},
                                           {"or", "arith.ori"},
                                           {"xor", "arith.xori"},
                                           {"fadd", "arith.addf"},
                                           {"fsub", "arith.subf"},
                                           {"fmul", "arith.mulf"},
                                           {"fdiv", "arith.divf"},
                                           {"fneg", "arith.negf"},
                                           {"select", "arith.select"},
                                           {"trunc", "arith.trunci"},
                                           {"zext", "arith.extui"},
                                           {"sext", "arith.extsi"},
                                           {"fptrunc", "arith.truncf"},
                                           {"fpext", "arith.extf"},
                                           {"sitofp", "arith.sitofp"},
                                           {"uitofp", "arith.uitofp"},
                                           {"llvm.smin", "arith.minsi"},
                                           {"llvm.smax", "arith.maxsi"},
                                           {"llvm.umin", "arith.minui"},
                                           {"llvm.umax", "arith.maxui"},
                                           {"llvm.minimum", "arith.minimumf"},
                                           {"llvm.maximum", "arith.maximumf"},
                                           {"llvm.ctpop", "math.ctpop"},
                                           {"llvm.fabs", "math.absf"},
                                           {"llvm.copysign", "math.copysign"},
                                           {"llvm.floor", "math.floor"},
                                           {"llvm.ceil", "math.ceil"},
                                           {"llvm.trunc", "math.trunc"},
                                           {"llvm.round", "math.round"},
                                           {"llvm.roundeven", "math.roundeven"},
                                           {"llvm.sqrt", "math.sqrt"},
                                           {"llvm.fma", "math.fma"}};
  return ops.lookup(name);
}

/// For memref.atomic_rmw, and for a reduction.
static std::pair<StringRef, StringRef> getKindNames(StringRef operation) {
  static const StringMap<std::pair<StringRef, StringRef>> kinds = {
      {"xchg", {"assign", ""}},      {"add", {"addi", "add"}},
      {"mul", {"", "mul"}},          {"and", {"andi", "and"}},
      {"or", {"ori", "or"}},         {"xor", {"xori", "xor"}},
      {"min", {"mins", "minsi"}},    {"max", {"maxs", "maxsi"}},
      {"umin", {"minu", "minui"}},   {"umax", {"maxu", "maxui"}},
      {"fadd", {"addf", ""}},        {"fmin", {"minnumf", ""}},
      {"fmax", {"maxnumf", ""}},     {"fminimum", {"", "minimumf"}},
      {"fmaximum", {"", "maximumf"}}};
  return kinds.at(operation);
}

static std::string spell(Type *type) {
  if (auto *vector = dyn_cast<FixedVectorType>(type))
    return formatv("vector<{0}x{1}>", vector->getNumElements(),
                   spell(vector->getElementType()));
  if (type->isStructTy())
    return formatv("!llvm.struct<({0}, {1})>",
                   spell(type->getStructElementType(0)),
                   spell(type->getStructElementType(1)));
  if (type->isPointerTy())
    return "index";
  return (type->isBFloatTy()    ? "bf"
          : type->isIntegerTy() ? "i"
                                : "f") +
         utostr(type->getScalarSizeInBits());
}

static std::string spellMemRef(const Twine &contents, const Value *pointer) {
  unsigned space = pointer->getType()->getPointerAddressSpace();
  StringRef tail =
      space == AMDGPUAS::LOCAL_ADDRESS     ? ", #gpu.address_space<workgroup>>"
      : space == AMDGPUAS::PRIVATE_ADDRESS ? ", #gpu.address_space<private>>"
                                           : ">";
  return ("memref<" + contents + tail).str();
}

static std::string spellConstant(const Constant &constant) {
  Type *type = constant.getType();
  SmallVector<std::string> numbers;
  for (const Element &element : evaluateConstant(constant))
    numbers.push_back(toString(element.bits, type->isFPOrFPVectorTy() ? 16 : 10,
                               /*Signed=*/false, /*formatAsCLiteral=*/true));
  return (type->isVectorTy() ? "dense<[" + join(numbers, ", ") + "]>"
                             : numbers[0]) +
         " : " + spell(type);
}

//===----------------------------------------------------------------------===//
// The printer
//===----------------------------------------------------------------------===//

namespace {
class Printer {
public:
  Printer(const Case &test, raw_ostream &out)
      : test(test), kernel(test.getKernel()), out(out) {}
  void run();

private:
  /// Prints an op with one result, and gives that result's name.
  std::string define(const Twine &op);
  /// A constant is defined anew for each use.
  std::string use(const Value *value);
  std::string useIndex(const Value *value) {
    return define("arith.index_cast " + use(value) + " : " +
                  spell(value->getType()) + " to index");
  }
  std::string getName(const Value *value) {
    return (isa<BasicBlock>(value) ? "^b" : "%v") +
           utostr(numbers.try_emplace(value, numbers.size()).first->second);
  }
  std::string getObjectType(const Value *object) const;
  std::string useView(const Value *pointer, Type *type);
  std::string useEdge(const BasicBlock *from, const BasicBlock *to);

  /// These give an op's text, and print any ops that it needs.
  std::string spellOperands(const Instruction &instruction);
  std::string spellCollective(const CallInst &call, Collective collective);
  std::string spellCall(const CallInst &call);
  std::string spellAccess(const Instruction &instruction);
  std::string spellTerminator(const Instruction &terminator);
  std::string spellInstruction(const Instruction &instruction);
  void printSignature();

  const Case &test;
  const Function &kernel;
  raw_ostream &out;
  DenseMap<const Value *, unsigned> numbers;
  unsigned temporaries = 0;
};
} // namespace

static bool isShuffle(const Value *value) {
  return value->getType()->isStructTy() && !isa<IntrinsicInst>(value);
}

static bool isShuffleResult(const Value *value) {
  auto *member = dyn_cast<ExtractValueInst>(value);
  return member && isShuffle(member->getOperand(0));
}

std::string Printer::define(const Twine &op) {
  std::string name = "%t" + utostr(temporaries++);
  out << "    " << name << " = " << op << '\n';
  return name;
}

std::string Printer::use(const Value *value) {
  if (value->getType()->isPointerTy() && !isa<GetElementPtrInst>(value))
    return define("arith.constant 0 : index");
  if (auto *member = dyn_cast<ExtractValueInst>(value);
      member && isShuffleResult(member))
    return getName(member->getOperand(0)) + "#" +
           utostr(member->getIndices()[0]);
  auto *constant = dyn_cast<Constant>(value);
  return constant ? define("arith.constant " + spellConstant(*constant))
                  : getName(value);
}

std::string Printer::getObjectType(const Value *object) const {
  uint64_t size =
      object == kernel.getArg(0) ? test.input.size() : test.outputBytes;
  if (auto *global = dyn_cast<GlobalVariable>(object))
    size = global->getValueType()->getArrayNumElements();
  else if (auto *array = dyn_cast<AllocaInst>(object))
    size = *array->getAllocationSize(kernel.getDataLayout());
  return spellMemRef(Twine(size) + "xi8", object);
}

std::string Printer::useView(const Value *pointer, Type *type) {
  const Value *object = getUnderlyingObject(pointer, /*MaxLookup=*/0);
  std::string offset = use(pointer);
  return define(formatv("memref.view {0}[{1}][] : {2} to {3}", getName(object),
                        offset, getObjectType(object),
                        spellMemRef(spell(type), pointer)));
}

std::string Printer::useEdge(const BasicBlock *from, const BasicBlock *to) {
  SmallVector<std::string> values, types;
  for (const PHINode &phi : to->phis()) {
    values.push_back(use(phi.getIncomingValueForBlock(from)));
    types.push_back(spell(phi.getType()));
  }
  return getName(to) + (values.empty() ? ""
                                       : "(" + join(values, ", ") + " : " +
                                             join(types, ", ") + ")");
}

/// As in the generic form.
std::string Printer::spellOperands(const Instruction &instruction) {
  SmallVector<std::string> values, types;
  for (unsigned index : seq(countInputs(instruction))) {
    values.push_back(use(instruction.getOperand(index)));
    types.push_back(spell(instruction.getOperand(index)->getType()));
  }
  return formatv("({0}) : ({1}) -> {2}", join(values, ", "), join(types, ", "),
                 spell(instruction.getType()));
}

std::string Printer::spellCollective(const CallInst &call,
                                     Collective collective) {
  std::string value = use(call.getOperand(0)),
              type = spell(call.getOperand(0)->getType());
  if (collective.kind != Collective::Shuffle)
    return formatv(
        "{0} {1} {2} {3}: ({4}) -> {4}", collective.getName(),
        getKindNames(AtomicRMWInst::getOperationName(
                         AtomicRMWInst::BinOp(collective.detail)))
            .second,
        value, collective.kind == Collective::AllReduce ? "uniform {} " : "",
        type);
  constexpr StringRef modes[] = {"xor", "up", "down", "idx"};
  std::string offset = use(call.getOperand(1));
  std::string width =
      define("arith.constant " + Twine(test.target->waveSize) + " : i32");
  return formatv("gpu.shuffle {0} {1}, {2}, {3} : {4}",
                 modes[collective.detail], value, offset, width, type);
}

std::string Printer::spellCall(const CallInst &call) {
  if (std::optional<Collective> collective = Collective::get(call))
    return spellCollective(call, *collective);
  Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::amdgcn_s_barrier)
    return "gpu.barrier";
  StringRef name = Intrinsic::getBaseName(id);
  if (is_contained(threadIds, id) || is_contained(workgroupIds, id))
    return "arith.index_cast " +
           define((is_contained(threadIds, id) ? "gpu.thread_id "
                                               : "gpu.block_id ") +
                  name.take_back()) +
           " : index to i32";
  if (StringRef op = getOpName(name); !op.empty())
    return ("\"" + op + "\"" + spellOperands(call)).str();
  if (!name.consume_front("llvm.vector.reduce."))
    return ("llvm.call_intrinsic \"" + name + "\"" + spellOperands(call)).str();
  name.consume_front("s");
  return formatv("vector.reduction <{0}>, {1} : {2} into {3}",
                 getKindNames(name).second, use(call.getOperand(0)),
                 spell(call.getOperand(0)->getType()), spell(call.getType()));
}

std::string Printer::spellAccess(const Instruction &instruction) {
  if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
    std::string view = useView(update->getPointerOperand(), update->getType()),
                type = spell(update->getType());
    return formatv(
        "memref.atomic_rmw {0} {1}, {2}[] : ({3}, {4}) -> {3}",
        getKindNames(AtomicRMWInst::getOperationName(update->getOperation()))
            .first,
        use(update->getValOperand()), view, type,
        spellMemRef(type, update->getPointerOperand()));
  }
  const Value *pointer = getLoadStorePointerOperand(&instruction);
  Type *type = getLoadStoreType(&instruction);
  std::string view = useView(pointer, type);
  std::string op = isa<LoadInst>(instruction)
                       ? "memref.load"
                       : "memref.store " + use(instruction.getOperand(0)) + ",";
  return formatv("{0} {1}[] {{alignment = {2}} : {3}", op, view,
                 getLoadStoreAlignment(&instruction).value(),
                 spellMemRef(spell(type), pointer));
}

std::string Printer::spellTerminator(const Instruction &terminator) {
  SmallVector<std::string> edges;
  for (unsigned index : seq(terminator.getNumSuccessors()))
    edges.push_back(
        useEdge(terminator.getParent(), terminator.getSuccessor(index)));
  if (edges.size() < 2)
    return edges.empty() ? "gpu.return" : "cf.br " + edges[0];
  std::string condition = use(terminator.getOperand(0));
  auto *choice = dyn_cast<SwitchInst>(&terminator);
  if (!choice)
    return "cf.cond_br " + condition + ", " + join(edges, ", ");
  for (auto arm : choice->cases())
    edges[arm.getSuccessorIndex()].insert(
        0, utostr(arm.getCaseValue()->getZExtValue()) + ": ");
  return "cf.switch " + condition + " : i32, [default: " + join(edges, ", ") +
         "]";
}

std::string Printer::spellInstruction(const Instruction &instruction) {
  if (instruction.isTerminator())
    return spellTerminator(instruction);
  if (auto *call = dyn_cast<CallInst>(&instruction))
    return spellCall(*call);
  if (instruction.mayReadOrWriteMemory())
    return spellAccess(instruction);
  if (isa<AllocaInst>(instruction))
    return "memref.alloca() {alignment = 16} : " + getObjectType(&instruction);
  if (StringRef op = getOpName(instruction.getOpcodeName()); !op.empty())
    return ("\"" + op + "\"" + spellOperands(instruction)).str();
  if (isa<BitCastInst, FreezeInst>(instruction))
    return formatv("\"llvm.{0}\"", instruction.getOpcodeName()).str() +
           spellOperands(instruction);

  const Value *first = instruction.getOperand(0);
  std::string a = use(first), type = spell(first->getType());
  if (auto *member = dyn_cast<ExtractValueInst>(&instruction))
    return formatv("llvm.extractvalue {0}[{1}] : {2}", a,
                   member->getIndices()[0], type);
  if (auto *step = dyn_cast<GetElementPtrInst>(&instruction)) {
    uint64_t size =
        kernel.getDataLayout().getTypeAllocSize(step->getSourceElementType());
    std::string index = useIndex(step->getOperand(1));
    std::string stride = define("arith.constant " + Twine(size) + " : index");
    return "arith.addi " + a + ", " +
           define("arith.muli " + index + ", " + stride + " : index") +
           " : index";
  }
  if (isa<ExtractElementInst>(instruction))
    return formatv("vector.extract {0}[{1}] : {2} from {3}", a,
                   useIndex(instruction.getOperand(1)),
                   spell(instruction.getType()), type);
  std::string b = use(instruction.getOperand(1));
  if (isa<InsertElementInst>(instruction))
    return formatv("vector.insert {0}, {1}[{2}] : {3} into {4}", b, a,
                   useIndex(instruction.getOperand(2)),
                   spell(first->getType()->getScalarType()), type);
  if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
    return formatv("vector.shuffle {0}, {1} [{2}] : {3}, {3}", a, b,
                   make_range(shuffle->getShuffleMask().begin(),
                              shuffle->getShuffleMask().end()),
                   type);
  auto &compare = cast<CmpInst>(instruction);
  return formatv("arith.cmp{0} {1}, {2}, {3} : {4}",
                 compare.isIntPredicate() ? "i" : "f",
                 CmpInst::getPredicateName(compare.getPredicate()), a, b, type);
}

void Printer::printSignature() {
  SmallVector<std::string> arguments, attributions;
  for (const Argument &argument : kernel.args())
    arguments.push_back(getName(&argument) + ": " +
                        (argument.getType()->isPointerTy()
                             ? getObjectType(&argument)
                             : spell(argument.getType())) +
                        (argument.hasNoAliasAttr() ? " {llvm.noalias}" : ""));
  for (const GlobalVariable &global : test.module->globals())
    attributions.push_back(getName(&global) + ": " + getObjectType(&global) +
                           " {llvm.align = 16}");
  out << "  gpu.func @" << test.name << '(' << join(arguments, ", ") << ')';
  if (!attributions.empty())
    out << " workgroup(" << join(attributions, ", ") << ')';
  out << " kernel";
  if (kernel.hasMetadata("reqd_work_group_size"))
    out << formatv(" attributes {{known_block_size = array<i32: {0}>}",
                   make_range(test.block.begin(), test.block.end()));
}

void Printer::run() {
  out << "gpu.module @" << test.name << "_module {\n";
  printSignature();
  out << " {\n";
  for (const BasicBlock &block : kernel) {
    SmallVector<std::string> arguments;
    for (const PHINode &phi : block.phis())
      arguments.push_back(getName(&phi) + ": " + spell(phi.getType()));
    if (!block.isEntryBlock())
      out << "  " << getName(&block) << '(' << join(arguments, ", ") << "):\n";
    for (const Instruction &instruction :
         make_range(block.getFirstNonPHIIt(), block.end())) {
      // gpu.barrier includes its fences.
      if (isa<FenceInst>(instruction) || isShuffleResult(&instruction))
        continue;
      std::string op = spellInstruction(instruction);
      out << "    ";
      if (!instruction.getType()->isVoidTy())
        out << getName(&instruction)
            << (isShuffle(&instruction) ? ":2 = " : " = ");
      out << op << '\n';
    }
  }
  out << "  }\n}\n";
}

void gcn::fuzz::printGPUModule(const Case &test, raw_ostream &out) {
  Printer(test, out).run();
}
