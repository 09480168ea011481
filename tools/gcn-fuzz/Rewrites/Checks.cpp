//===- Checks.cpp - Whether rules and patterns keep results ---------------===//

#include "Checks.h"
#include "Probe.h"
#include "Sides.h"
#include "gcn/Driver/Compiler.h"
#include "gcn/Driver/Passes.h"
#include "gcn/Passes/Terms.h"

#include "mlir/Pass/PassRegistry.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::fuzz;

/// A rule may need one target, one type and a certain constant all at once.
static constexpr unsigned drawsForEachFiring = 30;

static CompileResult compileFor(const fuzz::Target &target,
                                MemoryBufferRef input, CompileOptions options) {
  target.choose(options);
  options.reportsCode = false;
  return compile(input, options);
}

static Expected<std::string> compareSides(const Table &table,
                                          const fuzz::Target &target,
                                          const CompileResult &left,
                                          const CompileResult &right) {
  for (const CompileResult *side : {&left, &right})
    if (!side->succeeded)
      return createStringError(
          StringRef(side->getMessages()).split('\n').first.str());
  return table.findCounterexample(left.output, right.output, target);
}

void RewriteChecker::record(const std::string &name, const Target &target,
                            const Twine &code,
                            Expected<std::string> counterexample) {
  Tally &tally = tallies[name];
  if (!counterexample)
    tally.gap = toString(counterexample.takeError());
  else if (counterexample->empty())
    ++tally.right;
  else if (!std::exchange(tally.isWrong, true))
    out << name << " is wrong on " << target.name << ":\n"
        << code << "  " << *counterexample << '\n';
}

void RewriteChecker::checkRule(const Rule &rule, ArrayRef<Target> targets,
                               unsigned count) {
  LLVMContext context;
  Tally &tally = tallies[rule.name];
  std::vector<Term> lefts = readLeftSide(rule);
  erase_if(lefts,
           [&](const Term &left) { return !Probe::canDraw(left, context); });
  if (lefts.empty()) {
    tally.gap = "it is no pure computation that LLVM IR can spell";
    return;
  }
  CompileOptions native = route.options, reference;
  native.isel = Selector::Native;
  reference.isel = Selector::LLVM;
  Random random(xxh3_64bits(rule.name));
  for (unsigned draw = 0; draw < count * drawsForEachFiring &&
                          tally.right < count && !tally.isWrong;
       ++draw) {
    const Target &target = targets[draw % targets.size()];
    std::unique_ptr<Probe> probe =
        Probe::draw(random.pick(lefts), target, context, random);
    if (!probe)
      continue;
    std::string kernel, code;
    raw_string_ostream(kernel) << *probe->test.module;
    CompileResult right = compileFor(target, {kernel, "probe.ll"}, native);
    if (StringRef(right.getMessages()).contains("crashed"))
      record(rule.name, target, kernel, right.getMessages());
    if (none_of(right.report.functions, [&](const FunctionReport &function) {
          return function.rules.count(rule.name);
        }))
      continue;
    for (Instruction *instruction : probe->expression)
      raw_string_ostream(code) << "  " << *instruction << '\n';
    unsigned before = tally.right;
    record(rule.name, target, code,
           compareSides(probe->table, target,
                        compileFor(target, {kernel, "probe.ll"}, reference),
                        right));
    if (tally.right > before)
      for (const FunctionReport &function : right.report.functions)
        for (const std::string &name : make_first_range(function.rules))
          bystanders.insert(name);
  }
  // Another draw has taken the place of each that was left out.
  if (tally.right)
    tally.gap.clear();
}

Error RewriteChecker::checkPatterns(MemoryBufferRef kernel,
                                    const Target &target) {
  std::vector<std::pair<std::string, Sides>> firings;
  registerPasses();
  CompileOptions options = route.options;
  options.jobs = 1;
  for (StagePatterns &patterns : options.patterns)
    patterns.file.observer = [&](const Firing &firing) {
      Expected<Sides> sides = Sides::cutOut(firing, target);
      if (!sides)
        record(firing.pattern.str(), target, "", sides.takeError());
      else if (seen.insert(target.name + sides->kernels[0] + sides->kernels[1])
                   .second)
        firings.emplace_back(firing.pattern, std::move(*sides));
    };
  CompileResult whole = compileFor(target, kernel, options);
  if (!whole.succeeded)
    return createStringError(StringRef(whole.getMessages()).rtrim());
  for (const FunctionReport &function : whole.report.functions)
    for (const auto &[name, log] : function.rewrites)
      // The other logs are those of our own passes.
      if (!mlir::PassInfo::lookup("gcn-" + name))
        tallies.try_emplace(name);
  for (const auto &[name, sides] : firings)
    record(
        name, target,
        "  before:\n" + sides.excerpts[0] + "  after:\n" + sides.excerpts[1],
        compareSides(sides.table, target,
                     compileFor(target, {sides.kernels[0], "before.mlir"}, {}),
                     compileFor(target, {sides.kernels[1], "after.mlir"}, {})));
  return Error::success();
}

bool RewriteChecker::finish(bool needsAll) {
  unsigned right = 0, firings = 0, wrong = 0, unchecked = 0;
  for (const auto &[name, tally] : tallies) {
    wrong += tally.isWrong;
    if (tally.isWrong)
      continue;
    bool isRight = tally.right || bystanders.count(name);
    ++(isRight ? right : unchecked);
    firings += tally.right;
    if (!isRight)
      out << name << " is not checked: "
          << (tally.gap.empty() ? "it never fired" : tally.gap) << '\n';
    else if (needsAll && !tally.gap.empty())
      out << name << " is not checked in some firings: " << tally.gap << '\n';
  }
  out << right << " right in " << firings << " firings, " << wrong << " wrong, "
      << unchecked << " not checked\n";
  return !wrong && !(needsAll && unchecked);
}
