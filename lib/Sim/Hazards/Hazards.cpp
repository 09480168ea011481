//===- Hazards.cpp - Apply the hazard rules to a running wave -------------===//
//
// Which rules an instruction can take part in is settled when it is decoded. A
// wave then keeps, for each spacing rule, the instructions that matched its
// first side and are still near enough to matter.
//
//===----------------------------------------------------------------------===//

#include "Hazards.h"

#include "../Builder.h"
#include "Rules.h"

using namespace llvm;
using namespace gcn::sim;
using namespace gcn::sim::hazard;

void hazard::report(Wave &wave, StringRef rule, const Twine &message,
                    std::optional<uint64_t> earlier) {
  std::optional<Fault::Earlier> first;
  if (earlier)
    first = Fault::Earlier{*earlier, wave.index, {}, {}};
  wave.report(FaultKind::Hazard, message + " [" + rule + "]", first);
}

static bool matches(const Profile &profile, Side side) {
  return profile.is(side.kinds) && !profile.is(side.except) &&
         (!side.roles || profile.find(side.roles).count);
}

static bool shareRegister(const Pair &pair, const SpacingRule &rule) {
  if (!rule.first.roles)
    return true;
  for (const Use &first : pair.first.uses)
    if (first.roles & rule.first.roles)
      for (const Use &second : pair.second.uses)
        if (second.roles & rule.second.roles &&
            first.range.overlaps(second.range))
          return true;
  return false;
}

void gcn::sim::findHazardRules(Builder &builder) {
  auto rules = std::make_shared<HazardRules>(builder);
  const Profile &profile = rules->profile;
  Architectures architecture = builder.chip.architecture;
  for (const FormRule &rule : getFormRules())
    if (rule.architectures & architecture && profile.is(rule.kinds) &&
        rule.isBroken(profile, builder))
      rules->broken.push_back(&rule);
  for (auto [index, rule] : enumerate(getSpacingRules())) {
    if (!(rule.architectures & architecture))
      continue;
    rules->opens |= RuleSet(matches(profile, rule.first)) << index;
    rules->closes |= RuleSet(matches(profile, rule.second)) << index;
    rules->fills |= RuleSet(profile.is(rule.gap.orOneOf)) << index;
  }
  builder.instruction.hazardRules = std::move(rules);
}

namespace {
/// How much a wave has issued.
struct IssueCounts {
  uint64_t waitStates = 0, vectorInstructions = 0, transcendentals = 0;
};

/// An instruction that matched the first side of a rule.
struct Opener {
  const Profile *profile;
  uint64_t address;
  /// Up to and including the instruction.
  IssueCounts progress;
};

template <typename Body>
void forEachRule(RuleSet rules, Body body) {
  for (; rules; rules &= rules - 1)
    body(unsigned(countr_zero(rules)));
}
} // namespace

class HazardChecker::History {
public:
  void check(Wave &wave, const HazardRules &rules);

private:
  uint64_t measure(const Opener &opener, const Gap &gap) const;
  void forgetDistant(unsigned index);
  void checkSpacing(Wave &wave, const Profile &second, unsigned index);
  void checkSequences(Wave &wave, const Profile &profile);
  void advance(const Profile &profile);

  ArrayRef<SpacingRule> spacingRules = getSpacingRules();
  IssueCounts now;
  /// For each spacing rule, the oldest first.
  std::vector<SmallVector<Opener, 4>> openers{spacingRules.size()};
  /// The rules that have openers.
  RuleSet open = 0;
  StaleScalars staleScalars;
  PartialForwarding partialForwarding;
  ReplayedRun replayedRun;
  EntrySequence entrySequence;
};

/// What lies between `opener` and the current instruction, in the gap's unit.
uint64_t HazardChecker::History::measure(const Opener &opener,
                                         const Gap &gap) const {
  const IssueCounts &then = opener.progress;
  if (gap.orTranscendentals &&
      now.transcendentals - then.transcendentals >= gap.orTranscendentals)
    return gap.count;
  return gap.unit == Gap::WaitStates
             ? now.waitStates - then.waitStates
             : now.vectorInstructions - then.vectorInstructions;
}

void HazardChecker::History::forgetDistant(unsigned index) {
  const Gap &gap = spacingRules[index].gap;
  SmallVectorImpl<Opener> &list = openers[index];
  list.erase(list.begin(), find_if(list, [&](const Opener &opener) {
               return measure(opener, gap) < gap.count;
             }));
  if (list.empty())
    open &= ~(RuleSet(1) << index);
}

void HazardChecker::History::checkSpacing(Wave &wave, const Profile &second,
                                          unsigned index) {
  forgetDistant(index);
  const SpacingRule &rule = spacingRules[index];
  for (const Opener &opener : reverse(openers[index])) {
    Pair pair = {*opener.profile, second, wave.chip.architecture};
    if (!shareRegister(pair, rule))
      continue;
    unsigned needed = rule.gap.refine ? rule.gap.refine(pair) : rule.gap.count;
    assert(needed <= rule.gap.count && "an opener was forgotten too early");
    uint64_t found = measure(opener, rule.gap);
    if (found >= needed)
      continue;
    const char *unit = rule.gap.unit == Gap::WaitStates ? " wait states"
                                                        : " VALU instructions";
    return report(wave, rule.name,
                  rule.message + ", with " + Twine(found) + " of " +
                      Twine(needed) + unit + " between",
                  opener.address);
  }
}

void HazardChecker::History::checkSequences(Wave &wave,
                                            const Profile &profile) {
  Architectures architecture = wave.chip.architecture;
  bool isWideRdna3 = architecture & architecture::gfx11 && wave.size == 64;
  if (isWideRdna3 || architecture == architecture::rdna4)
    staleScalars.check(wave, profile);
  if (isWideRdna3)
    partialForwarding.check(wave, profile);
  if (architecture & architecture::cdna && wave.chip.replaysAccesses)
    replayedRun.check(wave, profile);
  if (architecture == architecture::cdna5)
    entrySequence.check(wave, profile);
}

void HazardChecker::History::advance(const Profile &profile) {
  now.waitStates += profile.waitStates;
  now.vectorInstructions += profile.is(kind::valu);
  now.transcendentals += profile.is(kind::trans);
}

void HazardChecker::History::check(Wave &wave, const HazardRules &rules) {
  const Profile &profile = rules.profile;
  for (const FormRule *rule : rules.broken)
    report(wave, rule->name, rule->message);
  forEachRule(rules.closes & open,
              [&](unsigned index) { checkSpacing(wave, profile, index); });
  checkSequences(wave, profile);

  advance(profile);
  forEachRule(rules.fills & open,
              [&](unsigned index) { openers[index].clear(); });
  forEachRule(rules.opens, [&](unsigned index) {
    forgetDistant(index);
    openers[index].push_back({&profile, wave.pc, now});
  });
  open |= rules.opens;
}

HazardChecker::HazardChecker() = default;
HazardChecker::~HazardChecker() = default;

void HazardChecker::reset() { history = std::make_unique<History>(); }

void HazardChecker::check(Wave &wave) {
  // An instruction that the simulator rejects has no rules, and ends the run.
  if (const HazardRules *rules = wave.current->hazardRules.get())
    history->check(wave, *rules);
}
