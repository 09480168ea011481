//===- SubWords.cpp - Sources that are a byte or a half -------------------===//
//
// With SDWA, an instruction of gfx9 or gfx10 extracts such a field itself.
//
//===----------------------------------------------------------------------===//

#include "Selector.h"
#include "llvm/MC/MCInstrDesc.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

namespace {
/// `count` bits of `word` from bit `first`, extended to a word.
struct Field {
  /// The value of `src0_sel` and `src1_sel`.
  int64_t getSelector() const {
    return count == 8 ? first / 8 : 4 + first / 16;
  }

  Value word;
  unsigned first, count;
  bool isSigned;
};
} // namespace

static std::optional<Field> findIntegerField(const Selector &s, Value value) {
  InstOp op = s.absorb(value);
  if (!op || op->getNumResults() != 1 ||
      !(getShape(op->getResult(0)) == Shape::scalar(32)))
    return std::nullopt;
  unsigned kind = op.getOpcode();
  if (kind == G_LSHR || kind == G_ASHR) {
    unsigned first = getConstant(op->getOperand(1)).value_or(0);
    return Field{op->getOperand(0), first, 32 - first, kind == G_ASHR};
  }
  uint64_t mask =
      kind == G_AND ? getConstant(op->getOperand(1)).value_or(0) : 0;
  // A load extends the sign for nothing.
  if (kind == G_SEXT_INREG && !s.absorb(op->getOperand(0), G_ZEXTLOAD))
    mask = llvm::maskTrailingOnes<uint64_t>(
        op.getMachineOperands()[2].getImmediate());
  if (!llvm::isMask_64(mask))
    return std::nullopt;
  unsigned count = llvm::popcount(mask);
  auto [word, first] = findField(s, op->getOperand(0), count);
  return Field{word, first, count, kind == G_SEXT_INREG};
}

static std::optional<Field> findSubWord(const Selector &s, const Source &source,
                                        StringRef type) {
  std::optional<Field> field;
  if (!isInVGPR(source) || !isa<ValType>(source.value.getType()))
    return field;
  if (llvm::is_contained({"B32", "I32", "U32", "I24", "U24"}, type))
    field = findIntegerField(s, source.value);
  else if (Value word = type == "F16" && source.modifiers
                            ? s.findHighHalf(source.value)
                            : nullptr)
    field = Field{word, 16, 16, false};
  bool isWhole = field && (field->count == 8 || field->count == 16) &&
                 field->first % field->count == 0;
  return isWhole && isInVGPR(field->word) ? field : std::nullopt;
}

/// add (and x, 255), y  =>  v_add_u32_sdwa x, y, src0_sel:BYTE_0
InstOp Selector::foldSubWords(unsigned opcode, ArrayRef<Source> given) {
  StringRef stem = getOpcodeName(opcode);
  if (!chip.hasOpcode(V_MOV_B32_sdwa) || given.size() > 2 ||
      getDesc(opcode).getNumDefs() != 1 || getDesc(opcode).isCompare() ||
      !stem.consume_back("_e64"))
    return nullptr;
  SmallVector<Source, 2> sources(given);
  SmallVector<Modifier, 2> selectors;
  for (auto [source, name] : llvm::zip(
           sources, std::array{OperandName::src0_sel, OperandName::src1_sel})) {
    // LLVM takes only registers here, and a move would undo the gain.
    if (!resolve(source).value)
      return nullptr;
    // The last part of the name is the type of the sources.
    if (auto field = findSubWord(*this, source, stem.rsplit('_').second)) {
      source = {field->word, field->isSigned ? SignExtend : source.modifiers};
      selectors.push_back({name, field->getSelector()});
    }
  }
  // SDWA extends the short encoding, which some chips lack for this operation.
  if (selectors.empty() || !find(stem + "_e32"))
    return nullptr;
  return vectorInst(find(stem + "_sdwa"), sources, selectors);
}
