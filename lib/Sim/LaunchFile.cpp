//===- LaunchFile.cpp - Launches described in JSON ------------------------===//

#include "gcn/Sim/LaunchFile.h"

#include "Numbers.h"
#include "gcn/Support/FileReads.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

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
  Expected<uint64_t> readPointer(const json::Object &entry);
  Error storePointers(const json::Object &entry,
                      MutableArrayRef<uint8_t> bytes);
  Error readBuffer(const json::Object &entry, LaunchFile::Buffer &buffer);
  LaunchFile::Buffer &addBuffer(std::string title, std::string stem);
  Error readNamedBuffers(const json::Object &root);
  Expected<Argument> readArgument(const json::Value &value);
  Error readLaunch(const json::Object &root);

  StringRef folder;
  /// In the order of Launch::buffers.
  SmallVector<StringRef> names;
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

Expected<uint64_t> LaunchFileReader::readPointer(const json::Object &entry) {
  const StringRef *name = find(names, entry.getString("pointer"));
  if (name == names.end())
    return createStringError("\"pointer\" must name one of \"buffers\"");
  if (entry.get("offset") && !entry.getInteger("offset"))
    return createStringError("\"offset\" must be a number of bytes");
  return Launch::getBufferAddress(name - names.begin()) +
         entry.getInteger("offset").value_or(0);
}

Error LaunchFileReader::storePointers(const json::Object &entry,
                                      MutableArrayRef<uint8_t> bytes) {
  if (!entry.get("pointers"))
    return Error::success();
  const json::Array *list = entry.getArray("pointers");
  if (!list || !all_of(*list, [](auto &one) { return one.getAsObject(); }))
    return createStringError("\"pointers\" must be a list of objects");
  for (const json::Value &value : *list) {
    const json::Object &pointer = *value.getAsObject();
    if (Error error = checkKeys(pointer, {"at", "pointer", "offset"}))
      return error;
    int64_t at = pointer.getInteger("at").value_or(-1);
    if (at < 0 || uint64_t(at) + 8 > bytes.size())
      return createStringError("\"at\" must be the first of 8 bytes among " +
                               Twine(bytes.size()));
    Expected<uint64_t> address = readPointer(pointer);
    if (!address)
      return address.takeError();
    support::endian::write64le(&bytes[at], *address);
  }
  return Error::success();
}

LaunchFile::Buffer &LaunchFileReader::addBuffer(std::string title,
                                                std::string stem) {
  return *file.buffers.emplace_back(std::make_unique<LaunchFile::Buffer>(
      LaunchFile::Buffer{std::move(title), std::move(stem)}));
}

Error LaunchFileReader::readBuffer(const json::Object &entry,
                                   LaunchFile::Buffer &buffer) {
  if (Error error = checkKeys(entry, {"buffer", "expect", "rtol", "atol",
                                      "dtype", "check", "pointers"}))
    return error;
  if (Error error = readArray(entry, "buffer").moveInto(buffer.contents))
    return error;
  if (Error error = storePointers(entry, buffer.contents.bytes))
    return error;
  buffer.title += ", " + entry.getString("buffer")->str();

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
    return storePointers(entry, buffer.expected.bytes);
  }
  return Error::success();
}

Error LaunchFileReader::readNamedBuffers(const json::Object &root) {
  if (!root.get("buffers"))
    return Error::success();
  const json::Object *entries = root.getObject("buffers");
  if (!entries)
    return createStringError("\"buffers\" must map names to buffers");
  for (const auto &entry : *entries)
    names.push_back(entry.first);
  sort(names);
  for (StringRef name : names) {
    // It also names a file, beside those of the arguments.
    if (!Regex("^[A-Za-z_][A-Za-z0-9_]*$").match(name) ||
        Regex("^arg[0-9]+$").match(name))
      return createStringError("the name of buffer \"" + name +
                               "\" must be an identifier other than argN");
    LaunchFile::Buffer &buffer = addBuffer("buffer " + name.str(), name.str());
    const json::Object *entry = entries->getObject(name);
    if (Error error = readBuffer(entry ? *entry : json::Object(), buffer))
      return createStringError("buffer " + name + ": " +
                               toString(std::move(error)));
    file.launch.buffers.push_back({buffer.contents.bytes, buffer.title});
  }
  return Error::success();
}

Expected<Argument> LaunchFileReader::readArgument(const json::Value &value) {
  const json::Object *entry = value.getAsObject();
  if (entry && entry->get("buffer")) {
    std::string position = utostr(file.launch.arguments.size());
    LaunchFile::Buffer &buffer =
        addBuffer("argument " + position, "arg" + position);
    if (Error error = readBuffer(*entry, buffer))
      return error;
    return Argument::buffer(buffer.contents.bytes,
                            entry->getString("buffer")->str());
  }
  if (entry && entry->get("pointer")) {
    uint64_t address;
    if (Error error = checkKeys(*entry, {"pointer", "offset"}))
      return error;
    if (Error error = readPointer(*entry).moveInto(address))
      return error;
    return Argument::pointer(address);
  }
  if (entry && entry->get("bytes")) {
    Array array;
    if (Error error = checkKeys(*entry, {"bytes", "pointers"}))
      return error;
    if (Error error = readArray(*entry, "bytes").moveInto(array))
      return error;
    if (Error error = storePointers(*entry, array.bytes))
      return error;
    return Argument::bytes(array.bytes);
  }
  if (entry && entry->size() == 1) {
    StringRef key = entry->begin()->first;
    if (entry->getBoolean("null") == true)
      return Argument::null();
    if (is_contained(valueTypes, key))
      return readValue(key, entry->begin()->second);
  }
  return createStringError(
      "expected {\"buffer\": FILE}, {\"bytes\": FILE}, {\"pointer\": NAME}, "
      "{\"null\": true} or {TYPE: NUMBER}, with "
      "TYPE one of " +
      join(ArrayRef(valueTypes), ", "));
}

Error LaunchFileReader::readLaunch(const json::Object &root) {
  if (Error error = checkKeys(root, {"kernel", "grid", "block", "dynamic_lds",
                                     "targets", "buffers", "args"}))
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

  if (Error error = readNamedBuffers(root))
    return error;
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
          buffer->title +
          (buffer->tolerance ? ": " : ", must stay unchanged: ") + differences);
  }
  return mismatches;
}
