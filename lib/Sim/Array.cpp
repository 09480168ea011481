//===- Array.cpp - NumPy arrays, and their comparison ---------------------===//

#include "gcn/Sim/Array.h"

#include "Numbers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Regex.h"

#include <cmath>

using namespace llvm;
using namespace gcn::sim;

static constexpr StringLiteral magic = "\x93NUMPY";
static constexpr unsigned maxShownDifferences = 8;

/// The text that the first group of `pattern` matches after `key`.
static std::optional<StringRef> findEntry(StringRef header, StringRef key,
                                          StringRef pattern) {
  SmallVector<StringRef, 2> groups;
  if (!Regex(("['\"]" + key + "['\"] *: *" + pattern).str())
           .match(header, &groups))
    return std::nullopt;
  return groups[1];
}

static void convertFromFortranOrder(Array &array) {
  std::vector<uint8_t> ordered(array.bytes.size());
  for (size_t to = 0; to < array.size(); ++to) {
    size_t rest = to, from = 0;
    for (uint64_t extent : reverse(array.shape)) {
      from = from * extent + rest % extent;
      rest /= extent;
    }
    std::copy_n(&array.bytes[from * array.elementBytes], array.elementBytes,
                &ordered[to * array.elementBytes]);
  }
  array.bytes = std::move(ordered);
}

/// Splits a file into its header and its data.
static Expected<std::pair<StringRef, StringRef>> splitNpy(StringRef contents) {
  if (contents.starts_with("PK"))
    return createStringError("this is an .npz archive: save one array with "
                             "numpy.save");
  if (!contents.consume_front(magic) || contents.size() < 6)
    return createStringError("this is not a .npy file");
  unsigned version = uint8_t(contents[0]), lengthBytes = version == 1 ? 2 : 4;
  if (version < 1 || version > 3)
    return createStringError("unknown .npy version " + Twine(version));
  uint32_t length = 0;
  memcpy(&length, contents.data() + 2, lengthBytes);
  contents = contents.drop_front(2 + lengthBytes);
  if (length > contents.size())
    return createStringError("the .npy header is cut short");
  return std::pair(contents.take_front(length), contents.drop_front(length));
}

Expected<Array> Array::parseNpy(StringRef contents) {
  auto pieces = splitNpy(contents);
  if (!pieces)
    return pieces.takeError();
  auto [header, data] = *pieces;
  auto type = findEntry(header, "descr", "['\"]([^'\"]*|\\[)");
  auto order = findEntry(header, "fortran_order", "(True|False)");
  auto shape = findEntry(header, "shape", "\\(([0-9, L]*)\\)");
  if (!order || !shape)
    return createStringError("the .npy header is malformed");
  if (!type || !Regex("^[<>|=](b1|[iu][1248]|f[248])$").match(*type))
    return createStringError("the element type '" + type.value_or("record") +
                             "' is not a boolean, an integer or a float of up "
                             "to 64 bits");

  Array array;
  array.kind = (*type)[1];
  array.elementBytes = (*type)[2] - '0';
  uint64_t size = array.elementBytes;
  SmallVector<StringRef> extents;
  SplitString(*shape, extents, ", L");
  for (StringRef text : extents) {
    if (text.getAsInteger(10, array.shape.emplace_back()) ||
        array.shape.size() > 64)
      return createStringError("the .npy header is malformed");
    size = SaturatingMultiply(size, array.shape.back());
  }
  if (size != data.size())
    return createStringError(array.describe() + " takes " + Twine(size) +
                             " bytes, but the file holds " +
                             Twine(data.size()));

  array.bytes.assign(data.bytes_begin(), data.bytes_end());
  if (type->front() == '>')
    for (auto at = array.bytes.begin(); at != array.bytes.end();
         at += array.elementBytes)
      std::reverse(at, at + array.elementBytes);
  if (*order == "True")
    convertFromFortranOrder(array);
  return array;
}

static std::string joinNumbers(ArrayRef<uint64_t> numbers) {
  return join(map_range(numbers, [](uint64_t n) { return utostr(n); }), ", ");
}

void Array::writeNpy(raw_ostream &os) const {
  std::string header = std::string("{'descr': '<") + kind +
                       utostr(elementBytes) +
                       "', 'fortran_order': False, 'shape': (" +
                       joinNumbers(shape) + (shape.size() == 1 ? ",)}" : ")}");
  // The data starts at a multiple of 64 bytes.
  size_t prefix = magic.size() + 4;
  header.resize(alignTo(prefix + header.size() + 1, 64) - prefix, ' ');
  header.back() = '\n';
  os << magic << char(1) << char(0) << char(header.size())
     << char(header.size() >> 8) << header << toStringRef(bytes);
}

std::string Array::describe() const {
  std::string type = kind == 'f' ? "float" : kind == 'i' ? "int" : "uint";
  type = kind == 'b' ? "bool" : type + utostr(8 * elementBytes);
  return type + "[" + joinNumbers(shape) + "]";
}

static Type getType(const Array &array) {
  if (array.isBFloat)
    return bf16;
  return {array.kind == 'f'   ? Type::Float
          : array.kind == 'i' ? Type::Signed
                              : Type::Unsigned,
          uint8_t(8 * array.elementBytes)};
}

static uint64_t getElement(const Array &array, size_t index) {
  uint64_t bits = 0;
  memcpy(&bits, &array.bytes[index * array.elementBytes], array.elementBytes);
  return bits;
}

static bool isClose(Type type, uint64_t got, uint64_t want,
                    Tolerance tolerance) {
  double distance, size;
  if (type.isFloat()) {
    double x = widenFloat(got, type), y = widenFloat(want, type);
    if (!std::isfinite(x) || !std::isfinite(y))
      return std::isnan(x) && std::isnan(y);
    distance = std::abs(x - y);
    size = std::abs(y);
  } else {
    // Subtract as integers: a double cannot tell large neighbours apart.
    uint64_t bias = type.kind == Type::Signed ? type.getSignBit() : 0;
    distance = double(AbsoluteDifference(got ^ bias, want ^ bias));
    size = double(AbsoluteDifference(want ^ bias, bias));
  }
  return distance <= tolerance.absolute + tolerance.relative * size;
}

static void printElement(raw_ostream &os, Type type, uint64_t bits) {
  if (type.isFloat())
    os << format("%.*g", type.bits == 64 ? 17 : 9, widenFloat(bits, type));
  else if (type.kind == Type::Signed)
    os << signExtend(bits, type.bits);
  else
    os << bits;
  os << " (" << format_hex(bits, 2 + type.bits / 4) << ')';
}

std::string gcn::sim::compare(const Array &got, const Array &want,
                              std::optional<Tolerance> tolerance) {
  if (got.bytes == want.bytes)
    return {};
  Type type = getType(got);
  std::string lines;
  raw_string_ostream os(lines);
  size_t count = 0;
  for (size_t index = 0; index < got.size(); ++index) {
    uint64_t a = getElement(got, index), b = getElement(want, index);
    if (a == b || (tolerance && isClose(type, a, b, *tolerance)) ||
        ++count > maxShownDifferences)
      continue;
    std::vector<uint64_t> position(got.shape.size());
    for (size_t axis = position.size(), rest = index; axis--;) {
      position[axis] = rest % got.shape[axis];
      rest /= got.shape[axis];
    }
    os << "  [" << joinNumbers(position) << "]: got ";
    printElement(os, type, a);
    os << ", expected ";
    printElement(os, type, b);
    os << '\n';
  }
  if (!count)
    return {};
  return utostr(count) + " of " + utostr(got.size()) + " elements differ\n" +
         lines;
}
