//===- BranchIslands.cpp - Long branches without registers ----------------===//
//
// A branch reaches 128 KiB. LLVM goes further with an address in an SGPR pair,
// which it takes after the waits and the frame are settled: a load may still be
// on its way into the pair, and the scratch to save it in may not exist. So a
// long branch hops instead, over islands that each hold one `s_branch`.
//
//===----------------------------------------------------------------------===//

#include "Parts.h"
#include "gcn/Machine/Instructions.h"
#include "gcn/Machine/Registers.h"

#include "llvm/CodeGen/LivePhysRegs.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"

#include <map>

using namespace llvm;
using namespace gcn;

/// In bytes: 16 signed bits count words from the end of the branch.
static constexpr int64_t branchReach = (1 << 17) - 8;
/// A hop leaves a quarter of that for the islands that it passes.
static constexpr int64_t longestHop = 3 << 15;
/// Close enough that a hop finds a site near the end of its reach.
static constexpr int64_t siteSpacing = 1 << 14;

namespace {
/// A place where the code may be opened for islands.
struct Site {
  int64_t offset;
  MachineInstr *previous;
  /// The code after the islands, once there are any.
  MachineBasicBlock *rest = nullptr;
  std::map<MachineBasicBlock *, MachineBasicBlock *> islandsByTarget;
};

struct Branch {
  MachineInstr *instr;
  int64_t offset;
};

class IslandBuilder {
public:
  explicit IslandBuilder(MachineFunction &function);
  bool run();

private:
  int64_t getDistance(const Branch &branch) const {
    return std::abs(blockOffsets.lookup(branch.instr->getOperand(0).getMBB()) -
                    branch.offset);
  }
  Site *findFarthestSite(int64_t from, int64_t to);
  MachineBasicBlock *getIsland(Site &site, MachineBasicBlock *target,
                               MachineBasicBlock *next);
  bool bridge(const Branch &branch);
  void prepareForLLVM(MachineInstr &branch);

  MachineFunction &function;
  const TargetInstrInfo &info;
  DenseMap<MachineBasicBlock *, int64_t> blockOffsets;
  SmallVector<Branch> branches;
  std::vector<Site> sites;
};
} // namespace

/// Clauses stay whole, and so does what forms an address from the PC.
static bool mayOpenAfter(const MachineInstr &instr) {
  auto next = std::next(MachineBasicBlock::const_iterator(instr));
  auto isSymbolic = [](const MachineOperand &operand) {
    return operand.isGlobal() || operand.isSymbol() || operand.isMCSymbol();
  };
  return next != instr.getParent()->end() && !instr.isTerminator() &&
         !instr.isMetaInstruction() && instr.getOpcode() != opcode::S_CLAUSE &&
         instr.getOpcode() != opcode::S_GETPC_B64 &&
         instr.getOpcode() != opcode::S_GETPC_B64_pseudo &&
         (instr.isBundle() || instr.isInlineAsm() || !instr.mayLoadOrStore()) &&
         (next->isInlineAsm() || none_of(next->operands(), isSymbolic));
}

/// Offsets are upper bounds on the distances between them.
IslandBuilder::IslandBuilder(MachineFunction &function)
    : function(function), info(*function.getSubtarget().getInstrInfo()) {
  int64_t offset = 0, lastSite = 0;
  for (MachineBasicBlock &block : function) {
    offset += alignDown(block.getAlignment().value() - 1, 4);
    blockOffsets[&block] = offset;
    for (MachineInstr &instr : block) {
      if (instr.isBranch() && instr.getOperand(0).isMBB())
        branches.push_back({&instr, offset});
      // One statement of inline assembly may fill most of a hop.
      unsigned size = info.getInstSizeInBytes(instr);
      if (MachineBasicBlock::iterator at(instr);
          size > siteSpacing && at != block.begin() && offset > lastSite &&
          mayOpenAfter(*std::prev(at)))
        sites.push_back({lastSite = offset, &*std::prev(at)});
      offset += size;
      if (offset - lastSite >= siteSpacing && mayOpenAfter(instr))
        sites.push_back({lastSite = offset, &instr});
    }
  }
}

/// Null if no site is within a hop of `from`, on the way to `to`.
Site *IslandBuilder::findFarthestSite(int64_t from, int64_t to) {
  bool isForward = from < to;
  int64_t limit = isForward ? from + longestHop : from - longestHop;
  auto beyond = partition_point(
      sites, [&](const Site &site) { return site.offset < limit; });
  if (isForward)
    return beyond != sites.begin() && beyond[-1].offset > from ? &beyond[-1]
                                                               : nullptr;
  return beyond != sites.end() && beyond->offset < from ? &*beyond : nullptr;
}

/// The island for `target` at the site. A new one branches to `next`.
MachineBasicBlock *IslandBuilder::getIsland(Site &site,
                                            MachineBasicBlock *target,
                                            MachineBasicBlock *next) {
  MachineBasicBlock *&island = site.islandsByTarget[target];
  if (island)
    return island;
  if (!site.rest) {
    MachineBasicBlock &block = *site.previous->getParent();
    site.rest = block.splitAt(*site.previous);
    BuildMI(&block, DebugLoc(), info.get(opcode::S_BRANCH)).addMBB(site.rest);
  }
  island = function.CreateMachineBasicBlock();
  function.insert(site.rest->getIterator(), island);
  BuildMI(island, DebugLoc(), info.get(opcode::S_BRANCH)).addMBB(next);
  island->addSuccessor(next);
  for (const auto &liveIn : target->liveins())
    island->addLiveIn(liveIn);
  return island;
}

bool IslandBuilder::bridge(const Branch &branch) {
  MachineBasicBlock *target = branch.instr->getOperand(0).getMBB();
  int64_t end = blockOffsets.lookup(target);
  SmallVector<Site *> route;
  for (int64_t at = branch.offset; std::abs(end - at) > longestHop;
       at = route.back()->offset)
    if (!route.emplace_back(findFarthestSite(at, end)))
      return false;
  MachineBasicBlock *next = target;
  for (Site *site : reverse(route))
    next = getIsland(*site, target, next);
  branch.instr->getParent()->ReplaceUsesOfBlockWith(target, next);
  return true;
}

/// No hop clears a statement of inline assembly that is longer than it. LLVM's
/// long branch is sound if a pair is free, and no load is about to fill it.
void IslandBuilder::prepareForLLVM(MachineInstr &branch) {
  const TargetSubtargetInfo &subtarget = function.getSubtarget();
  LivePhysRegs live(*subtarget.getRegisterInfo());
  live.addLiveIns(*branch.getOperand(0).getMBB());
  const TargetRegisterClass *pairs = subtarget.getRegisterInfo()->getRegClass(
      RegClass::parse("sgpr_64").getId());
  if (none_of(*pairs, [&](MCPhysReg pair) {
        return live.available(function.getRegInfo(), pair);
      }))
    function.getFunction().getContext().emitError(
        "in '" + function.getName() +
        "': a branch over this much inline assembly needs a free pair of "
        "SGPRs; divide the assembly into shorter statements");
  MachineBasicBlock &block = *branch.getParent();
  BuildMI(block, block.getFirstTerminator(), branch.getDebugLoc(),
          info.get(subtarget.checkFeatures("+gfx12-insts")
                       ? opcode::S_WAIT_KMCNT
                       : opcode::S_WAITCNT))
      .addImm(0);
}

bool IslandBuilder::run() {
  if (all_of(branches, [&](const Branch &branch) {
        return getDistance(branch) <= branchReach;
      }))
    return false;
  for (const Branch &branch : branches)
    // Two branches of a block to one target are redirected together.
    if (blockOffsets.contains(branch.instr->getOperand(0).getMBB()) &&
        getDistance(branch) > longestHop && !bridge(branch))
      prepareForLLVM(*branch.instr);
  function.RenumberBlocks();
  return true;
}

namespace {
class BranchIslandsPass : public MachineFunctionPass {
public:
  BranchIslandsPass() : MachineFunctionPass(id) {}
  StringRef getPassName() const override { return "mlir-gcn branch islands"; }
  bool runOnMachineFunction(MachineFunction &function) override {
    return function.size() > 1 && IslandBuilder(function).run();
  }

private:
  static inline char id = 0;
};
} // namespace

Pass *gcn::createBranchIslandsPass() { return new BranchIslandsPass(); }
