//===- UserKernel.cpp - Shrinking a user's own kernel ---------------------===//

#include "UserKernel.h"
#include "Reproducer.h"
#include "Shrink.h"
#include "gcn/Frontend/Input.h"
#include "gcn/Sim/LaunchFile.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::fuzz;

/// How much longer than the whole kernel a shrunk one may run. One that has
/// lost its loop's exit would never end.
static constexpr uint64_t mostSlowdown = 4;

namespace {
struct Run {
  sim::LaunchFile launch;
  Verdict verdict;
  uint64_t steps = 0;
};

class Comparison {
public:
  Comparison(StringRef launchPath, const Route &route, const Route &reference)
      : launchPath(launchPath), route(route), reference(reference) {}

  /// It is an error if the reference fails.
  Expected<Run> runReference(const Case &test);
  Expected<Verdict> compare(const Case &test);

private:
  Expected<Run> run(const Case &test, const Route &way) const;

  StringRef launchPath;
  const Route &route, &reference;
  std::optional<uint64_t> mostSteps;
};
} // namespace

Expected<Run> Comparison::run(const Case &test, const Route &way) const {
  Expected<sim::LaunchFile> file = sim::LaunchFile::read(launchPath);
  if (!file)
    return file.takeError();
  Run result{std::move(*file)};
  sim::Launch launch = result.launch.getLaunch();
  launch.grid = test.grid;
  launch.block = test.block;
  sim::Options options;
  options.maxSteps = mostSteps.value_or(options.maxSteps);
  result.verdict = compileAndRun(test, way, launch, options, result.steps);
  return result;
}

Expected<Run> Comparison::runReference(const Case &test) {
  Expected<Run> result = run(test, reference);
  if (result && result->verdict.kind != Verdict::Right)
    return createStringError("the kernel fails on the reference route too: " +
                             result->verdict.detail);
  if (result && !mostSteps)
    mostSteps = mostSlowdown * result->steps;
  return result;
}

Expected<Verdict> Comparison::compare(const Case &test) {
  Expected<Run> wanted = runReference(test);
  if (!wanted)
    return wanted.takeError();
  Expected<Run> got = run(test, route);
  if (!got)
    return got.takeError();
  if (got->verdict.kind != Verdict::Right)
    return got->verdict;
  for (auto [ours, theirs] :
       zip_equal(got->launch.getBuffers(), wanted->launch.getBuffers()))
    if (std::string difference =
            sim::compare(ours->contents, theirs->contents, ours->tolerance);
        ours->isChecked && !difference.empty())
      return Verdict{Verdict::Wrong, "the output differs",
                     ours->title + ": " + difference};
  return Verdict();
}

/// The user's launch, with the test's size and the reference's results. It
/// names the user's input arrays where they lie.
static Error writeLaunch(Files &files, StringRef folder, StringRef launchPath,
                         const Case &test, const sim::LaunchFile &results) {
  auto text = files.read(launchPath, maxInputBytes);
  if (!text)
    return text.takeError();
  StringRef contents = (*text)->getBuffer();
  contents.consume_front("\xEF\xBB\xBF");
  Expected<json::Value> whole = json::parse(contents);
  if (!whole)
    return whole.takeError();
  json::Object &launch = *whole->getAsObject();
  launch["grid"] = json::Array(test.grid);
  launch["block"] = json::Array(test.block);
  std::map<std::string, json::Object *> entries;
  if (json::Object *named = launch.getObject("buffers"))
    for (auto &[name, entry] : *named)
      entries[name.str()] = entry.getAsObject();
  if (json::Array *arguments = launch.getArray("args"))
    for (auto [index, entry] : enumerate(*arguments))
      entries[formatv("arg{0}", index)] = entry.getAsObject();
  SmallString<0> home(sys::path::parent_path(launchPath));
  sys::fs::make_absolute(home);
  for (json::Object *entry : make_second_range(entries))
    for (StringRef key : {"buffer", "bytes"})
      if (SmallString<0> path(entry->getString(key).value_or(""));
          !path.empty()) {
        sys::path::make_absolute(home, path);
        (*entry)[key] = path.str().str();
      }
  for (const auto &buffer : results.getBuffers()) {
    json::Value *expected = entries.at(buffer->stem)->get("expect");
    if (!expected)
      continue;
    std::string name = buffer->stem + ".expected.npy";
    *expected = name;
    Expected<raw_ostream &> out =
        files.addOutput((folder + "/" + name).str(), name);
    if (!out)
      return out.takeError();
    buffer->contents.writeNpy(*out);
  }
  Expected<raw_ostream &> out =
      files.addOutput((folder + "/launch.json").str(), "the launch");
  if (!out)
    return out.takeError();
  *out << formatv("{0:2}\n", *whole);
  return Error::success();
}

Expected<bool> fuzz::tryUserKernel(MemoryBufferRef kernel, StringRef launchPath,
                                   const Target &target, const Route &route,
                                   const Route &reference, Files &files,
                                   StringRef folder) {
  Expected<sim::LaunchFile> file = sim::LaunchFile::read(launchPath);
  if (!file)
    return file.takeError();
  const sim::Launch &launch = file->getLaunch();
  InputOptions options = route.options;
  target.choose(options);
  Unit unit(kernel.getBufferIdentifier(), options);
  unit.isLinked = true;
  if (failed(readInput(unit, kernel)) || unit.hasErrors())
    return createStringError("cannot read the kernel");
  Function *function = unit.ir->getFunction(launch.kernel);
  if (unit.code || unit.inlineInsts || !function || function->isDeclaration())
    return createStringError("the input must define '" + launch.kernel +
                             "', and hold no machine code");
  Case test{launch.kernel, &target, CloneModule(*unit.ir), launch.grid,
            launch.block};

  Comparison comparison(launchPath, route, reference);
  Expected<Verdict> failure = comparison.compare(test);
  if (!failure)
    return failure.takeError();
  if (failure->kind == Verdict::Right) {
    outs() << target.name << ": the results are the same\n";
    return true;
  }
  outs() << target.name << ": " << StringRef(failure->detail).rtrim() << '\n';
  if (folder.empty())
    return false;

  unsigned before = function->getInstructionCount();
  auto stillFails = [&](const Case &candidate) {
    std::optional<Verdict> verdict =
        expectedToOptional(comparison.compare(candidate));
    return verdict && verdict->isLike(*failure);
  };
  for (uint32_t &size : concat<uint32_t>(test.grid, test.block))
    for (uint32_t last = size; last > 1 && (size = last / 2); last = size)
      if (!stillFails(test)) {
        size = last;
        break;
      }
  test = shrink(std::move(test), stillFails);

  Expected<Run> wanted = comparison.runReference(test);
  if (!wanted)
    return wanted.takeError();
  if (std::error_code problem = sys::fs::create_directories(folder))
    return createFileError(folder, problem);
  Expected<raw_ostream &> out =
      files.addOutput((folder + "/kernel.ll").str(), "the kernel");
  if (!out)
    return out.takeError();
  *out << "; " << getCommands(test, route) << '\n' << *test.module;
  if (Error error =
          writeLaunch(files, folder, launchPath, test, wanted->launch))
    return error;
  if (Error error = files.commit())
    return error;
  outs() << formatv(
      "{0}/kernel.ll has {1} of {2} instructions, for {3} threads\n", folder,
      test.getKernel().getInstructionCount(), before,
      test.getWorkgroups() * test.getThreads());
  return false;
}
