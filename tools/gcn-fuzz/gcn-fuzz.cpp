//===- gcn-fuzz.cpp - The differential tester's command line --------------===//

#include "Campaign.h"
#include "EdgeKernels.h"
#include "Random/RandomKernel.h"
#include "Reproducer.h"
#include "Rewrites/Checks.h"
#include "Startup.h"
#include "UserKernel.h"
#include "gcn/Passes/Terms.h"

#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace gcn::fuzz;

static std::optional<Regex> parsePattern(StringRef pattern,
                                         const ExitOnError &check) {
  if (pattern.empty())
    return std::nullopt;
  Regex regex(pattern);
  if (std::string problem; !regex.isValid(problem))
    check(createStringError("'" + pattern + "' is no pattern: " + problem));
  return regex;
}

/// The features that are chosen for a whole kernel, and the others.
static const cl::ValuesClass themes = cl::values(
    clEnumValN(Feature::Buffers, "buffers", "buffer accesses"),
    clEnumValN(Feature::Calls, "calls", "parts of the kernel as functions"),
    clEnumValN(Feature::Exchanges, "exchanges",
               "threads that talk through memory"),
    clEnumValN(Feature::GPUDialect, "gpu", "input in the gpu dialect"),
    clEnumValN(Feature::LongBranches, "long-branches", "jumps over 128 KiB"),
    clEnumValN(Feature::Matrix, "matrix", "MFMA and WMMA"),
    clEnumValN(Feature::Metadata, "metadata", "promises and hints"));
static const cl::ValuesClass detailFlags = cl::values(
    clEnumValN(Feature::Assembly, "asm", "inline assembly"),
    clEnumValN(Feature::Atomics, "atomics", "atomic updates"),
    clEnumValN(Feature::Branches, "branches", "branches"),
    clEnumValN(Feature::CrossLane, "cross-lane", "lane exchanges"),
    clEnumValN(Feature::Flags, "flags", "waits by acquire and release"),
    clEnumValN(Feature::Flat, "flat", "flat pointers"),
    clEnumValN(Feature::FloatAtomics, "float-atomics",
               "atomic updates of floats"),
    clEnumValN(Feature::LDS, "lds", "LDS"),
    clEnumValN(Feature::LoadsIntoLDS, "lds-loads", "loads straight into LDS"),
    clEnumValN(Feature::Loops, "loops", "loops"),
    clEnumValN(Feature::OddWidths, "odd-widths", "such as i24"),
    clEnumValN(Feature::Private, "private", "private arrays"),
    clEnumValN(Feature::Vectors, "vectors", "vectors"),
    clEnumValN(Feature::WholeWave, "whole-wave", "strict.wwm"));

int main(int argc, char **argv) {
  gcn::resetCommandLine("gcn-fuzz");
  cl::list<std::string> routeNames(
      cl::Positional, cl::desc("<route, as ISEL,REGALLOC[,FLAG=VALUE...]>..."));
  cl::opt<bool> edges(
      "edges", cl::desc("Try each operation on its edge values, in place of "
                        "random kernels"));
  cl::opt<unsigned> count(
      "count", cl::init(100),
      cl::desc("The number of random kernels, or of firings of each rule"));
  cl::opt<unsigned> seed("seed", cl::desc("The first kernel's seed"));
  cl::list<std::string> targetNames(
      "targets", cl::CommaSeparated, cl::value_desc("chip[-w64],..."),
      cl::list_init<std::string>(
          {"gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250", "gfx1100-w64",
           "gfx1201-w64", "gfx90a", "gfx1030", "gfx1030-w64", "gfx1151"}),
      cl::desc("The targets, which take turns"));
  cl::opt<bool> eachTarget("each-target",
                           cl::desc("Try each kernel on each target"));
  cl::opt<std::string> only("only", cl::value_desc("regex"),
                            cl::desc("The edge kernels or the rules to try"));
  cl::opt<std::string> skip("skip", cl::value_desc("regex"),
                            cl::desc("Operations to leave out"));
  cl::bits<Feature> without("without", cl::CommaSeparated,
                            cl::desc("What to leave out of random kernels"),
                            themes, detailFlags);
  cl::bits<Feature> always("always", cl::CommaSeparated,
                           cl::desc("What every random kernel has"), themes);
  cl::bits<Campaign::Outcome> allowed(
      "allow", cl::CommaSeparated, cl::desc("Outcomes that are no failure"),
      cl::values(clEnumValN(Campaign::Refused, "refused", "a clear error")));
  cl::opt<std::string> folder("o", cl::value_desc("folder"),
                              cl::desc("Where to write reproducers"));
  cl::opt<unsigned> reproducers("reproducers", cl::init(1),
                                cl::desc("How many for each cause"));
  cl::opt<bool> noShrink("no-shrink", cl::desc("Write the kernels whole"));
  cl::opt<unsigned> names("names", cl::init(6),
                          cl::desc("Kernels to name for each cause"));
  cl::opt<bool> print("print", cl::desc("Print the kernels, and try none"));
  cl::list<std::string> plugins("load-pass-plugin", cl::desc("As for gcnc"));
  cl::list<std::string> passes("passes", cl::desc("As for gcnc"));
  cl::list<std::string> patterns("patterns", cl::desc("As for gcnc"));
  cl::list<std::string> rules("rule", cl::desc("As for gcnc"));
  cl::opt<bool> checksRewrites(
      "check-rewrites",
      cl::desc("Run both sides of each firing of the given rules and patterns, "
               "or else of the selector's own rules"));
  cl::opt<std::string> kernelPath(
      "kernel", cl::value_desc("file"),
      cl::desc("Your own kernel, in place of random ones"));
  cl::opt<std::string> launchPath(
      "launch", cl::value_desc("file"),
      cl::desc("With --kernel, a launch on which to compare and shrink it"));
  cl::ParseCommandLineOptions(
      argc, argv, "Compares compiled kernels with their IR, run on the host\n");

  ExitOnError check("gcn-fuzz: error: ", 2);
  Campaign::Options options{{},    folder,    reproducers,
                            names, !noShrink, allowed.getBits()};
  if (routeNames.empty())
    routeNames.push_back("auto,auto");
  for (StringRef name : routeNames) {
    Route &route = options.routes.emplace_back(check(Route::parse(name)));
    for (const cl::list<std::string> &flag :
         {std::cref(plugins), std::cref(passes), std::cref(patterns),
          std::cref(rules)})
      for (StringRef value : flag)
        check(route.add(flag.ArgStr, value));
    check(route.options.check());
  }
  if (kernelPath.empty() ? !launchPath.empty()
                         : checksRewrites != launchPath.empty())
    check(createStringError(
        "--kernel goes with either --launch or --check-rewrites"));
  if ((checksRewrites || !launchPath.empty()) && routeNames.size() > 1)
    check(createStringError("these options take one route"));
  if (!launchPath.empty() && targetNames.size() > 1)
    check(
        createStringError("--launch takes one target, as in --targets=gfx942"));
  std::optional<Regex> wanted = parsePattern(only, check);
  std::optional<Regex> skipped = parsePattern(skip, check);
  LLVMContext context;
  std::vector<gcn::fuzz::Target> targets;
  for (StringRef name : targetNames)
    warmUp(context,
           targets.emplace_back(check(gcn::fuzz::Target::parse(name))));

  gcn::Files files({argv, size_t(argc)});
  std::unique_ptr<MemoryBuffer> kernel;
  if (!kernelPath.empty())
    kernel = check(files.read(kernelPath, gcn::maxInputBytes));
  const Route route = options.routes.front();
  if (!launchPath.empty()) {
    bool hasChanges = !passes.empty() || !patterns.empty() || !rules.empty();
    Route reference =
        check(Route::parse(hasChanges ? route.name : "llvm,llvm"));
    return !check(tryUserKernel(*kernel, launchPath, targets.front(), route,
                                reference, files, folder));
  }

  RewriteChecker checker(route, outs());
  bool hasUserRewrites =
      !route.options.rules.empty() || !route.options.patterns.empty();
  if (checksRewrites) {
    for (const gcn::Rule &rule :
         hasUserRewrites ? route.options.rules : gcn::listOwnRules())
      if (!wanted || wanted->match(rule.name))
        checker.checkRule(rule, targets, count);
    if (kernel)
      for (const gcn::fuzz::Target &target : targets)
        check(checker.checkPatterns(*kernel, target));
    if (kernel || route.options.patterns.empty())
      return !checker.finish(/*needsAll=*/hasUserRewrites);
  }

  Campaign campaign(std::move(options), files);
  size_t numKernels = 0;
  auto add = [&](uint64_t turn,
                 function_ref<Case(const gcn::fuzz::Target &)> make) {
    for (auto [index, target] : enumerate(targets)) {
      if (!eachTarget && index != turn % targets.size())
        continue;
      ++numKernels;
      Case test = make(target);
      std::string text;
      raw_string_ostream stream(text);
      if (print) {
        printKernel(test, outs());
      } else if (checksRewrites) {
        printKernel(test, stream);
        check(checker.checkPatterns({text, test.getFileName()}, target));
      } else {
        check(campaign.add(std::move(test)));
      }
    }
  };
  if (edges) {
    uint64_t turn = seed;
    for (const Operation &operation : getOperations(context))
      for (StringRef form : getForms(operation)) {
        std::string name = operation.name + "." + form.str();
        if (++turn; (!wanted || wanted->match(name)) &&
                    !(skipped && skipped->match(name)))
          add(turn, [&](const gcn::fuzz::Target &target) {
            return makeEdgeKernel(operation, form, target);
          });
      }
  } else {
    Repertoire repertoire(context, without.getBits(), always.getBits(),
                          skipped ? &*skipped : nullptr);
    for (uint64_t number : seq<uint64_t>(seed, uint64_t(seed) + count))
      add(number, [&](const gcn::fuzz::Target &target) {
        return makeRandomKernel(number, repertoire, target);
      });
  }
  if (!numKernels)
    check(createStringError("these options leave no kernel to try"));
  if (checksRewrites && !print)
    return !checker.finish(/*needsAll=*/true);
  return print || check(campaign.finish(outs())) ? 0 : 1;
}
