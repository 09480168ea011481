//===- CodeSummary.cpp - Measuring finished code --------------------------===//

#include "gcn/Bridge/FunctionInfo.h"
#include "gcn/Machine/Instructions.h"
#include "gcn/Report/Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCSymbol.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace gcn;

namespace {
enum Kind { VALU, Matrix, SALU, VMEM, SMEM, LDS, Branch, Wait, Other };
} // namespace

static constexpr StringLiteral kindNames[] = {
    "valu", "matrix", "salu", "vmem", "smem", "lds", "branch", "wait", "other"};

static bool isEmitted(const MachineInstr &instr) {
  return !instr.isBundle() && !emitsNothing(instr.getOpcode());
}

static Kind classify(const MachineInstr &instr) {
  unsigned opcode = instr.getOpcode();
  const MCInstrDesc &desc = instr.getDesc();
  StringRef name = getOpcodeName(opcode);
  if (desc.isBranch() || desc.isCall() || desc.isReturn())
    return Branch;
  if (name.starts_with("S_WAIT") || isWorkgroupBarrier(opcode) ||
      is_contained({opcode::S_NOP, opcode::S_DELAY_ALU}, opcode))
    return Wait;
  if (name.starts_with("DS_"))
    return LDS;
  if (isMatrix(opcode))
    return Matrix;
  if (hasFormat(opcode, Format::SALU))
    return SALU;
  if (desc.mayLoad() || desc.mayStore())
    return name.starts_with("S_") ? SMEM : VMEM;
  return hasFormat(opcode, Format::VALU) ? VALU : Other;
}

static LiveRegisters countWords(const HalfSet &halves) {
  LiveRegisters count;
  unsigned last = ~0u;
  for (unsigned half : halves.set_bits())
    if (std::exchange(last, half / 2) != half / 2)
      ++(half < Span::vgprBegin   ? count.sgprs
         : half < Span::agprBegin ? count.vgprs
                                  : count.agprs);
  return count;
}

static void raise(LiveRegisters &peak, LiveRegisters live) {
  peak.sgprs = std::max(peak.sgprs, live.sgprs);
  peak.vgprs = std::max(peak.vgprs, live.vgprs);
  peak.agprs = std::max(peak.agprs, live.agprs);
}

/// For each instruction, the more of what is live before it and after it.
static void measure(const MachineBasicBlock &block,
                    std::vector<CodeSummary::Point> &points) {
  auto getSpan = [](MCRegister id) {
    PhysReg reg(id);
    return reg && reg.isGeneral() ? reg.getSpan() : Span();
  };
  HalfSet live;
  for (const MachineBasicBlock *next : block.successors())
    for (const auto &liveIn : next->liveins_dbg())
      live.insert(getSpan(liveIn.PhysReg));
  size_t first = points.size();
  for (const MachineInstr &instr : reverse(block.instrs())) {
    if (instr.isDebugInstr() || instr.isBundle())
      continue;
    LiveRegisters most = countWords(live);
    for (const MachineOperand &operand : instr.all_defs())
      live.erase(getSpan(operand.getReg()));
    for (const MachineOperand &operand : instr.all_uses())
      if (!operand.isUndef())
        live.insert(getSpan(operand.getReg()));
    raise(most, countWords(live));
    if (isEmitted(instr))
      points.push_back({most, std::nullopt});
  }
  std::reverse(points.begin() + first, points.end());
}

/// The directory of a file that was named by a relative path is "." or empty.
static std::string getPath(const DILocation &place) {
  SmallString<128> path;
  if (!sys::path::is_absolute(place.getFilename()))
    path = place.getDirectory();
  sys::path::append(path, place.getFilename());
  return sys::path::remove_leading_dotslash(path).str();
}

static void findLines(const MachineFunction &function, MemoryBufferRef source,
                      CodeSummary &code) {
  std::map<std::pair<std::string, unsigned>, SmallVector<size_t>> positions;
  size_t position = 0;
  for (const MachineBasicBlock &block : function)
    for (const MachineInstr &instr :
         make_filter_range(block.instrs(), isEmitted)) {
      if (const DILocation *place = instr.getDebugLoc();
          place && place->getLine())
        positions[{getPath(*place), place->getLine()}].push_back(position);
      ++position;
    }
  StringRef input =
      sys::path::remove_leading_dotslash(source.getBufferIdentifier());
  SmallVector<StringRef> texts;
  if (!positions.empty())
    source.getBuffer().split(texts, '\n');
  for (const auto &[place, instructions] : positions) {
    SourceLine &line = code.lines.emplace_back();
    std::tie(line.file, line.line) = place;
    constexpr size_t longestQuote = 200;
    if (line.file == input && line.line <= texts.size())
      line.text = texts[line.line - 1].trim().take_front(longestQuote);
    line.instructions = instructions.size();
    for (size_t at : instructions) {
      code.pressure[at].line = code.lines.size() - 1;
      raise(line.peak, code.pressure[at].live);
    }
  }
}

CodeSummary gcn::summarize(const MachineFunction &function,
                           std::optional<MemoryBufferRef> input) {
  CodeSummary code;
  const TargetSubtargetInfo &target = function.getSubtarget();
  code.chip = &cantFail(Chip::get(target.getCPU(), target.getFeatureString()));
  StringRef sizes = function.getFunction()
                        .getFnAttribute("amdgpu-flat-work-group-size")
                        .getValueAsString();
  if (!to_integer(sizes.split(',').second.trim(), code.threads))
    code.threads = 1024;
  code.usesDynamicLDS = HiddenInfo::of(function).usesDynamicLDS;
  for (StringRef name : kindNames)
    code.mix.emplace_back(name, 0);
  for (const MachineBasicBlock &block : function) {
    for (const MachineInstr &instr :
         make_filter_range(block.instrs(), isEmitted))
      ++code.mix[classify(instr)].second;
    if (input)
      measure(block, code.pressure);
  }
  if (input)
    findLines(function, *input, code);
  return code;
}

Resources Resources::of(const MachineFunction &function) {
  HiddenInfo hidden = HiddenInfo::of(function);
  Resources needs;
  needs.spilledSGPRs = hidden.spilledSGPRs;
  needs.spilledVGPRs = hidden.spilledVGPRs;
  needs.lds = getLDSSize(function);
  return needs;
}

/// They are in symbols such as `f.num_vgpr`.
void Resources::addTotals(StringRef function, MCContext &symbols,
                          const Chip &chip) {
  auto read = [&](StringRef name) -> uint64_t {
    int64_t value = 0;
    for (StringRef prefix : {"", ".L", ".L.L"})
      if (MCSymbol *symbol =
              symbols.lookupSymbol(prefix + function + "." + name);
          symbol && symbol->isVariable())
        symbol->getVariableValue()->evaluateAsAbsolute(value);
    return value;
  };
  vgprs = read("num_vgpr");
  agprs = read("num_agpr");
  sgprs = read("numbered_sgpr") +
          chip.getExtraSGPRs(read("uses_vcc"), read("uses_flat_scratch"));
  scratch = read("private_seg_size");
}

std::vector<SpillReport> gcn::describeSpills(ArrayRef<Spill> spills) {
  std::map<std::tuple<StringRef, unsigned, StringRef>, SpillReport> byLine;
  for (const Spill &spill : spills) {
    auto place = spill.location->findInstanceOf<mlir::FileLineColLoc>();
    StringRef file = place ? place.getFilename().getValue() : "";
    unsigned line = place ? place.getLine() : 0;
    SpillReport &sum =
        byLine
            .try_emplace({file, line, spill.home},
                         SpillReport{file.str(), line, spill.home.str()})
            .first->second;
    sum.bytes += spill.bytes;
    sum.stores += spill.stores;
    sum.reloads += spill.reloads;
  }
  auto sums = make_second_range(byLine);
  return {sums.begin(), sums.end()};
}
