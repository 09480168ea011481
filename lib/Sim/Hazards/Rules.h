//===- Rules.h - The three sorts of hazard rule -----------------*- C++ -*-===//
//
// A form rule forbids one instruction. A spacing rule keeps two apart. A
// sequence rule depends on more of what the wave has done.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_HAZARDS_RULES_H
#define GCN_LIB_SIM_HAZARDS_RULES_H

#include "../Chip.h"
#include "Profile.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"

#include <bitset>
#include <optional>

namespace gcn::sim::hazard {

/// Reports that the wave's current instruction breaks a rule, together with the
/// one at `earlier`.
void report(Wave &wave, llvm::StringRef rule, const llvm::Twine &message,
            std::optional<uint64_t> earlier = std::nullopt);

//===----------------------------------------------------------------------===//
// Form rules
//===----------------------------------------------------------------------===//

struct FormRule {
  llvm::StringLiteral name;
  Architectures architectures;
  /// The instructions to ask about.
  Kinds kinds;
  bool (*isBroken)(const Profile &, const Builder &);
  llvm::StringLiteral message;
};

llvm::ArrayRef<FormRule> getFormRules();

//===----------------------------------------------------------------------===//
// Spacing rules
//===----------------------------------------------------------------------===//

/// The instructions of one of `kinds` and none of `except` that use a register
/// in one of `roles`. Without roles, no register takes part in the rule.
struct Side {
  Kinds kinds;
  Roles roles = 0;
  Kinds except = 0;
};

/// Two instructions that match the sides of a rule.
struct Pair {
  const Profile &first, &second;
  Architectures architecture;
};

/// What must lie between two instructions.
struct Gap {
  enum Unit : uint8_t { WaitStates, VectorInstructions };
  Unit unit;
  unsigned count;
  /// The count for a given pair, where that varies. At most `count`.
  unsigned (*refine)(const Pair &) = nullptr;
  /// One instruction of these kinds does as well.
  Kinds orOneOf = 0;
  /// So do this many transcendentals, if not zero.
  unsigned orTranscendentals = 0;
};

/// If `first` and then `second` use the same register, `gap` lies between.
struct SpacingRule {
  llvm::StringLiteral name;
  Architectures architectures;
  Side first, second;
  Gap gap;
  llvm::StringLiteral message;
};

/// A bit for each entry of getSpacingRules().
using RuleSet = uint64_t;
llvm::ArrayRef<SpacingRule> getSpacingRules();

//===----------------------------------------------------------------------===//
// Sequence rules
//===----------------------------------------------------------------------===//

/// Once the VALU has read an SGPR, it may miss a later write to it.
class StaleScalars {
public:
  void check(Wave &wave, const Profile &profile);

private:
  using Slots = std::bitset<slot::m0>;
  void retire(const Profile &profile);
  void checkReads(Wave &wave, const Profile &profile);
  void expose(const Chip &chip, const Profile &profile);
  void noteWrites(const Wave &wave, const Profile &profile);

  Slots exposed;
  /// Exposed registers whose last write no wait has covered, by its unit.
  Slots fromSalu, fromValu;
  std::array<uint64_t, slot::m0> writers = {};
};

/// In a wave of 64, gfx11 cannot forward two results that were computed under
/// different EXEC masks.
class PartialForwarding {
public:
  void check(Wave &wave, const Profile &profile);

private:
  struct Result {
    RegisterRange registers;
    uint64_t address;
    /// How often the SALU had written EXEC before.
    uint64_t execWrites;
  };
  /// Of the last vector instructions, the latest first.
  llvm::SmallVector<Result, 10> results;
  uint64_t execWrites = 0;
};

/// After a page fault, gfx9 issues a whole run of memory instructions of one
/// kind again, and so needs all their sources.
class ReplayedRun {
public:
  void check(Wave &wave, const Profile &profile);

private:
  struct Member {
    const Profile *profile;
    uint64_t address;
  };
  llvm::SmallVector<Member, 8> run;
};

/// How a wave of gfx1250 must begin.
class EntrySequence {
public:
  void check(Wave &wave, const Profile &profile);

private:
  bool hasRunValu = false, hasRunVmem = false;
  unsigned leftInClause = 0;
  uint64_t clauseAddress = 0;
};

} // namespace gcn::sim::hazard

/// What the rules make of one instruction.
struct gcn::sim::HazardRules {
  explicit HazardRules(Builder &builder) : profile(builder) {}

  hazard::Profile profile;
  llvm::SmallVector<const hazard::FormRule *, 1> broken;
  /// The spacing rules whose first side it matches, whose second side it
  /// matches, and whose gap it fills alone.
  hazard::RuleSet opens = 0, closes = 0, fills = 0;
};

#endif // GCN_LIB_SIM_HAZARDS_RULES_H
