//===- Inst.h - Machine instructions ----------------------------*- C++ -*-===//
//
// Every LLVM opcode is an op, named in lower case, and one C++ class serves all
// of them. Its properties list the machine operands in LLVM's order, each of
// which is a result, an SSA operand or a constant.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_DIALECT_INST_H
#define GCN_DIALECT_INST_H

#include "gcn/Dialect/Ops.h"
#include "gcn/Machine/Instructions.h"

#include "llvm/MC/MCInstrDesc.h"

namespace gcn {

/// One machine operand.
class Operand {
public:
  enum Kind : uint8_t {
    /// Writes the op's result with this index.
    Result,
    /// Reads the op's SSA operand with this index.
    Use,
    /// Writes a register that is never a value, such as EXEC.
    FixedResult,
    /// Reads one. Debug instructions name every physical register this way.
    FixedUse,
    Immediate,
    /// A subregister index, as in `reg_sequence`.
    Part,
    /// An index among the successors of the block's gcn.goto.
    Successor,
    /// A RefAttr, a typed constant, a shuffle mask, or the RegisterSetAttr that
    /// a call clobbers.
    Attribute,
    /// Only while a function is parsed: what will be a Successor.
    NamedBlock,
  };

  Operand() = default;
  static Operand result(unsigned index) { return {Result, index}; }
  static Operand use(unsigned index) { return {Use, index}; }
  static Operand fixedResult(PhysReg reg) { return {FixedResult, reg.getId()}; }
  static Operand fixedUse(PhysReg reg) { return {FixedUse, reg.getId()}; }
  static Operand immediate(int64_t value) { return {Immediate, value}; }
  static Operand part(SubReg index) { return {Part, index.getId()}; }
  static Operand successor(unsigned index) { return {Successor, index}; }
  static Operand attribute(mlir::Attribute attr) {
    return {Attribute, attr.getAsOpaquePointer()};
  }
  static Operand namedBlock(mlir::Block *block) { return {NamedBlock, block}; }

  Kind getKind() const { return kind; }
  bool isWrite() const { return kind == Result || kind == FixedResult; }
  bool isRead() const { return kind == Use || kind == FixedUse; }
  bool isFixed() const { return kind == FixedResult || kind == FixedUse; }
  bool isImmediate() const { return kind == Immediate; }

  unsigned getIndex() const { return number; }
  void setIndex(unsigned index) { number = index; }
  int64_t getImmediate() const { return number; }
  PhysReg getFixed() const { return PhysReg(number); }
  SubReg getPart() const { return SubReg(number); }
  /// Null for the other kinds.
  mlir::Attribute getAttribute() const {
    return mlir::Attribute::getFromOpaquePointer(kind == Attribute ? pointer
                                                                   : nullptr);
  }
  mlir::Block *getNamedBlock() const {
    return static_cast<mlir::Block *>(const_cast<void *>(pointer));
  }

  auto tie() const {
    return std::make_tuple(kind, isImplicit, isEarlyClobber, tiedTo,
                           kind >= Attribute ? 0 : number,
                           kind >= Attribute ? pointer : nullptr);
  }
  bool operator==(const Operand &other) const { return tie() == other.tie(); }

  bool isImplicit = false;
  /// Beyond what the opcode's table says, as in inline assembly.
  bool isEarlyClobber = false;
  /// Likewise: the position of the write whose register this read shares.
  int16_t tiedTo = -1;

private:
  Operand(Kind kind, int64_t number) : kind(kind), number(number) {}
  Operand(Kind kind, const void *pointer) : kind(kind), pointer(pointer) {}

  Kind kind = Immediate;
  union {
    int64_t number = 0;
    const void *pointer;
  };
};

struct InstProperties {
  /// LLVM's flag for an instruction that must stay right behind the last one.
  static constexpr uint32_t bundled = 1 << 2;
  /// A fence with either of these orders only LDS, or only global memory. LLVM
  /// keeps them as metadata.
  static constexpr uint32_t syncsLocal = 1 << 24, syncsGlobal = 1 << 25;

  /// The spellings of LLVM's MachineInstr::MIFlag bits, and of those two.
  static llvm::ArrayRef<llvm::StringRef> getFlagNames();

  bool operator==(const InstProperties &other) const {
    return operands == other.operands && flags == other.flags &&
           memory == other.memory;
  }
  bool operator!=(const InstProperties &other) const {
    return !(*this == other);
  }

  /// The explicit operands, then implicit ones. Two kinds of implicit operand
  /// from the opcode's table are left out: special registers, and writes of SCC
  /// or VCC that nothing reads.
  llvm::SmallVector<Operand, 8> operands;
  llvm::SmallVector<MemoryAttr, 1> memory;
  uint32_t flags = 0;
};

/// A machine instruction. Those that leave the function are terminators; a
/// branch is not, since a block may end with several: see GotoOp.
class InstOp
    : public mlir::Op<
          InstOp, mlir::OpTrait::ZeroRegions, mlir::OpTrait::VariadicResults,
          mlir::OpTrait::ZeroSuccessors, mlir::OpTrait::VariadicOperands,
          mlir::BytecodeOpInterface::Trait,
          mlir::MemoryEffectOpInterface::Trait> {
public:
  using Op::Op;
  using Op::print;
  using Properties = InstProperties;

  static bool classof(mlir::Operation *op);
  /// Null unless `op` is an instruction with this opcode. `op` may be null.
  static InstOp match(mlir::Operation *op, unsigned opcode);

  unsigned getOpcode();
  const llvm::MCInstrDesc &getDesc() { return gcn::getDesc(getOpcode()); }
  llvm::ArrayRef<Operand> getMachineOperands() {
    return getProperties().operands;
  }
  /// Null if the opcode has no such operand.
  const Operand *find(OperandName name);
  /// Null unless the operand is a result or an SSA operand.
  mlir::Value getValue(const Operand &operand);
  mlir::Value getValue(OperandName name);
  /// 0 if the opcode has no such modifier.
  int64_t getModifier(OperandName name);
  /// The fixed register, or the value's physical one; otherwise none.
  PhysReg getRegister(const Operand &operand);

  /// By the opcode's table or by the operand's own mark.
  bool isEarlyClobber(unsigned position);
  std::optional<unsigned> getTiedWrite(unsigned position);

  bool writesExec();
  bool isBundled() { return getProperties().flags & Properties::bundled; }
  /// Whether it is bundled with the instruction before or after it.
  bool isInBundle();
  /// The registers that a call destroys; null for other instructions.
  RegisterSetAttr getClobbers();
  /// Calls `visit` for each span that is written, even where no result says so.
  void forEachWrittenSpan(const Chip &chip,
                          llvm::function_ref<void(Span)> visit);

  /// The part of verification that depends on the function.
  mlir::LogicalResult verifyFor(const Chip &chip, Stage stage);

  // What MLIR calls.
  static llvm::StringRef getOperationName() { return "gcn.instruction"; }
  static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }
  mlir::LogicalResult verify();
  void
  getEffects(llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance> &out);
  static mlir::ParseResult parse(mlir::OpAsmParser &parser,
                                 mlir::OperationState &state);
  void print(mlir::OpAsmPrinter &printer);
  static mlir::LogicalResult
  setPropertiesFromAttr(Properties &properties, mlir::Attribute attr,
                        llvm::function_ref<mlir::InFlightDiagnostic()> error);
  static mlir::Attribute getPropertiesAsAttr(mlir::MLIRContext *context,
                                             const Properties &properties);
  static llvm::hash_code computePropertiesHash(const Properties &properties);
  static mlir::LogicalResult readProperties(mlir::DialectBytecodeReader &reader,
                                            mlir::OperationState &state);
  void writeProperties(mlir::DialectBytecodeWriter &writer);
  static std::optional<mlir::Attribute>
  getInherentAttr(mlir::MLIRContext *, const Properties &, llvm::StringRef) {
    return std::nullopt;
  }
  static void setInherentAttr(Properties &, llvm::StringRef, mlir::Attribute) {}
  static void populateInherentAttrs(mlir::MLIRContext *, const Properties &,
                                    mlir::NamedAttrList &) {}
  static mlir::LogicalResult
  verifyInherentAttrs(mlir::OperationName, mlir::NamedAttrList &,
                      llvm::function_ref<mlir::InFlightDiagnostic()>) {
    return mlir::success();
  }
};

/// The opcode of an instruction's op name.
std::optional<unsigned> getOpcode(mlir::OperationName name);
/// `gcn.v_add_f32_e64`, for the root of a pattern.
std::string getOperationName(unsigned opcode);
/// The opcode with this name in lower case.
std::optional<unsigned> findOpcode(llvm::StringRef name);

/// EXEC and MODE, as the resource of an instruction's effects.
struct WaveState : mlir::SideEffects::Resource::Base<WaveState> {
  llvm::StringRef getName() final { return "<WaveState>"; }
};

} // namespace gcn

MLIR_DECLARE_EXPLICIT_TYPE_ID(gcn::InstOp)

#endif // GCN_DIALECT_INST_H
