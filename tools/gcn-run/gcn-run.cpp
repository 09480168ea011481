//===- gcn-run.cpp - Run a code object without a GPU ----------------------===//

#include "Files.h"
#include "Profile.h"
#include "Startup.h"
#include "gcn/Sim/LaunchFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

#include <chrono>

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;

enum ExitStatus { Match = 0, Wrong = 1, BadInput = 2 };

/// Bounds what is read from a stream that never ends.
static constexpr size_t maxStreamBytes = size_t{1} << 30;

namespace {
struct CommandLine {
  cl::opt<std::string> object{cl::Positional, cl::Required, cl::desc("OBJECT")};
  cl::opt<std::string> launch{cl::Positional, cl::Required,
                              cl::desc("LAUNCH.json")};
  cl::opt<std::string> stats{
      "stats", cl::value_desc("FILE"),
      cl::desc("Write instruction counts and modelled cycles as JSON")};
  cl::opt<std::string> profile{"profile", cl::value_desc("FILE"),
                               cl::desc("Write where the modelled cycles go: a "
                                        "table, FILE.json or FILE.html")};
  cl::opt<std::string> beside{
      "beside", cl::value_desc("OBJECT"),
      cl::desc("Run this too, and put its profile beside the first")};
  cl::opt<std::string> save{
      "save", cl::value_desc("FOLDER"),
      cl::desc("Write each buffer to FOLDER/argN.npy after the run")};
  cl::opt<std::string> trace{
      "trace", cl::ValueOptional, cl::value_desc("WAVE"),
      cl::desc("Print what one wave executes and writes (default: wave 0)")};
  cl::opt<uint64_t> maxSteps{
      "max-steps", cl::value_desc("N"), cl::init(Options().maxSteps),
      cl::desc("Fault after N instructions, summed over waves")};
  cl::opt<bool> ignoreRaces{"ignore-races", cl::desc("Do not look for races")};
  cl::opt<bool> ignoreHazards{"ignore-hazards",
                              cl::desc("Do not look for hazards")};
  cl::opt<unsigned> threads{
      "j", cl::Prefix, cl::value_desc("N"),
      cl::desc("Run workgroups on at most N threads (default: all cores)")};
  cl::opt<unsigned> stackBytes{
      "stack-bytes", cl::value_desc("N"), cl::init(Options().dynamicStackBytes),
      cl::desc("Scratch bytes a lane for a kernel's dynamic stack")};
};

/// One line on the terminal, which appears once a run has taken a second.
class ProgressLine {
public:
  ~ProgressLine() {
    if (isShown)
      errs() << "\r\033[K";
  }

  void update(const Progress &progress) {
    if (Clock::now() < nextUpdate)
      return;
    nextUpdate = Clock::now() + std::chrono::milliseconds(200);
    isShown = true;
    errs() << "\rworkgroup " << progress.finishedWorkgroups + 1 << " of "
           << progress.workgroups << ", " << progress.instructions
           << " instructions\033[K";
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point nextUpdate = Clock::now() + std::chrono::seconds(1);
  bool isShown = false;
};
} // namespace

static void printProfiles(ArrayRef<Profile> profiles, StringRef path,
                          raw_ostream &os) {
  if (path.ends_with_insensitive(".html"))
    return printHTML(profiles, os);
  for (const Profile &profile : profiles)
    path.ends_with_insensitive(".json")
        ? profile.printJSON(os)
        : profile.printTable(os << (&profile == profiles.begin() ? "" : "\n"));
}

static void printStats(raw_ostream &os, const Stats &stats) {
  json::OStream json(os, 2);
  json.object([&] {
    json.attribute("instructions", stats.instructions);
    json.attribute("cycles", stats.cycles);
    json.attribute("waves", stats.waves);
    json.attribute("occupancy", stats.occupancy);
    json.attribute("issue_cycles", stats.issueCycles);
    json.attribute("dependency_stall_cycles", stats.dependencyStallCycles);
    json.attribute("wait_stall_cycles", stats.waitStallCycles);
    json.attribute("barrier_stall_cycles", stats.barrierStallCycles);
    json.attribute("matrix_cycles", stats.matrixCycles);
    json.attribute("lds_conflict_cycles", stats.conflictCycles);
    json.attribute("resident_waves", stats.residentWaves);
  });
  os << '\n';
}

/// One for each buffer of the launch.
static Expected<SmallVector<raw_ostream *>>
addSavedBuffers(Files &files, const LaunchFile &file, StringRef folder) {
  SmallVector<raw_ostream *> streams;
  for (const auto &buffer : file.getBuffers()) {
    SmallString<128> path = folder;
    sys::path::append(path, buffer->stem + ".npy");
    Expected<raw_ostream &> out =
        files.addOutput(path, StringRef(buffer->title).split(',').first);
    if (!out)
      return out.takeError();
    streams.push_back(&*out);
  }
  return streams;
}

static Expected<Outcome> simulateFile(const CommandLine &line, StringRef name,
                                      StringRef object, const Launch &launch) {
  Options options;
  options.maxSteps = line.maxSteps;
  options.dynamicStackBytes = line.stackBytes;
  options.threads = line.threads;
  options.findRaces = !line.ignoreRaces;
  options.findHazards = !line.ignoreHazards;
  options.recordsTimeline = !line.profile.empty();
  options.modelCycles = !line.stats.empty() || options.recordsTimeline;
  if (line.trace.getNumOccurrences()) {
    options.trace = &outs();
    if (!line.trace.empty() && !to_integer(line.trace, options.tracedWave, 10))
      return createStringError("--trace takes the number of a wave");
  }
  ProgressLine progressLine;
  if (errs().is_displayed() && !options.trace)
    options.onProgress = [&](const Progress &progress) {
      progressLine.update(progress);
      return true;
    };

  Expected<Outcome> outcome =
      simulate(arrayRefFromStringRef(object), launch, options);
  if (!outcome)
    return createFileError(name, outcome.takeError());
  return outcome;
}

static ExitStatus reportFault(const Fault &fault) {
  outs().flush();
  // Code that the simulator cannot run has not been shown to be wrong.
  bool isUnsupported = fault.kind == FaultKind::Unsupported;
  fault.print(isUnsupported ? WithColor::error(errs(), "gcn-run")
                            : errs() << "gcn-run: fault: ");
  if (fault.kind == FaultKind::StepLimit)
    errs() << "  --max-steps raises the limit\n";
  return isUnsupported ? BadInput : Wrong;
}

/// Prints what is wrong with a run.
static ExitStatus judge(const Outcome &outcome, const LaunchFile &file) {
  outs() << outcome.printed;
  for (const Fault &fault : outcome.racesAndHazards)
    reportFault(fault);
  if (!outcome.isComplete)
    return reportFault(*outcome.fault);
  outs().flush();
  std::vector<std::string> mismatches = file.findMismatches();
  for (const std::string &mismatch : mismatches)
    errs() << "gcn-run: mismatch: " << mismatch;
  return mismatches.empty() && !outcome.fault ? Match : Wrong;
}

static ExitStatus run(const CommandLine &line, Files &files) {
  ExitOnError check("gcn-run: error: ", BadInput);
  if (!line.beside.empty() &&
      (line.profile.empty() ||
       StringRef(line.profile).ends_with_insensitive(".json")))
    check(createStringError("--beside needs --profile, as a table or as HTML"));
  LaunchFile file = check(LaunchFile::read(line.launch));
  std::unique_ptr<MemoryBuffer> object = check(
                                    files.read(line.object, maxStreamBytes)),
                                other;
  if (!line.beside.empty())
    other = check(files.read(line.beside, maxStreamBytes));
  auto open = [&](StringRef path, StringRef what) -> raw_ostream & {
    return path.empty() ? nulls() : check(files.addOutput(path, what));
  };
  raw_ostream &stats = open(line.stats, "the statistics"),
              &profile = open(line.profile, "the profile");
  SmallVector<raw_ostream *> saved;
  if (!line.save.empty())
    saved = check(addSavedBuffers(files, file, line.save));

  Outcome outcome = check(
      simulateFile(line, line.object, object->getBuffer(), file.getLaunch()));
  ExitStatus status = judge(outcome, file);
  if (!outcome.isComplete)
    return status;
  std::vector<Profile> profiles = {{line.object, outcome}};
  if (other) {
    LaunchFile fresh = check(LaunchFile::read(line.launch));
    Outcome second = check(
        simulateFile(line, line.beside, other->getBuffer(), fresh.getLaunch()));
    status = std::max(status, judge(second, fresh));
    if (!second.isComplete)
      return status;
    profiles.emplace_back(line.beside, second);
  }

  printStats(stats, outcome.stats);
  printProfiles(profiles, line.profile, profile);
  for (auto [out, buffer] : zip(saved, file.getBuffers()))
    buffer->contents.writeNpy(*out);
  if (!line.save.empty())
    if (std::error_code problem = sys::fs::create_directories(line.save))
      check(createFileError(line.save, problem));
  check(files.commit());
  return status;
}

int main(int argc, char **argv) {
  exitOnCrash("gcn-run", BadInput);
  resetCommandLine("gcn-run");
  CommandLine line;
  if (!cl::ParseCommandLineOptions(
          argc, argv,
          "Runs a kernel of an AMDGPU code object, and checks its output.\n\n"
          "  Exit status: 0 match, 1 mismatch or fault, 2 bad input.\n",
          &errs()))
    return BadInput;
  Files files({argv, size_t(argc)});
  return run(line, files);
}
