//===- Reproducer.cpp - A failure as files for gcnc and gcn-run -----------===//

#include "Reproducer.h"
#include "GPUDialect.h"
#include "Host/Host.h"
#include "Outline.h"
#include "gcn/Sim/Array.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::fuzz;

static json::Value describeLaunch(const Case &test) {
  json::Array arguments{
      json::Object{{"buffer", "in.npy"}},
      json::Object{{"buffer", "out.npy"}, {"expect", "expected.npy"}}};
  // A float goes as an integer, which keeps its bits.
  for (const APInt &value : test.values)
    arguments.push_back(json::Object{
        {"i" + std::to_string(value.getBitWidth()), value.getSExtValue()}});
  return json::Object{{"kernel", test.name},
                      {"grid", json::Array(test.grid)},
                      {"block", json::Array(test.block)},
                      {"args", std::move(arguments)}};
}

void fuzz::printKernel(const Case &test, raw_ostream &out) {
  if (test.isGPUDialect)
    printGPUModule(test, out);
  else
    out << *outline(test);
}

std::string fuzz::getCommands(const Case &test, const Route &route) {
  const std::string &features = test.target->features;
  return formatv(
      "gcnc {0} --mcpu={1}{2}{3}{4} && gcn-run kernel.hsaco launch.json",
      test.getFileName(), test.target->chip,
      features.empty() ? "" : " --mattr=" + features, route.flags,
      route.options.verify ? " --verify" : "");
}

Error fuzz::writeReproducer(Files &files, StringRef folder, const Case &test,
                            const Route &route) {
  Expected<Expectation> expected = runOnHost(test);
  if (!expected)
    return expected.takeError();
  Verdict verdict = judge(Entrant{&test, &*expected}, route).front();
  if (std::error_code problem = sys::fs::create_directories(folder))
    return createFileError(folder, problem);

  Error error = Error::success();
  auto write = [&](StringRef name, function_ref<void(raw_ostream &)> print) {
    if (Expected<raw_ostream &> out =
            files.addOutput((folder + "/" + name).str(), name))
      print(*out);
    else
      error = joinErrors(std::move(error), out.takeError());
  };
  auto writeWords = [&](StringRef name, std::vector<uint8_t> bytes) {
    sim::Array array{'u', 4, false, {bytes.size() / 4}, std::move(bytes)};
    write(name, [&](raw_ostream &out) { array.writeNpy(out); });
  };
  write(test.getFileName(), [&](raw_ostream &out) {
    StringRef comment = test.isGPUDialect ? "// " : "; ";
    out << comment << getCommands(test, route) << '\n'
        << comment << StringRef(verdict.detail).split('\n').first << '\n';
    printKernel(test, out);
  });
  write("launch.json", [&](raw_ostream &out) {
    out << formatv("{0:2}\n", describeLaunch(test));
  });
  writeWords("in.npy", test.input);
  writeWords("out.npy", std::vector(test.outputBytes, Case::filler));
  writeWords("expected.npy", verdict.output.empty()
                                 ? expected->bytes
                                 : expected->getClosest(verdict.output));
  return error ? std::move(error) : files.commit();
}
