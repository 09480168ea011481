//===- FunctionInfo.cpp - LLVM's private function info --------------------===//

#include "gcn/Bridge/FunctionInfo.h"
#include "../Fields.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/AsmParser/SlotMapping.h"
#include "llvm/CodeGen/MIRParser/MIParser.h"
#include "llvm/CodeGen/MIRYamlMapping.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gcn;

static constexpr StringLiteral hiddenKey = "hidden";

/// Function info needs only the parser's table of register names. That takes
/// longer to build than a small function to compile, and is the same for every
/// subtarget. Once it is built, the parser neither changes it nor looks at the
/// subtarget again, so all threads share it.
static PerTargetMIParsingState &
getRegisterNames(const TargetSubtargetInfo &subtarget) {
  static PerTargetMIParsingState *names = [&] {
    auto *state = new PerTargetMIParsingState(subtarget);
    Register unused;
    state->getRegisterByName("noreg", unused);
    return state;
  }();
  return *names;
}

/// Returns what is wrong with the text, if anything.
static std::optional<std::string> applyYAML(StringRef text,
                                            MachineFunction &function) {
  const TargetMachine &machine = function.getTarget();
  std::unique_ptr<yaml::MachineFunctionInfo> info(
      machine.createDefaultFuncInfoYAML());
  std::optional<std::string> problem;
  yaml::Input input(
      text, nullptr,
      [](const SMDiagnostic &error, void *out) {
        *static_cast<decltype(problem) *>(out) = error.getMessage().str();
      },
      &problem);
  input.setContext(&input);
  input >> info;
  if (problem)
    return problem;

  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(text), SMLoc());
  SlotMapping slots;
  PerFunctionMIParsingState state(function, sources, slots,
                                  getRegisterNames(function.getSubtarget()));
  SMDiagnostic error;
  SMRange range;
  if (machine.parseMachineFunctionInfo(*info, state, error, range))
    return error.getMessage().str();
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// HiddenInfo
//===----------------------------------------------------------------------===//

namespace {
/// A run of SIMachineFunctionInfo's members.
struct RegisterCounts {
  unsigned userSGPRs, systemSGPRs, dispatchSGPRs, dispatchVGPRs;
  bool hasSpilledSGPRs, hasSpilledVGPRs, hasVariablesOnStack, realignsStack;
  unsigned spilledSGPRs, spilledVGPRs;
};

/// A run of its base class's.
struct SharedMemory {
  unsigned ldsSize, gdsSize, staticLDSSize, staticGDSSize;
  uint8_t dynamicAlignmentLog2;
  bool usesDynamicLDS;
};

/// Where the two runs are. LLVM's own parser writes marks into the members that
/// it knows, so a libLLVM with another layout is noticed and refused.
struct InfoLayout {
  explicit InfoLayout(const MachineFunction &example);

  size_t counts = 0, sharedMemory = 0;
};
} // namespace

template <typename T>
static T &getRun(const MachineFunction &function, size_t offset) {
  auto *info = const_cast<MachineFunctionInfo *>(
      function.getInfo<MachineFunctionInfo>());
  return *reinterpret_cast<T *>(reinterpret_cast<char *>(info) + offset);
}

InfoLayout::InfoLayout(const MachineFunction &example) {
  LLVMContext context;
  Module module("", context);
  module.setDataLayout(example.getDataLayout());
  // A kernel with an LDS argument uses dynamic LDS.
  Function *kernel = Function::Create(
      FunctionType::get(Type::getVoidTy(context),
                        PointerType::get(context, AMDGPUAS::LOCAL_ADDRESS),
                        false),
      GlobalValue::ExternalLinkage, "probe", module);
  kernel->setCallingConv(CallingConv::AMDGPU_KERNEL);
  MachineFunction probe(*kernel, example.getTarget(), example.getSubtarget(),
                        example.getContext(), 0);
  probe.initTargetMachineFunctionInfo(example.getSubtarget());

  constexpr unsigned mark = 0x5eed;
  bool fits = !applyYAML(
      formatv("{{ldsSize: {0}, gdsSize: {1}, dynLDSAlign: 512, "
              "numWaveDispatchSGPRs: {2}, numWaveDispatchVGPRs: {3}, "
              "hasSpilledVGPRs: true, argumentInfo: {{"
              "kernargSegmentPtr: {{reg: $sgpr0_sgpr1}, "
              "workGroupIDX: {{reg: $sgpr2}}}",
              mark, mark + 1, mark + 2, mark + 3)
          .str(),
      probe);
  // The info is near the start of an allocator slab that is larger than this.
  constexpr size_t searched = 2048;
  auto find = [&](unsigned value, size_t within, size_t &found) {
    for (found = 0; found < searched; found += sizeof(unsigned))
      if (getRun<unsigned>(probe, found + within) == value)
        return true;
    return false;
  };
  fits = fits && find(mark, 0, sharedMemory) &&
         find(mark + 2, offsetof(RegisterCounts, dispatchSGPRs), counts);
  const auto &memory = getRun<SharedMemory>(probe, sharedMemory);
  const auto &run = getRun<RegisterCounts>(probe, counts);
  if (!fits || memory.gdsSize != mark + 1 || memory.dynamicAlignmentLog2 != 9 ||
      !memory.usesDynamicLDS || run.userSGPRs != 2 || run.systemSGPRs != 1 ||
      run.dispatchVGPRs != mark + 3 || run.hasSpilledSGPRs ||
      !run.hasSpilledVGPRs || run.spilledSGPRs || run.spilledVGPRs)
    counts = 0;
}

static const InfoLayout &getLayout(const MachineFunction &function) {
  static const InfoLayout layout(function);
  if (!layout.counts)
    reportFatalUsageError("this libLLVM lays out its AMDGPU function info in a "
                          "way that mlir-gcn does not know");
  return layout;
}

HiddenInfo HiddenInfo::of(const MachineFunction &function) {
  const InfoLayout &layout = getLayout(function);
  const auto &run = getRun<RegisterCounts>(function, layout.counts);
  return {run.userSGPRs,
          run.systemSGPRs,
          run.spilledSGPRs,
          run.spilledVGPRs,
          run.hasVariablesOnStack,
          run.realignsStack,
          getRun<SharedMemory>(function, layout.sharedMemory).usesDynamicLDS};
}

unsigned gcn::getLDSSize(const MachineFunction &function) {
  return getRun<SharedMemory>(function, getLayout(function).sharedMemory)
      .ldsSize;
}

void HiddenInfo::applyTo(MachineFunction &function) const {
  const InfoLayout &layout = getLayout(function);
  auto &run = getRun<RegisterCounts>(function, layout.counts);
  run.userSGPRs = userSGPRs;
  run.systemSGPRs = systemSGPRs;
  run.spilledSGPRs = spilledSGPRs;
  run.spilledVGPRs = spilledVGPRs;
  run.hasVariablesOnStack = hasVariablesOnStack;
  run.realignsStack = realignsStack;
  getRun<SharedMemory>(function, layout.sharedMemory).usesDynamicLDS =
      usesDynamicLDS;
}

//===----------------------------------------------------------------------===//
// YAML and attributes
//===----------------------------------------------------------------------===//

static mlir::Attribute toAttribute(mlir::Builder &builder, yaml::Node *node) {
  SmallString<32> storage;
  if (auto *mapping = dyn_cast<yaml::MappingNode>(node)) {
    mlir::NamedAttrList entries;
    for (yaml::KeyValueNode &entry : *mapping) {
      StringRef key = cast<yaml::ScalarNode>(entry.getKey())->getValue(storage);
      entries.append(key, toAttribute(builder, entry.getValue()));
    }
    return entries.getDictionary(builder.getContext());
  }
  if (auto *sequence = dyn_cast<yaml::SequenceNode>(node)) {
    SmallVector<mlir::Attribute> elements;
    for (yaml::Node &element : *sequence)
      elements.push_back(toAttribute(builder, &element));
    return builder.getArrayAttr(elements);
  }
  StringRef text = cast<yaml::ScalarNode>(node)->getValue(storage);
  if (int64_t number; !text.getAsInteger(10, number))
    return builder.getI64IntegerAttr(number);
  if (std::optional<bool> truth = yaml::parseBool(text))
    return builder.getBoolAttr(*truth);
  return builder.getStringAttr(text);
}

/// JSON is YAML too.
static json::Value toJSON(mlir::Attribute attr) {
  if (auto entries = dyn_cast<mlir::DictionaryAttr>(attr)) {
    json::Object object;
    for (mlir::NamedAttribute entry : entries)
      object[json::fixUTF8(entry.getName())] = toJSON(entry.getValue());
    return object;
  }
  if (auto elements = dyn_cast<mlir::ArrayAttr>(attr))
    return json::Array(map_range(elements, toJSON));
  if (auto truth = dyn_cast<mlir::BoolAttr>(attr))
    return truth.getValue();
  if (auto integer = dyn_cast<mlir::IntegerAttr>(attr))
    return integer.getValue().trySExtValue();
  if (auto text = dyn_cast<mlir::StringAttr>(attr))
    return json::fixUTF8(text);
  return "unreadable";
}

mlir::DictionaryAttr gcn::importFunctionInfo(const MachineFunction &function,
                                             mlir::MLIRContext *context) {
  std::unique_ptr<yaml::MachineFunctionInfo> info(
      function.getTarget().convertFuncInfoToYAML(function));
  std::string text;
  raw_string_ostream stream(text);
  yaml::Output output(stream);
  output << info;

  SourceMgr sources;
  yaml::Stream document(text, sources);
  mlir::Builder builder(context);
  mlir::NamedAttrList entries(cast<mlir::DictionaryAttr>(
      toAttribute(builder, document.begin()->getRoot())));
  entries.set(hiddenKey, FieldWriter::write(context, HiddenInfo::of(function)));
  return entries.getDictionary(context);
}

LogicalResult gcn::exportFunctionInfo(mlir::DictionaryAttr abi,
                                      MachineFunction &function,
                                      mlir::Location loc) {
  mlir::NamedAttrList entries(abi);
  auto hidden =
      dyn_cast_if_present<mlir::DictionaryAttr>(entries.erase(hiddenKey));
  if (!hidden)
    return emitError(loc, "the abi lacks its dictionary 'hidden'");
  HiddenInfo info;
  if (std::optional<std::string> field = FieldReader::read(hidden, info))
    return emitError(loc) << "cannot read 'hidden." << *field << "' of the abi";
  if (std::optional<std::string> problem = applyYAML(
          formatv("{0}", toJSON(entries.getDictionary(loc.getContext()))).str(),
          function))
    return emitError(loc) << "cannot read the abi: " << *problem;
  info.applyTo(function);
  return success();
}
