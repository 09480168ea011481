//===- LaunchFile.cpp - Launches described in JSON ------------------------===//

#include "gcn/Sim/LaunchFile.h"

#include "Numbers.h"
#include "gcn/Support/FileReads.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <cmath>

using namespace llvm;
using namespace gcn::sim;

/// LLVM's JSON parser recurses once for each level.
static constexpr unsigned maxBrackets = 5000;

static constexpr StringRef valueTypes[] = {"i8",   "i16", "i32", "i64",
                                           "bf16", "f16", "f32", "f64"};

/// A misspelt key would otherwise turn a check off in silence.
static Error checkKeys(const json::Object &object, ArrayRef<StringRef> known) {
  for (const auto &entry : object)
    if (!is_contained(known, StringRef(entry.first)))
      return createStringError("unknown key \"" + StringRef(entry.first) +
                               "\"; expected one of " + join(known, ", "));
  return Error::success();
}

static std::optional<uint32_t> getCount(const json::Value &value) {
  std::optional<int64_t> number = value.getAsInteger();
  return number && isUInt<32>(*number) ? std::optional<uint32_t>(*number)
                                       : std::nullopt;
}

static Error readExtents(const json::Object &root, StringRef key,
                         std::array<uint32_t, 3> &extents) {
  const json::Array *list = root.getArray(key);
  if (!list || list->empty() || list->size() > 3 ||
      !all_of(*list, [](const json::Value &value) {
        return getCount(value).value_or(0) != 0;
      }))
    return createStringError("\"" + key +
                             "\" must be a list of one to three positive "
                             "32-bit integers");
  for (size_t i = 0; i < list->size(); ++i)
    extents[i] = *getCount((*list)[i]);
  return Error::success();
}

static Expected<Argument> readValue(StringRef key, const json::Value &value) {
  Type type = Type::parse(key.upper()).value();
  std::optional<uint64_t> bits;
  if (type.isFloat()) {
    if (std::optional<double> number = value.getAsNumber()) {
      bits = narrowFloat(*number, type);
      if (!std::isfinite(widenFloat(*bits, type)))
        bits.reset();
    }
  } else if (auto natural = value.getAsUINT64()) {
    if (isUIntN(type.bits, *natural))
      bits = natural;
  } else if (auto number = value.getAsInteger()) {
    if (isIntN(type.bits, *number) || isUIntN(type.bits, *number))
      bits = number;
  }
  if (!bits)
    return createStringError("\"" + key + "\" must be " +
                             (type.isFloat() ? "a number" : "an integer") +
                             " that fits " + Twine(unsigned(type.bits)) +
                             " bits");
  return Argument::bytes(
      {reinterpret_cast<const uint8_t *>(&*bits), size_t(type.bits / 8)});
}

namespace gcn::sim {
class LaunchFileReader {
public:
  explicit LaunchFileReader(StringRef folder) : folder(folder) {}

  Error read(StringRef text);
  LaunchFile file;

private:
  Expected<Array> readArray(const json::Object &entry, StringRef key);
  Expected<Argument> readBuffer(const json::Object &entry);
  Expected<Argument> readArgument(const json::Value &value);
  Error readLaunch(const json::Object &root);

  StringRef folder;
};
} // namespace gcn::sim

Expected<Array> LaunchFileReader::readArray(const json::Object &entry,
                                            StringRef key) {
  std::optional<StringRef> name = entry.getString(key);
  if (!name)
    return createStringError("\"" + key + "\" must name a .npy file");
  SmallString<128> path(sys::path::is_absolute(*name) ? "" : folder);
  sys::path::append(path, *name);
  // A device or a pipe might never end.
  if (sys::fs::exists(path) && !sys::fs::is_regular_file(path))
    return createFileError(path, createStringError("this is not a file"));
  noteFileRead(path);
  auto contents = MemoryBuffer::getFile(path);
  if (!contents)
    return createFileError(path, contents.getError());
  Expected<Array> array = Array::parseNpy((*contents)->getBuffer());
  if (!array)
    return createFileError(path, array.takeError());
  if (entry.get("dtype")) {
    if (entry.getString("dtype") != "bf16" || array->kind != 'u' ||
        array->elementBytes != 2)
      return createStringError(
          "\"dtype\" can only be \"bf16\", for arrays of uint16");
    array->isBFloat = true;
  }
  return array;
}

Expected<Argument> LaunchFileReader::readBuffer(const json::Object &entry) {
  if (Error error = checkKeys(
          entry, {"buffer", "expect", "rtol", "atol", "dtype", "check"}))
    return error;
  auto &buffer =
      *file.buffers.emplace_back(std::make_unique<LaunchFile::Buffer>());
  if (Error error = readArray(entry, "buffer").moveInto(buffer.contents))
    return error;
  buffer.argument = file.launch.arguments.size();
  buffer.name = entry.getString("buffer")->str();

  Tolerance tolerance;
  for (auto [key, bound] : {std::pair("rtol", &tolerance.relative),
                            std::pair("atol", &tolerance.absolute)}) {
    if (!entry.get(key))
      continue;
    *bound = entry.getNumber(key).value_or(-1);
    if (*bound < 0 || !std::isfinite(*bound) || !entry.get("expect"))
      return createStringError("\"" + Twine(key) +
                               "\" must be a number of at least 0, beside "
                               "\"expect\"");
  }
  const Array &got = buffer.contents, &want = buffer.expected;
  if (entry.get("check")) {
    if (entry.getBoolean("check") != false || entry.get("expect"))
      return createStringError(
          "\"check\" can only be false, and not beside \"expect\"");
    buffer.isChecked = false;
  } else if (!entry.get("expect")) {
    buffer.expected = got;
  } else {
    buffer.tolerance = tolerance;
    if (Error error = readArray(entry, "expect").moveInto(buffer.expected))
      return error;
    if (got.kind != want.kind || got.elementBytes != want.elementBytes ||
        got.size() != want.size())
      return createStringError("the buffer is " + got.describe() +
                               ", but the expected array is " +
                               want.describe());
  }
  return Argument::buffer(buffer.contents.bytes, buffer.name);
}

Expected<Argument> LaunchFileReader::readArgument(const json::Value &value) {
  const json::Object *entry = value.getAsObject();
  if (entry && entry->get("buffer"))
    return readBuffer(*entry);
  if (entry && entry->size() == 1) {
    StringRef key = entry->begin()->first;
    if (entry->getBoolean("null") == true)
      return Argument::null();
    if (is_contained(valueTypes, key))
      return readValue(key, entry->begin()->second);
  }
  return createStringError(
      "expected {\"buffer\": FILE}, {\"null\": true} or {TYPE: NUMBER}, with "
      "TYPE one of " +
      join(ArrayRef(valueTypes), ", "));
}

Error LaunchFileReader::readLaunch(const json::Object &root) {
  if (Error error = checkKeys(
          root, {"kernel", "grid", "block", "dynamic_lds", "targets", "args"}))
    return error;
  Launch &launch = file.launch;
  launch.kernel = root.getString("kernel").value_or("").str();
  if (launch.kernel.empty())
    return createStringError("\"kernel\" must name the kernel");
  if (Error error = readExtents(root, "grid", launch.grid))
    return error;
  if (Error error = readExtents(root, "block", launch.block))
    return error;
  if (const json::Value *bytes = root.get("dynamic_lds")) {
    if (!getCount(*bytes))
      return createStringError("\"dynamic_lds\" must be a number of bytes");
    launch.dynamicLds = *getCount(*bytes);
  }
  json::Path::Root unused;
  if (const json::Value *targets = root.get("targets");
      targets && !fromJSON(*targets, launch.targets, unused))
    return createStringError("\"targets\" must be a list of names");

  const json::Array *arguments = root.getArray("args");
  if (!arguments)
    return createStringError("\"args\" must be a list");
  for (const json::Value &value : *arguments) {
    Expected<Argument> argument = readArgument(value);
    if (!argument)
      return createStringError("argument " + Twine(launch.arguments.size()) +
                               ": " + toString(argument.takeError()));
    launch.arguments.push_back(std::move(*argument));
  }
  return Error::success();
}

Error LaunchFileReader::read(StringRef text) {
  text.consume_front("\xef\xbb\xbf");
  if (text.contains('\0') || !json::isUTF8(text))
    return createStringError("the file is not UTF-8 text: save it as UTF-8");
  if (text.count('[') + text.count('{') > maxBrackets)
    return createStringError("the file has more than " + Twine(maxBrackets) +
                             " lists and objects");
  Expected<json::Value> root = json::parse(text);
  if (!root)
    return createStringError("malformed JSON: " + toString(root.takeError()));
  if (!root->getAsObject())
    return createStringError("a launch file must hold one JSON object");
  return readLaunch(*root->getAsObject());
}

Expected<LaunchFile> LaunchFile::read(StringRef path) {
  noteFileRead(path);
  auto text = MemoryBuffer::getFile(path);
  if (!text)
    return createFileError(path, text.getError());
  LaunchFileReader reader(sys::path::parent_path(path));
  if (Error error = reader.read((*text)->getBuffer()))
    return createFileError(path, std::move(error));
  return std::move(reader.file);
}

std::vector<std::string> LaunchFile::findMismatches() const {
  std::vector<std::string> mismatches;
  for (const std::unique_ptr<Buffer> &buffer : buffers) {
    if (!buffer->isChecked)
      continue;
    std::string differences =
        compare(buffer->contents, buffer->expected, buffer->tolerance);
    if (!differences.empty())
      mismatches.push_back(
          "argument " + utostr(buffer->argument) + ", " + buffer->name +
          (buffer->tolerance ? ": " : ", must stay unchanged: ") + differences);
  }
  return mismatches;
}
