//===- SequenceRules.cpp - Rules about more than two instructions ---------===//

#include "../Wave.h"
#include "Rules.h"

using namespace llvm;
using namespace gcn::sim;
using namespace gcn::sim::hazard;

/// Calls `body` with each slot that `profile` uses in one of `roles`.
template <typename Body>
static void forEachSlot(const Profile &profile, Roles roles, Body body) {
  for (const Use &use : profile.uses)
    if (use.roles & roles)
      for (unsigned slot = use.range.firstSlot; slot < use.range.endSlot();
           ++slot)
        body(slot);
}

static bool isVcc(unsigned slot) { return slot / 2 == slot::vcc / 2; }

//===----------------------------------------------------------------------===//
// RDNA4 ISA 5.7, and LLVM's valu-mask-write-hazard for gfx11's waves of 64
//===----------------------------------------------------------------------===//

/// Besides the waits, the hardware itself waits for earlier writes before a
/// scalar or buffer access, and for the VALU's before the SALU reads an SGPR.
void StaleScalars::retire(const Profile &profile) {
  bool waitsForAll = profile.is(kind::smem | kind::buffer);
  bool waitsForVcc = waitsForAll || profile.is(kind::waitsVaVcc);
  bool waitsForSgprs = waitsForAll || profile.is(kind::waitsVaSdst);
  if (profile.is(kind::salu))
    forEachSlot(profile, role::readsSgpr, [&](unsigned slot) {
      (isVcc(slot) ? waitsForVcc : waitsForSgprs) = true;
    });
  static const Slots vcc = Slots(3) << slot::vcc;
  if (waitsForVcc)
    fromValu &= ~vcc;
  if (waitsForSgprs)
    fromValu &= vcc;
  if (waitsForAll || profile.is(kind::waitsSaSdst))
    fromSalu.reset();
}

void StaleScalars::checkReads(Wave &wave, const Profile &profile) {
  StringRef rule = wave.chip.architecture == architecture::rdna4 ? "stale-sgpr"
                                                                 : "stale-mask";
  forEachSlot(profile, role::readsSgpr, [&](unsigned slot) {
    if (slot >= exposed.size() || !(fromSalu[slot] || fromValu[slot]))
      return;
    const char *counter = fromSalu[slot] ? "sa_sdst"
                          : isVcc(slot)  ? "va_vcc"
                                         : "va_sdst";
    report(wave, rule,
           wave.getRegisterName(slot) +
               " was read by the VALU, then written, and is read again "
               "without a wait for " +
               counter,
           writers[slot]);
  });
}

void StaleScalars::expose(const Chip &chip, const Profile &profile) {
  bool isAnyRead = chip.architecture == architecture::rdna4;
  // gfx11 keeps only the last scalar that the VALU read.
  if (!isAnyRead && (profile.is(kind::hasLiteral) ||
                     profile.find(role::readsSgpr | role::readsM0).count))
    exposed.reset();
  forEachSlot(profile, isAnyRead ? role::readsSgpr : role::laneMask,
              [&](unsigned slot) {
                if (slot < exposed.size())
                  exposed.set(slot).set(slot ^ 1);
              });
}

void StaleScalars::noteWrites(const Wave &wave, const Profile &profile) {
  bool isRdna4 = wave.chip.architecture == architecture::rdna4;
  forEachSlot(profile, role::writesSgpr, [&](unsigned slot) {
    if (slot >= exposed.size() || !exposed[slot])
      return;
    // A jump lasts longer than the write of its return address.
    fromSalu[slot] = profile.is(kind::salu) && !profile.is(kind::call);
    fromValu[slot] = profile.is(kind::valu) && isRdna4;
    writers[slot] = wave.pc;
    // On gfx11 only the first write after the read is in danger.
    exposed[slot] = isRdna4;
  });
}

void StaleScalars::check(Wave &wave, const Profile &profile) {
  if (fromSalu.any() || fromValu.any()) {
    retire(profile);
    if (profile.is(kind::salu | kind::valu))
      checkReads(wave, profile);
  }
  if (profile.is(kind::valu))
    expose(wave.chip, profile);
  else if (wave.chip.architecture & architecture::gfx11 &&
           profile.is(kind::waitsSaSdst))
    exposed.reset();
  noteWrites(wave, profile);
}

//===----------------------------------------------------------------------===//
// LLVM's hazard of partial forwarding
//===----------------------------------------------------------------------===//

void PartialForwarding::check(Wave &wave, const Profile &profile) {
  // The vector instructions that may lie between the later result and its use,
  // and between the two results, for the hazard to arise.
  constexpr unsigned maxBeforeUse = 4, maxBetween = 2;
  if (profile.is(kind::drainsValu))
    results.clear();
  if (profile.is(kind::salu) && profile.find(role::writesExec).count)
    ++execWrites;
  if (!profile.is(kind::valu))
    return;

  // How far back each source was written.
  SmallVector<unsigned, 4> ages;
  for (const Use &use : profile.uses) {
    const Result *result = find_if(results, [&](const Result &result) {
      return use.roles & role::readsVgpr &&
             result.registers.overlaps(use.range);
    });
    if (result != results.end())
      ages.push_back(result - results.begin());
  }
  sort(ages);
  for (unsigned age : ages) {
    unsigned latest = ages.front();
    if (latest <= maxBeforeUse && age <= latest + 1 + maxBetween &&
        results[age].execWrites != results[latest].execWrites)
      report(wave, "partial-forwarding",
             "the VALU reads fresh results from before and after a write to "
             "EXEC, without a wait for va_vdst",
             results[age].address);
  }

  results.insert(results.begin(),
                 {profile.find(role::writesVgpr), wave.pc, execWrites});
  if (results.size() > maxBeforeUse + maxBetween + 2)
    results.pop_back();
}

//===----------------------------------------------------------------------===//
// CDNA3 ISA 8.2 for scalar memory, and llvm-project 220806
//===----------------------------------------------------------------------===//

static bool loadsOverSource(const Profile &load, const Profile &reader) {
  RegisterRange loaded = load.find(role::loaded);
  return any_of(reader.uses, [&](const Use &use) {
    return use.roles & (role::readsVgpr | role::readsSgpr) &&
           use.range.overlaps(loaded);
  });
}

void ReplayedRun::check(Wave &wave, const Profile &profile) {
  Kinds memory = profile.kinds & (kind::smem | kind::vmem);
  if (!run.empty() && !run.back().profile->is(memory))
    run.clear();
  if (!memory)
    return;
  for (const Member &member : run)
    if (loadsOverSource(profile, *member.profile))
      report(wave, "replayed-load",
             "a load overwrites a source of an access that XNACK may replay",
             member.address);
  run.push_back({&profile, wave.pc});
}

//===----------------------------------------------------------------------===//
// llvm-project 208467, 209517, 215450 and 216897
//===----------------------------------------------------------------------===//

void EntrySequence::check(Wave &wave, const Profile &profile) {
  if (profile.is(kind::valu) && !std::exchange(hasRunValu, true) &&
      profile.name != "V_NOP")
    report(wave, "entry-valu",
           "the first vector ALU instruction of a wave is not v_nop");
  if (profile.is(kind::vmem) && !std::exchange(hasRunVmem, true) &&
      leftInClause)
    report(wave, "entry-clause",
           "the first vector memory instruction of a wave is in a clause",
           clauseAddress);
  if (profile.clauseLength) {
    leftInClause = profile.clauseLength;
    clauseAddress = wave.pc;
  } else if (leftInClause) {
    --leftInClause;
  }
}
