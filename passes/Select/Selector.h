//===- Selector.h - What selection patterns work with -----------*- C++ -*-===//
//
// Ops are converted from the last to the first. A pattern therefore sees its
// operands still as generic ops, and may fold them; those that nothing needs
// any more are dropped and never converted.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_PASSES_SELECT_SELECTOR_H
#define GCN_PASSES_SELECT_SELECTOR_H

#include "gcn/Machine/Forms.h"
#include "gcn/Machine/Instructions.h"
#include "gcn/Machine/Selection.h"
#include "gcn/Passes/Select.h"
#include "llvm/ADT/StringMap.h"

namespace mlir {
class CFGLoopInfo;
} // namespace mlir

namespace gcn::select {

using mlir::LogicalResult;
using mlir::Value;
/// None where the chip lacks the instruction, which fails the pattern.
using Opcode = std::optional<unsigned>;

/// The bits of a source's modifiers. For a packed source, `Abs` negates the
/// high half.
enum SourceModifier : unsigned {
  Neg = 1,
  Abs = 2,
  LowFromHigh = 4,
  HighFromHigh = 8,
  SignExtend = 16
};

/// An input of an ALU instruction, which the emitter makes legal.
struct Source {
  Source(Value value, std::optional<unsigned> modifiers = std::nullopt)
      : value(value), modifiers(modifiers) {}
  Source(mlir::OpResult value) : Source(Value(value)) {}
  Source(int64_t constant, unsigned bits = 32)
      : constant(constant), bits(bits) {}
  Source(int constant) : Source(int64_t{constant}) {}

  /// With no value, the source is `constant`, as an operand of `bits` bits. 0
  /// bits stand for a word that must not be taken for an inline constant.
  Value value;
  int64_t constant = 0;
  unsigned bits = 32;
  std::optional<unsigned> modifiers;
};

struct Named {
  OperandName name;
  Input input;
};

class Selector {
public:
  Selector(FuncOp func, const mlir::CFGLoopInfo *loops);

  /// Has new instructions go before `op`.
  void startAt(mlir::Operation *op);

  // Matching.

  /// The op that defines `value`, if the current op may read its operands.
  InstOp look(Value value) const;
  InstOp look(Value value, unsigned opcode) const {
    return InstOp::match(look(value), opcode);
  }
  /// The same, only if folding it into the current op leaves it dead.
  InstOp absorb(Value value) const;
  InstOp absorb(Value value, unsigned opcode) const {
    return InstOp::match(absorb(value), opcode);
  }
  /// With its `neg` and `abs` as modifiers.
  Source getFloatSource(Value value) const;
  Source getPackedSource(Value value, bool isFloat);
  /// The word whose high half `value` has at its bottom, if there is one.
  Value findHighHalf(Value value) const;
  /// Whether `value` does not exist yet at `op`, which is in the current block.
  bool isDefinedAfter(Value value, mlir::Operation *op) const;
  /// Whether the bits of inactive lanes are clear in a mask.
  bool isLimitedToExec(Value mask) const;
  /// Whether one instruction can read all of these without a vector move.
  bool fitsConstantBus(llvm::ArrayRef<Source> sources) const;

  // Opcodes.

  /// A vector opcode by its stem, such as `V_ADD_F16`.
  Opcode findVector(const llvm::Twine &stem);
  Opcode find(const llvm::Twine &name) const {
    return findOpcodeOn(chip, name);
  }
  Opcode ifPresent(unsigned opcode) const {
    return chip.hasOpcode(opcode) ? Opcode(opcode) : std::nullopt;
  }

  // Registers.

  mlir::Type getType(Bank bank, unsigned words = 1);
  /// What the type of a banked value becomes.
  mlir::Type getType(Value value);
  mlir::Type getSCCType() const {
    return RegType::get(func->getContext(), PhysReg::scc());
  }
  /// Equal requests share one move, outside the loops that it does not need.
  Value toVector(Source source) { return place(source, Bank::VGPR); }
  Value toRegister(Source source) { return place(source, Bank::SGPR); }
  /// A move of its own, for a register that will be part of another.
  Value materialize(Source source, mlir::Type type);
  Value getUndef(mlir::Type type);
  Source getWord(Source whole, unsigned index);
  Value getPart(Value whole, unsigned firstWord, unsigned words);
  Value makeTuple(mlir::Type type, llvm::ArrayRef<Source> parts);

  // Instructions.

  InstOp build(unsigned opcode, llvm::ArrayRef<mlir::Type> types,
               llvm::ArrayRef<Input> inputs,
               llvm::ArrayRef<Modifier> modifiers = {});
  /// Takes from `inputs` those that the opcode has an operand for, and the last
  /// as an implicit one if it has no name. The access is the current op's.
  InstOp buildNamed(unsigned opcode, llvm::ArrayRef<mlir::Type> types,
                    llvm::ArrayRef<Named> inputs,
                    llvm::ArrayRef<Modifier> modifiers);
  /// The operand of a scalar instruction.
  Input getScalarInput(Source source);
  InstOp scalar(unsigned opcode, llvm::ArrayRef<mlir::Type> types,
                llvm::ArrayRef<Source> sources);
  /// With a result of the current op's type.
  Value scalar(unsigned opcode, llvm::ArrayRef<Source> sources);
  /// For the short encoding, the first two sources may swap. Nothing reads the
  /// second result.
  enum Freedom { Commutes = 1, DropsCarry = 2 };
  InstOp vectorInst(Opcode opcode, llvm::ArrayRef<Source> sources,
                    llvm::ArrayRef<Modifier> modifiers = {},
                    unsigned freedom = 0);
  Value vector(Opcode opcode, llvm::ArrayRef<Source> sources,
               llvm::ArrayRef<Modifier> modifiers = {});
  /// For two sources that may swap. One that comes from another lane is folded.
  Value commutative(Opcode opcode, Source a, Source b);
  /// Sets SCC to a uniform boolean.
  Value test(Value condition);

  /// Fails if a value is null.
  LogicalResult replace(InstOp op, llvm::ArrayRef<Value> values);

  FuncOp func;
  const Chip &chip;
  const SelectionFacts facts;
  const MaskOpcodes &masks;
  mlir::OpBuilder builder;
  /// Null for a function of one block.
  const mlir::CFGLoopInfo *loops;
  /// Of the rule that is being applied.
  const Match *match = nullptr;
  /// Whether float ops must stay in their place.
  const bool changesMode;
  /// Whether a comparison may run with more lanes than its block has.
  const bool hasWholeWaveCode;

private:
  struct Placed {
    Value value;
    llvm::SmallVector<mlir::Operation *, 1> ops;
    /// The op for which it was last moved up.
    unsigned user = 0;
  };

  Value place(Source source, Bank bank);
  /// A pair of which only the low word is defined.
  Value placeLowWord(Value word);
  Value share(Source source, mlir::Type type,
              llvm::function_ref<Value()> create);
  mlir::Block *findHighestBlock(Value value) const;
  Opcode findShortForm(unsigned opcode, llvm::MutableArrayRef<Source> sources,
                       bool commutes) const;
  /// Null if no source is a byte or a half that the instruction can extract.
  InstOp foldSubWords(unsigned opcode, llvm::ArrayRef<Source> sources);

  mlir::Operation *root = nullptr;
  unsigned rootNumber = 0;
  llvm::StringMap<Opcode> vectorOpcodes;
  llvm::DenseMap<unsigned, mlir::Type> types;
  llvm::DenseMap<std::tuple<mlir::Block *, Value, int64_t, mlir::Type>, Placed>
      placed;
  /// The last scalar comparison that test() made, and for what.
  std::pair<Value, mlir::Operation *> lastTest;
};

/// A constant or undefined value becomes the constant that it is read as.
Source resolve(Source source);
bool isUndefined(Value value);
inline bool isInVGPR(const Source &source) {
  return source.value && getBank(source.value) == Bank::VGPR &&
         resolve(source).value;
}

/// "F16", "F32" or "F64".
llvm::StringRef getFloatSuffix(Value value);
/// `llvm.amdgcn.mfma.f32.4x4x4f16` gives `V_MFMA_F32_4X4X4F16`.
std::string getOpcodeStem(InstOp intrinsic);
/// The inputs of a `g_intrinsic` after its name.
llvm::ArrayRef<Operand> getArguments(InstOp intrinsic);
/// The word and the position from which a shift brings `count` bits down.
std::pair<Value, unsigned> findField(const Selector &s, Value value,
                                     unsigned count);
/// Whether the op multiplies two words to a pair, and if they have signs.
std::optional<bool> isWideProduct(InstOp op);
/// An address as a register and the constant that an instruction can add.
std::pair<Value, int64_t> splitOffset(const Selector &selector, Value address,
                                      AddressKind kind);

// The rules of each family, in the order in which they are tried.
using Rules = std::vector<Rule>;
Rules getMoveRules();
Rules getIntegerRules();
Rules getBitRules();
Rules getConditionRules();
Rules getFloatRules();
Rules getSmallFloatRules();
Rules getMemoryRules();
Rules getAtomicRules();
Rules getBufferRules();
Rules getWaveRules();
Rules getMatrixRules();

/// Has a 16-bit load go straight into its half of what a `perm` packs.
LogicalResult loadIntoHalf(Selector &selector, InstOp pack);
LogicalResult roundIntoHalf(Selector &s, InstOp pack);
/// The selector of a `v_perm_b32` that packs the low halves of two words.
inline constexpr uint64_t lowHalves = 0x05040100;
/// A boolean `and`, `or` or `xor`. With `setsSCC`, the result is that.
Value buildMaskLogic(Selector &selector, InstOp op, bool setsSCC);

/// Calls `visit` for the blocks of banked code, from the last to the first.
LogicalResult
forEachBlock(FuncOp func, Refusal &refusal,
             llvm::function_ref<void(Selector &, mlir::Block &)> visit);

/// Moves what only one later block needs there.
void sinkIntoUsers(Selector &selector, mlir::Block &block);

/// Has one multiply give both halves of a product.
void shareProducts(Selector &selector, mlir::Block &block);

/// Joins neighbouring loads and stores of a block, before it is converted.
void mergeAccesses(Selector &selector, mlir::Block &block);

} // namespace gcn::select

#endif // GCN_PASSES_SELECT_SELECTOR_H
