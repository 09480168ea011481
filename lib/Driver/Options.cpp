//===- Options.cpp - What to compile, and how -----------------------------===//

#include "gcn/Driver/Options.h"
#include "Route.h"
#include "UserCode.h"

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

  Error readList(std::vector<std::string> &field) const {
    append_range(field,
                 map_range(split(value, ','), std::mem_fn(&StringRef::str)));
    return Error::success();
  }

  /// A switch that stands for a list of all passes.
  Error readAll(std::vector<std::string> &field) const {
    bool isOn = false;
    Error error = readSwitch(isOn);
    field.insert(field.end(), isOn, "all");
    return error;
  }

  StringRef name, value;
};
} // namespace

static Error checkDisabled(ArrayRef<std::string> names) {
  for (StringRef name : names)
    if (!is_contained(optionalPasses, name) && !isRuleName(name))
      return Setting{"disable", name}.refuse(
          join(ArrayRef(optionalPasses), ", ") +
          ", or a rule of docs/coverage.md");
  return Error::success();
}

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
  if (name == "g")
    return setting.readSwitch(emitsLines);
  if (name == "print-assertions")
    return setting.readSwitch(printsAssertions);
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
  if (name == "summary")
    return setting.readSwitch(reportsCode);
  if (name == "pressure")
    return setting.readSwitch(reportsPressure);
  if (name == "patterns")
    return addPatterns(*this, value);
  if (name == "passes")
    return addPasses(*this, value);
  if (name == "load-pass-plugin")
    return loadPassPlugin(value);
  if (name == "pipeline")
    return readPipeline(*this, value);
  if (name == "rule")
    return addRule(*this, value);
  if (name == "disable") {
    cantFail(setting.readList(disabled));
    return checkDisabled(disabled);
  }
  if (name == "mlir-print-ir-before")
    return setting.readList(instrumentation.printsBefore);
  if (name == "mlir-print-ir-after")
    return setting.readList(instrumentation.printsAfter);
  if (name == "mlir-print-ir-before-all")
    return setting.readAll(instrumentation.printsBefore);
  if (name == "mlir-print-ir-after-all")
    return setting.readAll(instrumentation.printsAfter);
  if (name == "mlir-print-ir-after-change")
    return setting.readSwitch(instrumentation.printsOnlyChanges);
  if (name == "mlir-timing")
    return setting.readSwitch(instrumentation.timesPasses);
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
  if (Error error = checkDisabled(disabled))
    return error;
  for (const Rule &rule : rules)
    if (Error error = rule.check())
      return error;
  AllocationOptions budget = allocation;
  budget.strategy = nullptr;
  if (stageExits && (!disabled.empty() || budget.hasDemands()))
    return createStringError("with --pipeline, put --disable and a register "
                             "budget into the file's own lines");
  if (stopAt && !getOutputStage())
    return createStringError(
        "--stop-at gives IR, so it takes --emit=gcn, bytecode or mir");
  if (regalloc == Allocator::LLVM && allocation.hasDemands())
    return createStringError(
        "only the native allocator takes --max-sgprs, --max-vgprs, --waves, "
        "--no-spill and --keep-order");
  return Error::success();
}
