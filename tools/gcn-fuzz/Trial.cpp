//===- Trial.cpp - Compiling kernels, and judging their results -----------===//

#include "Trial.h"
#include "GPUDialect.h"
#include "Outline.h"
#include "gcn/Driver/Compiler.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

#include <csignal>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace gcn;
using namespace gcn::fuzz;

static constexpr unsigned mostSeconds = 20, mostSteps = 3'000'000;

/// For a shell, on one line.
static std::string quote(StringRef word) {
  if (all_of(word, [](char c) {
        return isAlnum(c) || StringRef("_-+.,:/=").contains(c);
      }))
    return word.str();
  return "'" + join(split(join(split(word, '\n'), " "), '\''), "'\\''") + "'";
}

Error Route::add(StringRef flag, StringRef value) {
  if (flag != "verify")
    flags += (flag.size() == 1 ? " -" + flag + quote(value)
              : value.empty()  ? " --" + flag
                               : " --" + flag + "=" + quote(value))
                 .str();
  return options.set(flag, value.empty() ? "true" : value);
}

Expected<Route> Route::parse(StringRef name) {
  Route route{name.str()};
  route.options.verify = true;
  route.options.reportsCode = false;
  auto parts = to_vector(split(name, ','));
  if (parts.size() < 2)
    return createStringError("'" + name +
                             "' is no route; give ISEL,REGALLOC[,FLAG...]");
  for (auto [index, part] : enumerate(parts)) {
    auto [flag, value] = part.split('=');
    if (index < 2) {
      flag = index ? "regalloc" : "isel";
      value = part;
    }
    if (Error error = route.add(flag, value))
      return error;
  }
  if (Error error = route.options.check())
    return error;
  return route;
}

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

static CompileResult compileAll(ArrayRef<Entrant> entrants,
                                CompileOptions options) {
  const Case &first = *entrants.front().test;
  first.target->choose(options);
  std::string source;
  raw_string_ostream out(source);
  if (first.isGPUDialect) {
    for (const Entrant &entrant : entrants)
      printGPUModule(*entrant.test, out);
    return compile({source, "kernel.mlir"}, options);
  }
  std::unique_ptr<Module> module = outline(first);
  Linker linker(*module);
  for (const Entrant &entrant : entrants.drop_front())
    linker.linkInModule(outline(*entrant.test));
  WriteBitcodeToFile(*module, out);
  return compile({source, "kernel.bc"}, options);
}

/// `+`, a line of notes, and the object; or `-` and an error. A note is
/// `KERNEL=native`, or `KERNEL=HOME` for a spill.
static std::string serialize(const CompileResult &result) {
  for (const Diagnostic &diagnostic : result.diagnostics)
    if (diagnostic.severity == mlir::DiagnosticSeverity::Error)
      return "-" + diagnostic.message;
  std::string text = "+";
  for (const FunctionReport &function : result.report.functions) {
    if (function.isel == "native" && function.regalloc == "native")
      text += function.name + "=native ";
    for (const SpillReport &spill : function.spills)
      text += function.name + "=" + spill.home + " ";
  }
  return text + "\n" + result.output;
}

/// In a process of its own, which may hang or ruin its heap.
static std::string compileApart(ArrayRef<Entrant> entrants,
                                const Route &route) {
  int ends[2];
  outs().flush();
  pid_t child = pipe(ends) ? -1 : fork();
  if (child < 0)
    reportFatalUsageError("cannot start a process");
  if (!child) {
    rlimit time = {mostSeconds, mostSeconds + 1}, core = {0, 0};
    setrlimit(RLIMIT_CPU, &time);
    setrlimit(RLIMIT_CORE, &core);
    raw_fd_ostream(ends[1], /*shouldClose=*/true)
        << serialize(compileAll(entrants, route.options));
    _exit(0);
  }
  close(ends[1]);
  SmallString<0> answer;
  consumeError(sys::fs::readNativeFileToEOF(ends[0], answer));
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status))
    return std::string("-the compile crashed: ") + strsignal(WTERMSIG(status));
  return status || answer.empty() ? "-the compile crashed" : answer.str().str();
}

void fuzz::warmUp(LLVMContext &context, const fuzz::Target &target) {
  Case empty = Case::create(context, "empty", target);
  ReturnInst::Create(context,
                     BasicBlock::Create(context, "", &empty.getKernel()));
  compileAll(Entrant{&empty}, {});
}

//===----------------------------------------------------------------------===//
// Judging
//===----------------------------------------------------------------------===//

static Verdict makeFailure(Verdict::Kind kind, StringRef detail,
                           StringRef kernel) {
  static const Regex number(
      "(^|[ %#$:=([]|[^a-z_][vsa]|[ :]t)(0x[0-9a-f]+|[0-9]+)");
  constexpr size_t longestCause = 160;
  std::string cause = detail.split('\n').first.str();
  for (const std::string &name :
       {("in '" + kernel + "': ").str(), (" '" + kernel + "'").str(),
        (" (in function: " + kernel + ")").str()})
    if (size_t at = cause.find(name); at != std::string::npos)
      cause.erase(at, name.size());
  while (number.match(cause))
    cause = number.sub("\\1N", cause);
  return {kind, cause.substr(0, longestCause), detail.str()};
}

/// These are the compiler's own failings, though it words them as errors.
static bool isCrash(StringRef message) {
  return any_of(ArrayRef<StringRef>{"crashed", "LLVM gives up",
                                    "machine verifier", "broke this function",
                                    "the allocation is wrong"},
                [&](StringRef sign) { return message.contains(sign); });
}

static Verdict judgeFault(const sim::Fault &fault, StringRef kernel) {
  std::string detail = fault.message + ", at " + fault.instruction;
  if (fault.earlier)
    detail += ", after " + fault.earlier->instruction;
  switch (fault.kind) {
  case sim::FaultKind::Unsupported:
    return {Verdict::Refused, "gcn-run: " + fault.message, detail};
  case sim::FaultKind::Race:
  case sim::FaultKind::Hazard: {
    bool isRace = fault.kind == sim::FaultKind::Race;
    Verdict verdict = makeFailure(isRace ? Verdict::Race : Verdict::Hazard,
                                  fault.message, kernel);
    verdict.detail = detail;
    return verdict;
  }
  default:
    return {Verdict::Wrong, "fault: " + getSpelling(fault.kind).str(), detail};
  }
}

static Verdict execute(const Entrant &entrant, StringRef object) {
  const Case &test = *entrant.test;
  std::vector<uint8_t> input = test.input;
  std::vector<uint8_t> output(test.outputBytes, Case::filler);
  sim::Launch launch = {test.name, test.grid, test.block};
  launch.arguments = {sim::Argument::buffer(input, "in"),
                      sim::Argument::buffer(output, "out")};
  for (const APInt &value : test.values)
    launch.arguments.push_back(sim::Argument::bytes(
        {reinterpret_cast<const uint8_t *>(value.getRawData()),
         value.getBitWidth() / 8}));
  sim::Options options;
  options.maxSteps = mostSteps;
  Expected<sim::Outcome> outcome =
      sim::simulate(arrayRefFromStringRef(object), launch, options);
  if (!outcome)
    return makeFailure(Verdict::Wrong, toString(outcome.takeError()),
                       test.name);

  Verdict verdict;
  std::vector<uint8_t> closest = entrant.expected->getClosest(output);
  if (const std::optional<sim::Fault> &fault = outcome->fault) {
    verdict = judgeFault(*fault, test.name);
  } else if (input != test.input) {
    verdict = {Verdict::Wrong, "the input has changed"};
  } else if (output != closest) {
    size_t at = mismatch(output, closest).first - output.begin();
    verdict = {Verdict::Wrong, "the output differs",
               formatv("byte {0} is {1:x2}, and should be {2:x2}", at,
                       output[at], closest[at])};
  }
  verdict.output = std::move(output);
  return verdict;
}

Verdict fuzz::compileAndRun(const Case &test, const Route &route,
                            const sim::Launch &launch,
                            const sim::Options &options, uint64_t &steps) {
  std::string text = compileApart(Entrant{&test}, route);
  StringRef answer = StringRef(text).drop_front();
  if (text[0] == '-')
    return makeFailure(isCrash(answer) ? Verdict::Crash : Verdict::Refused,
                       answer, test.name);
  Expected<sim::Outcome> outcome = sim::simulate(
      arrayRefFromStringRef(answer.split('\n').second), launch, options);
  if (!outcome)
    return makeFailure(Verdict::Wrong, toString(outcome.takeError()),
                       test.name);
  steps = outcome->stats.instructions;
  return outcome->fault ? judgeFault(*outcome->fault, test.name) : Verdict();
}

std::vector<Verdict> fuzz::judge(ArrayRef<Entrant> entrants,
                                 const Route &route) {
  std::string text = compileApart(entrants, route);
  StringRef answer = text;
  std::vector<Verdict> verdicts;
  if (answer.consume_front("+")) {
    auto [notes, object] = answer.split('\n');
    for (const Entrant &entrant : entrants) {
      Verdict &verdict = verdicts.emplace_back(execute(entrant, object));
      for (StringRef note : split(notes, ' ')) {
        if (!note.consume_front(entrant.test->name + "="))
          continue;
        if (note == "native")
          verdict.isNative = true;
        else
          verdict.spillHomes.insert(note.str());
      }
    }
    return verdicts;
  }

  answer = answer.drop_front();
  Verdict::Kind kind = isCrash(answer) ? Verdict::Crash : Verdict::Refused;
  if (entrants.size() == 1)
    return {makeFailure(kind, answer, entrants[0].test->name)};
  for (size_t at = 0, third = divideCeil(entrants.size(), 3);
       at < entrants.size(); at += third)
    append_range(verdicts,
                 judge(entrants.drop_front(at).take_front(third), route));
  if (none_of(verdicts, [](const Verdict &one) {
        return one.kind == Verdict::Refused || one.kind == Verdict::Crash;
      }))
    verdicts[0] =
        makeFailure(Verdict::Crash,
                    ("only with the kernels after it: " + answer).str(), "");
  return verdicts;
}
