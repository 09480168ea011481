//===- LostWaits.cpp - Waits that LLVM's wait-count pass loses ------------===//

#include "LostWaits.h"
#include "ForwardFlow.h"
#include "gcn/Machine/Counters.h"
#include "gcn/Machine/Errata.h"
#include "gcn/Machine/Instructions.h"

#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace gcn;

/// A request for the loads into LDS, whatever else is in flight.
static constexpr unsigned transfers = counter::All + 1;
static constexpr unsigned counters[] = {counter::Load, counter::Store,
                                        counter::LDS,  counter::Sample,
                                        counter::BVH,  counter::Scalar};

/// No wait for LDS has a higher limit.
static constexpr unsigned longestLDSQueue = 63;

/// The pass may delete or merge these, so they cannot mark a place.
static bool isWait(const MachineInstr &instr) {
  return getOpcodeName(instr.getOpcode()).starts_with("S_WAIT");
}

static std::optional<unsigned> getLimit(const MachineInstr &wait,
                                        const Chip &chip, unsigned counter) {
  unsigned count = wait.getNumExplicitOperands();
  if (!count || !wait.getOperand(count - 1).isImm())
    return std::nullopt;
  return Wait{wait.getOpcode(), wait.getOperand(count - 1).getImm()}.getLimit(
      chip, counter);
}

static bool controlsDeviceCache(const MachineInstr &instr, unsigned opcode,
                                const Chip &chip) {
  constexpr int64_t deviceOrSystem = 16;
  return instr.getOpcode() == opcode && reordersCacheControl(chip) &&
         instr.getOperand(0).getImm() & deviceOrSystem;
}

/// Whether it is a scalar load of memory that may be written while it runs.
/// Code without memory operands is hand-written, and its author knows.
static bool loadsWritableScalars(const MachineInstr &instr) {
  auto isConstant = [](const MachineMemOperand *memory) {
    return memory->isInvariant() ||
           AMDGPU::isConstantAddressSpace(memory->getAddrSpace());
  };
  return hasFormat(instr.getOpcode(), unit::smem) && instr.mayLoad() &&
         !all_of(instr.memoperands(), isConstant);
}

/// Whether this wave writes global memory here, or lets another wave go on.
static bool mayOverwriteScalars(const MachineInstr &instr, const Chip &chip) {
  unsigned opcode = instr.getOpcode();
  if (!hasFormat(opcode, unit::vmem))
    return isWorkgroupBarrier(opcode);
  return instr.mayStore() && !isLoadIntoLDS(chip, opcode) &&
         !getOpcodeName(opcode).starts_with("SCRATCH_");
}

/// LLVM's pass has a store wait for LDS too, if a scalar load names the same IR
/// value. Two accesses that name none count as naming the same.
static bool seemsToAliasEveryStore(const MachineInstr &instr) {
  return hasFormat(instr.getOpcode(), unit::smem) &&
         any_of(instr.memoperands(), [](const MachineMemOperand *memory) {
           return !memory->getValue() && !memory->isInvariant();
         });
}

void LostWaits::hide(MachineInstr &access) {
  hidden.emplace_back(&access, access.memoperands());
  access.dropMemRefs(*access.getMF());
}

void LostWaits::note(MachineFunction &function, const Chip &chip) {
  requests.clear();
  hasUntrackedLoads = false;
  for (MachineBasicBlock &block : function) {
    unsigned wanted = 0;
    for (MachineInstr &instr : block.instrs()) {
      if (isWait(instr)) {
        if (instr.getOpcode() == opcode::S_WAITCNT_lds_direct)
          wanted |= transfers;
        for (unsigned counter : counters)
          wanted |= getLimit(instr, chip, counter) == 0u ? counter : 0;
        continue;
      }
      if (controlsDeviceCache(instr, opcode::GLOBAL_WB, chip))
        wanted |= counter::Load | counter::Store;
      if (wanted)
        requests[{&block, &instr}] = std::exchange(wanted, 0);
      if (controlsDeviceCache(instr, opcode::GLOBAL_INV, chip))
        wanted = counter::Load;
      hasUntrackedLoads |=
          isLoadIntoLDS(chip, instr.getOpcode()) || loadsWritableScalars(instr);
      if (seemsToAliasEveryStore(instr))
        hide(instr);
    }
    if (wanted)
      requests[{&block, nullptr}] = wanted;
  }
  if (hasUntrackedLoads)
    hideUnaffectedAccesses(function, chip);
}

namespace {
/// The `!alias.scope` and `!noalias` of an access to LDS.
using Scopes = std::pair<const MDNode *, const MDNode *>;

/// What may be in flight, on any path.
struct InFlight {
  /// Returns whether that adds anything.
  bool merge(const InFlight &other);
  void wait(unsigned counter, unsigned limit);
  void issue(const MachineInstr &instr, const Chip &chip);
  bool hasTransferFor(const MachineInstr &access) const;
  /// How many of the `limit` latest LDS instructions may be phantoms.
  unsigned countPhantoms(unsigned limit) const {
    return lower_bound(phantoms, limit) - phantoms.begin();
  }

  unsigned counters = 0;
  /// Loads into LDS, with the fewest loads that follow one. They complete in
  /// order.
  SmallDenseMap<Scopes, unsigned, 2> transfers;
  /// What only LLVM counts as an LDS instruction, the latest first: for each,
  /// the fewest that it has counted since.
  SmallVector<uint8_t, 8> phantoms;
};
} // namespace

/// Null where the instruction says nothing.
static Scopes getScopes(const MachineInstr &instr) {
  for (const MachineMemOperand *memory : instr.memoperands())
    if (instr.hasOneMemOperand() ||
        (instr.getNumMemOperands() == 2 && memory->isStore() &&
         !memory->isLoad() && hasFormat(instr.getOpcode(), Format::VALU)))
      return {memory->getAAInfo().Scope, memory->getAAInfo().NoAlias};
  return {};
}

static bool mayAlias(Scopes a, Scopes b) {
  return ScopedNoAliasAAResult::mayAliasInScopes(a.first, b.second) &&
         ScopedNoAliasAAResult::mayAliasInScopes(b.first, a.second);
}

bool InFlight::hasTransferFor(const MachineInstr &access) const {
  auto isAffected = [&](Scopes scopes) {
    return any_of(transfers, [&](const auto &transfer) {
      return mayAlias(transfer.first, scopes);
    });
  };
  if (access.memoperands_empty())
    return isAffected({});
  return any_of(access.memoperands(), [&](const MachineMemOperand *memory) {
    return (memory->getAddrSpace() == AMDGPUAS::LOCAL_ADDRESS ||
            memory->getAddrSpace() == AMDGPUAS::FLAT_ADDRESS) &&
           isAffected({memory->getAAInfo().Scope, memory->getAAInfo().NoAlias});
  });
}

bool InFlight::merge(const InFlight &other) {
  bool grows = other.counters & ~counters;
  counters |= other.counters;
  for (auto [scopes, later] : other.transfers) {
    auto [known, isNew] = transfers.try_emplace(scopes, later);
    grows |= isNew || later < known->second;
    known->second = std::min(known->second, later);
  }
  for (auto [mine, theirs] : zip(phantoms, other.phantoms)) {
    grows |= theirs < mine;
    mine = std::min(mine, theirs);
  }
  if (other.phantoms.size() > phantoms.size()) {
    append_range(phantoms, drop_begin(other.phantoms, phantoms.size()));
    grows = true;
  }
  return grows;
}

void InFlight::wait(unsigned counter, unsigned limit) {
  if (!limit)
    counters &= ~counter;
  if (counter == counter::LDS)
    phantoms.truncate(countPhantoms(limit));
  if (counter == counter::Load)
    for (auto &transfer : make_early_inc_range(transfers))
      if (transfer.second >= limit)
        transfers.erase(transfer.first);
}

void InFlight::issue(const MachineInstr &instr, const Chip &chip) {
  if (instr.getDesc().isCall())
    *this = InFlight();
  unsigned raised = getRaisedCounters(chip, instr.getOpcode());
  if (raised != counter::Scalar || loadsWritableScalars(instr))
    counters |= raised;
  if (instr.isInlineAsm() && instr.mayLoadOrStore())
    counters |= counter::Load | counter::Store | counter::LDS;
  if (raised & counter::Load)
    for (auto &transfer : transfers)
      ++transfer.second;
  bool isPhantom = false;
  if (isLoadIntoLDS(chip, instr.getOpcode())) {
    transfers[getScopes(instr)] = 0;
    isPhantom = !getOpcodeName(instr.getOpcode()).starts_with("BUFFER_");
  }
  if (isPhantom || raised == counter::LDS) {
    for (uint8_t &later : phantoms)
      ++later;
    phantoms.truncate(countPhantoms(longestLDSQueue));
  }
  if (isPhantom)
    phantoms.insert(phantoms.begin(), 0);
}

/// LLVM's pass reads the scopes of an access only if it names an IR value,
/// which ours do not. It would have every LDS access wait for all loads into
/// LDS.
void LostWaits::hideUnaffectedAccesses(MachineFunction &function,
                                       const Chip &chip) {
  InFlight all;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instr : block.instrs())
      if (isLoadIntoLDS(chip, instr.getOpcode()))
        all.issue(instr, chip);
  if (all.transfers.empty())
    return;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instr : block.instrs())
      if (hasFormat(instr.getOpcode(), unit::ds) && !all.hasTransferFor(instr))
        hide(instr);
}

static void insertWait(MachineBasicBlock &block, MachineInstr *before,
                       Wait wait) {
  const MCInstrDesc &desc = getDesc(wait.opcode);
  MachineInstrBuilder built =
      before ? BuildMI(block, *before, before->getDebugLoc(), desc)
             : BuildMI(&block, DebugLoc(), desc);
  if (wait.opcode == opcode::S_WAITCNT_VSCNT)
    built.addReg(PhysReg::null().getId(), RegState::Undef);
  built.addImm(wait.immediate);
}

static void discount(MachineInstr &instr, unsigned phantoms, const Chip &chip) {
  if (!phantoms)
    return;
  Wait wait = {instr.getOpcode(), instr.getOperand(0).getImm()};
  wait.lowerLDSLimit(chip, phantoms);
  instr.getOperand(0).setImm(wait.immediate);
}

/// Takes `state` through the block, as if the waits were right, and makes them
/// so if `repairs`.
static void walk(MachineBasicBlock &block, InFlight &state, const Chip &chip,
                 const LostWaits::Requests &requests, bool trustsAuthor,
                 bool repairs) {
  auto meet = [&](MachineInstr *before, unsigned wanted) {
    // What a fence awaits, it awaits of scalar loads too.
    if (unsigned requested = requests.lookup({&block, before}))
      wanted |= requested | counter::Scalar;
    if (wanted & transfers && !state.transfers.empty())
      wanted |= counter::Load;
    for (unsigned counter : counters)
      if (wanted & state.counters & counter) {
        Wait wait = Wait::untilZero(chip, counter);
        if (repairs)
          insertWait(block, before, wait);
        for (unsigned same : counters)
          if (wait.getLimit(chip, same))
            state.wait(same, 0);
      }
  };
  for (MachineInstr &instr : block.instrs()) {
    if (isWait(instr)) {
      for (unsigned counter : counters)
        if (std::optional<unsigned> limit = getLimit(instr, chip, counter)) {
          if (counter == counter::LDS && repairs)
            discount(instr, state.countPhantoms(*limit), chip);
          state.wait(counter, *limit);
        }
      continue;
    }
    bool needsTransfer =
        !trustsAuthor && !state.transfers.empty() &&
        getRaisedCounters(chip, instr.getOpcode()) & counter::LDS &&
        state.hasTransferFor(instr);
    bool needsScalars =
        state.counters & counter::Scalar && mayOverwriteScalars(instr, chip);
    meet(&instr, (needsTransfer ? transfers : 0) |
                     (needsScalars ? unsigned(counter::Scalar) : 0));
    state.issue(instr, chip);
  }
  meet(nullptr, 0);
}

void LostWaits::restore(MachineFunction &function, const Chip &chip) {
  for (auto &[instr, accesses] : std::exchange(hidden, {}))
    instr->setMemRefs(function, accesses);
  if (requests.empty() && !hasUntrackedLoads)
    return;
  InFlight atEntry;
  if (function.getFunction().getCallingConv() != CallingConv::AMDGPU_KERNEL)
    atEntry.counters = getRaisedCounters(chip, opcode::SI_CALL);
  repairAlongPaths(
      function, atEntry,
      [&](MachineBasicBlock &block, InFlight &state, bool repairs) {
        walk(block, state, chip, requests, trustsAuthor, repairs);
      });
}
