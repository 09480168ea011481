//===- Translator.h - One function, instruction by instruction --*- C++ -*-===//
//
// The translation of a value is a list of bytes. Its scalars follow each other
// without padding, and an `i1` takes one entry, which is a boolean.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_FRONTEND_LLVMIR_TRANSLATOR_H
#define GCN_LIB_FRONTEND_LLVMIR_TRANSLATOR_H

#include "Integers.h"
#include "Layout.h"
#include "Maths.h"
#include "gcn/Dialect/Variables.h"
#include "gcn/Frontend/LLVMIR.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

namespace gcn::banking {

class Borrower;
struct Convention;

struct Analyses {
  const llvm::DominatorTree &dominance;
  const llvm::LoopInfo &loops;
  llvm::UniformityInfo &uniformity;
};

/// What the translators of a module's functions have in common.
struct ModuleFacts {
  llvm::TargetMachine &machine;
  IRLinks &links;
  llvm::SmallVector<InstOp> inlineInsts;
  RuleQuery hasRule;
  Borrower &borrower;
};

/// The entries that a value of the type takes.
unsigned getNumBytes(llvm::Type *type, const llvm::DataLayout &layout);
unsigned getNumElements(llvm::Type *type);
/// The members of a struct, or else the type itself unless it is void.
llvm::ArrayRef<llvm::Type *> getResultTypes(llvm::Type *const &type);
/// The opcode, or what a call calls.
std::string getNameInMessages(const llvm::Instruction &op);

class Translator {
public:
  using Operands = llvm::ArrayRef<llvm::ArrayRef<Byte>>;

  Translator(const llvm::Function &function, FuncOp func,
             const ModuleFacts &module, const Analyses &analyses,
             const FunctionLayout &layout, const KernelInputs &inputs,
             Refusal &refusal);

  /// `locate` gives each instruction's location.
  void
  run(llvm::function_ref<mlir::Location(const llvm::Instruction &)> locate);

  // What the translation of an intrinsic works with.

  void refuse(const llvm::Twine &reason);
  bool hasRefused() const { return bool(refusal); }
  llvm::ArrayRef<Byte> get(const llvm::Value *value);
  /// In one register, with the shape of its type.
  Reg getWhole(const llvm::Value *value);
  void define(const llvm::Value &value, llvm::ArrayRef<Byte> bytes);
  void define(const llvm::Value &value, Reg whole);
  unsigned getSize(llvm::Type *type) const {
    return getNumBytes(type, dataLayout);
  }
  Shape getShapeOf(llvm::Type *type) const;

  /// Defines a result from the elements of its first operands, `step` at a
  /// time. A scalar operand goes with each.
  void mapElements(const llvm::Instruction &op, unsigned arity,
                   llvm::function_ref<void(Operands, Bytes &)> map,
                   unsigned step = 1);
  /// Refuses more than `widest` bits.
  void mapIntegers(const llvm::Instruction &op, unsigned arity,
                   llvm::function_ref<Int(llvm::ArrayRef<Int>)> map,
                   unsigned widest = maxIntegerBits);
  /// A bf16 is worked on as an f32. With `packs`, a register may hold two
  /// elements.
  void mapFloats(const llvm::Instruction &op, unsigned arity,
                 llvm::function_ref<Reg(llvm::ArrayRef<Reg>)> map,
                 bool packs = false);
  /// Whether `op` was one that the packed 16-bit integer unit does.
  bool mapPackedIntegers(const llvm::Instruction &op, unsigned opcode);
  bool checkWidth(llvm::Type *type, unsigned widest);
  Reg readFloat(llvm::ArrayRef<Byte> bytes, llvm::Type *type);
  void writeFloat(Reg value, llvm::Type *type, Bytes &out);
  Accuracy getAccuracy(const llvm::Instruction &op) const;
  uint32_t getFlags(const llvm::Instruction &op) const;
  /// Of fneg and fabs.
  void translateSign(const llvm::Instruction &op, bool clears);

  // Memory.cpp.
  MemoryAccess describe(const llvm::Instruction &op, const llvm::Value *pointer,
                        llvm::Align alignment, unsigned flags);
  Bytes load(Reg address, unsigned size, MemoryAccess access,
             bool isScalarLoad = false);
  void store(Reg address, llvm::ArrayRef<Byte> bytes, MemoryAccess access);
  void attach(InstOp inst, MemoryAccess access, unsigned size);
  /// Whether the operand is a value that all lanes share.
  bool isUniform(const llvm::Value *value) const {
    return analyses.uniformity.isUniform(value);
  }

  // Addresses.cpp.
  /// As a sum whose last step is a constant that the instruction can hold.
  Reg formAddress(Reg address, int64_t offset, AddressKind kind);
  Reg formBufferOffset(Reg offset);
  Reg offsetPointer(Reg pointer, Reg offset);
  Reg readAperture(llvm::StringRef name, Shape shape = s64);

  // Calls.cpp.
  Reg copyOutOf(Reg physical);
  Reg readStackPointer();

  // Borrow.cpp.
  void borrow(const llvm::CallInst &call);

  // Intrinsics.cpp.
  /// Each result is in a register of its own. A boolean is the lowest bit.
  void defineFromWords(const llvm::CallInst &call, llvm::ArrayRef<Reg> results);
  /// The intrinsic's name, and its operands in registers.
  llvm::SmallVector<Input, 8> getHardwareInputs(const llvm::CallInst &call);
  /// A `g_intrinsic` with the effects of `call`.
  InstOp emitHardware(const llvm::CallInst &call,
                      llvm::ArrayRef<mlir::Type> types,
                      llvm::ArrayRef<Input> inputs);
  /// Translates the call as it is, but for what `adjust` does to its operands.
  InstOp callHardware(
      const llvm::CallInst &call, Bank bank,
      llvm::function_ref<void(llvm::MutableArrayRef<Input>)> adjust = nullptr);

  Reg getInput(KernelInput input) const { return inputValues.lookup(input); }

  Builder build;
  Integers integers;
  Maths maths;
  const llvm::Function &function;
  const FunctionLayout &layout;

private:
  /// A divergent branch, at the block where its lanes reconverge.
  struct Reconvergence {
    const llvm::BasicBlock *branch;
    /// Whether the branch closes a loop; otherwise it skips to that block.
    bool isLoopExit;
    /// The lanes that wait there.
    Reg waiting;
  };
  /// The part of a phi that one block argument carries.
  struct Slot {
    const llvm::PHINode *phi;
    unsigned offset, size;
    mlir::BlockArgument argument;
  };

  void translate(const llvm::Instruction &op);
  bool checkType(llvm::Type *type);
  void appendConstant(const llvm::Constant &constant, Bytes &out);

  // Arguments.cpp.
  void readInputs();
  void readArguments();

  // ControlFlow.cpp.
  void findReconvergence();
  void findVectorValues();
  const llvm::Value *findSoleInput(const llvm::PHINode &phi) const;
  void createSlots(const llvm::BasicBlock &block);
  bool mayKeepWaiting(const llvm::BasicBlock &block) const;
  const llvm::BasicBlock *getLanding(const llvm::BasicBlock &join);
  void enterBlock(const llvm::BasicBlock &block);
  const llvm::PHINode *getElseCondition(const llvm::BasicBlock &block) const;
  Reg readSlot(const Slot &slot, const llvm::BasicBlock &from);
  llvm::SmallVector<Reg> passArguments(const llvm::BasicBlock &from,
                                       const llvm::BasicBlock &to);
  Reg carry(const llvm::BasicBlock &latch, llvm::function_ref<Reg(Reg)> update);
  void translateBranch(const llvm::BranchInst &branch);

  // Values.cpp.
  void translateRearrangement(const llvm::Instruction &op);
  void translateSelect(const llvm::Instruction &op);
  /// Between the list of a value and the bytes that memory would hold.
  Bytes toMemory(llvm::ArrayRef<Byte> value, llvm::Type *type);
  Bytes fromMemory(llvm::ArrayRef<Byte> raw, llvm::Type *type);

  // Arithmetic.cpp.
  void translateInteger(const llvm::Instruction &op);
  void translateFloat(const llvm::Instruction &op);
  void translateCompare(const llvm::CmpInst &op);
  void translateCast(const llvm::CastInst &op);

  // Memory.cpp.
  unsigned getPieceSize(AddressKind kind, unsigned size,
                        uint64_t alignment) const;
  bool mayBeScalar(const llvm::LoadInst &op) const;
  void translateLoad(const llvm::LoadInst &op);
  void translateStore(const llvm::StoreInst &op);
  void translateAtomic(const llvm::Instruction &op);
  void translateFence(const llvm::FenceInst &op);

  // Addresses.cpp.
  Reg getAddress(const llvm::GlobalValue &global);
  Reg notePrivateAddress(Reg address, llvm::Align alignment);
  Reg getFrameAddress(int object, llvm::Align alignment);
  void translateAlloca(const llvm::AllocaInst &op);
  void translateElementAddress(const llvm::GetElementPtrInst &op);
  void translateSpaceCast(const llvm::Instruction &op);

  // Calls.cpp.
  /// The values that a call takes in registers.
  using Transfers = llvm::SmallVector<std::pair<PhysReg, Reg>>;
  Reg copyInto(PhysReg reg, Reg value);
  Reg readAtEntry(PhysReg reg);
  void receiveArguments();
  void translateReturn(const llvm::ReturnInst &op);
  void preserveNamedSGPRs();
  void passInputs(const llvm::CallInst &call, Transfers &transfers);
  void passOperands(const llvm::CallInst &call, const Convention &convention,
                    Transfers &transfers);
  void translateFunctionCall(const llvm::CallInst &call);

  // Variables.cpp.
  void noteAssignment(const llvm::DbgVariableRecord &record);
  void attachAssignments();

  // Assembly.cpp.
  void translateAssembly(const llvm::CallInst &call);

  // Intrinsics.cpp.
  void translateCall(const llvm::CallInst &call);
  bool fitsRegister(llvm::Type *type);
  void translateInlineInst(const llvm::CallInst &call, InstOp written);

  FuncOp func;
  const ModuleFacts &module;
  Analyses analyses;
  const KernelInputs &inputs;
  const llvm::DataLayout &dataLayout;
  Refusal &refusal;
  const llvm::Instruction *current = nullptr;
  bool fusesFloatOps, hasWarnedOfLDS = false;

  llvm::BumpPtrAllocator arena;
  llvm::DenseMap<const llvm::Value *, llvm::ArrayRef<Byte>> values;
  llvm::SmallDenseMap<KernelInput, Reg> inputValues;
  /// Where the caller wants a result that is too large for registers.
  Reg resultAddress;

  llvm::DenseMap<const llvm::BasicBlock *, Reconvergence> reconvergences;
  llvm::DenseMap<const llvm::BasicBlock *, llvm::SmallVector<Slot, 0>> slots;
  llvm::DenseMap<const llvm::BasicBlock *, const llvm::BasicBlock *> landings;
  /// What carry() has for the back edge of the current block.
  llvm::SmallVector<Reg> carriedMasks;
  /// Uniform values that only the vector unit can compute.
  llvm::DenseSet<const llvm::Value *> vectorValues;

  llvm::DenseMap<const llvm::BasicBlock *,
                 llvm::SmallVector<VariableAssignment, 0>>
      assignments;
  llvm::DenseMap<llvm::DebugVariable, int64_t> assignedWords;
  /// A register and a word of it, by the number that marks them.
  llvm::SmallVector<std::pair<Reg, unsigned>, 0> assignedValues;

  /// By address and size.
  llvm::DenseMap<std::pair<Reg, unsigned>, mlir::Operation *> constantLoads;
};

/// How a family of intrinsics is translated, where that is more than naming it.
struct Expansion {
  llvm::SmallVector<llvm::Intrinsic::ID, 4> intrinsics;
  llvm::StringRef summary;
  void (*translate)(Translator &translator, const llvm::CallInst &call);
};

void addIntegerExpansions(std::vector<Expansion> &expansions);
void addFloatExpansions(std::vector<Expansion> &expansions);
void addMemoryExpansions(std::vector<Expansion> &expansions);
void addBufferExpansions(std::vector<Expansion> &expansions);
void addWaveExpansions(std::vector<Expansion> &expansions);

/// The spaces that a fence or barrier is limited to, as flags of an
/// instruction.
uint32_t getSyncFlags(const llvm::Instruction &op);

} // namespace gcn::banking

#endif // GCN_LIB_FRONTEND_LLVMIR_TRANSLATOR_H
