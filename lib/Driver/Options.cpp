//===- Options.cpp - What to compile, and how -----------------------------===//

#include "gcn/Driver/Options.h"
#include "UserCode.h"
#include "gcn/Passes/Rewrites.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace gcn;

namespace {
template <typename T>
using Choices = ArrayRef<std::pair<StringRef, T>>;

/// One option as it was written.
struct Setting {
  Error refuse(const Twine &expected) const {
    return createStringError("'" + value + "' is no value for " +
                             (name.size() == 1 ? "-" : "--") + name +
                             "; it takes " + expected);
  }

  template <typename T, typename Field>
  Error choose(Field &field, Choices<T> choices) const {
    for (auto [spelling, choice] : choices)
      if (spelling == value) {
        field = choice;
        return Error::success();
      }
    return refuse(join(make_first_range(choices), ", "));
  }

  Error readStage(std::optional<Stage> &field) const {
    field = symbolizeStage(value);
    return field ? Error::success()
                 : refuse("banked, selected, selected_late, allocated_early, "
                          "allocated, final");
  }

  Error readNumber(unsigned &field, unsigned most) const {
    unsigned number;
    if (value.getAsInteger(10, number) || number > most)
      return refuse("a number from 0 to " + Twine(most));
    field = number;
    return Error::success();
  }

  Error readText(std::string &field) const {
    field = value;
    return Error::success();
  }

  Error readSwitch(bool &field) const {
    return choose<bool>(field, {{"true", true}, {"false", false}});
  }

  Error readRewrites(std::vector<std::string> &field) const {
    auto names = map_range(getRewrites(),
                           [](const Rewrite &one) { return one.name.str(); });
    for (StringRef rewrite : split(value, ',')) {
      if (!is_contained(names, rewrite))
        return refuse(join(names, ", "));
      field.push_back(rewrite.str());
    }
    return Error::success();
  }

  StringRef name, value;
};
} // namespace

static constexpr unsigned maxJobs = 1024, maxRegisters = 1024, maxWaves = 20;

Error CompileOptions::set(StringRef name, StringRef value) {
  Setting setting{name, value};
  if (name == "mcpu")
    return setting.readText(chip);
  if (name == "mattr")
    return setting.readText(features);
  if (name == "device-lib-path")
    return setting.readText(deviceLibPath);
  if (name == "code-object-version")
    return setting.choose<unsigned>(codeObjectVersion,
                                    {{"4", 4}, {"5", 5}, {"6", 6}});
  if (name == "O")
    return setting.readNumber(optLevel, 3);
  if (name == "j")
    return setting.readNumber(jobs, maxJobs);
  if (name == "stop-at")
    return setting.readStage(stopAt);
  if (name == "start-at")
    return setting.readStage(startAt);
  if (name == "max-sgprs")
    return setting.readNumber(allocation.maxSGPRs, maxRegisters);
  if (name == "max-vgprs")
    return setting.readNumber(allocation.maxVGPRs, maxRegisters);
  if (name == "waves")
    return setting.readNumber(allocation.waves, maxWaves);
  if (name == "no-spill")
    return setting.readSwitch(allocation.forbidsSpills);
  if (name == "keep-order")
    return setting.readSwitch(allocation.keepsOrder);
  if (name == "verify")
    return setting.readSwitch(verify);
  if (name == "unchecked")
    return setting.readSwitch(isUnchecked);
  if (name == "pressure")
    return setting.readSwitch(reportsPressure);
  if (name == "patterns")
    return addPatterns(*this, value);
  if (name == "passes")
    return addPipeline(*this, value);
  if (name == "load-pass-plugin")
    return loadPassPlugin(value);
  if (name == "disable")
    return setting.readRewrites(disabled);
  if (name == "fp-contract")
    return setting.choose<bool>(fusesFloatOps, {{"on", false}, {"fast", true}});
  if (name == "emit")
    return setting.choose<OutputKind>(emit,
                                      {{"hsaco", OutputKind::CodeObject},
                                       {"obj", OutputKind::Object},
                                       {"asm", OutputKind::Assembly},
                                       {"mir", OutputKind::MachineIR},
                                       {"gcn", OutputKind::Text},
                                       {"bytecode", OutputKind::Bytecode}});
  if (name == "isel")
    return setting.choose<Selector>(isel,
                                    {{"auto", Selector::Auto},
                                     {"native", Selector::Native},
                                     {"llvm", Selector::LLVM},
                                     {"llvm-global", Selector::LLVMGlobal}});
  if (name == "regalloc")
    return setting.choose<Allocator>(regalloc, {{"auto", Allocator::Auto},
                                                {"native", Allocator::Native},
                                                {"llvm", Allocator::LLVM}});
  return createStringError("unknown option '" + name + "'");
}

OutputKind CompileOptions::getOutputKind() const {
  return emit.value_or(stopAt ? OutputKind::Text : OutputKind::CodeObject);
}

std::optional<Stage> CompileOptions::getOutputStage() const {
  if (getOutputKind() <= OutputKind::Assembly)
    return std::nullopt;
  return stopAt.value_or(Stage::Final);
}

Error CompileOptions::check() const {
  if (optLevel > 3)
    return Setting{"O", utostr(optLevel)}.refuse("a number from 0 to 3");
  if (codeObjectVersion)
    if (Error error = CompileOptions().set("code-object-version",
                                           utostr(codeObjectVersion)))
      return error;
  for (const std::string &rewrite : disabled)
    if (Error error = CompileOptions().set("disable", rewrite))
      return error;
  if (stopAt && !getOutputStage())
    return createStringError(
        "--stop-at gives IR, so it takes --emit=gcn, bytecode or mir");
  if (regalloc == Allocator::LLVM && allocation.hasDemands())
    return createStringError(
        "only the native allocator takes --max-sgprs, --max-vgprs, --waves, "
        "--no-spill and --keep-order");
  return Error::success();
}
