//===- Operations.cpp - Find an operation by its opcode name --------------===//

#include "Operations.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace gcn::sim;

namespace {
struct Entry {
  const OperationRow *row;
  StringRef type;
};
} // namespace

static std::string replace(StringRef text, StringRef from, StringRef to) {
  size_t at = text.find(from);
  if (at == StringRef::npos)
    return text.str();
  return (text.take_front(at) + to + text.drop_front(at + from.size())).str();
}

static const StringMap<Entry> &getEntries() {
  static const StringMap<Entry> entries = [] {
    StringMap<Entry> result(1024);
    for (auto rows : {getIntegerOperations(), getFloatOperations()})
      for (const OperationRow &row : rows) {
        SmallVector<StringRef> types;
        StringRef(row.types).split(types, ' ');
        for (StringRef name : split(row.names, ' '))
          for (StringRef type : types)
            result[replace(name, "*", type)] = {&row, type};
      }
    return result;
  }();
  return entries;
}

static std::optional<Operation> lookUp(StringRef name) {
  auto found = getEntries().find(name);
  if (found == getEntries().end())
    return std::nullopt;
  auto [row, star] = found->second;
  Operation operation = {row->compute, row->spread, row->traits};
  for (StringRef word : split(row->signature, ' ')) {
    auto [spelling, shift] = word.split('@');
    Type type = Type::parse(spelling == "*" ? star : spelling).value();
    if (operation.result.kind == Type::None) {
      operation.result = type;
      continue;
    }
    shift.getAsInteger(10, operation.shifts[operation.numSources]);
    operation.sources[operation.numSources++] = type;
  }
  return operation;
}

/// `name` is a predicate and a type: NLT_F32.
static std::optional<Operation> lookUpComparison(StringRef name) {
  auto [predicate, type] = name.split('_');
  if (predicate == "CLASS")
    return lookUp(name);
  bool isNegated = predicate != "NE" && predicate.consume_front("N");
  int relations = StringSwitch<int>(predicate)
                      .Case("F", 0)
                      .Case("LT", Less)
                      .Case("EQ", Equal)
                      .Case("LE", Less | Equal)
                      .Case("GT", Greater)
                      .Cases({"LG", "NE"}, Less | Greater)
                      .Case("GE", Greater | Equal)
                      .Case("O", Less | Equal | Greater)
                      .Case("U", Unordered)
                      .Cases({"T", "TRU"}, 15)
                      .Default(-1);
  std::optional<Operation> operation = lookUp(("COMPARE_" + type).str());
  if (!operation || relations < 0)
    return std::nullopt;
  operation->immediate = isNegated ? relations ^ 15 : relations;
  if (!operation->sources[0].isFloat() &&
      (relations == Equal || relations == (Less | Greater)))
    operation->spread = Spread::Equality;
  return operation;
}

std::optional<Operation> gcn::sim::findOperation(StringRef name,
                                                 bool isScalar) {
  if (name.consume_front("CMP_") || name.consume_front("CMPX_"))
    return lookUpComparison(name);
  // Newer chips have renamed some operations without changing them.
  std::string plain = name.str();
  for (StringRef part : {"_NC_", "_NUM_"})
    plain = replace(plain, part, "_");
  plain = replace(plain, "_OP_SEL", "");

  std::optional<Operation> operation;
  if (isScalar && (operation = lookUp("S_" + plain)))
    return operation;
  if ((operation = lookUp(plain)))
    return operation;
  if ((operation = lookUp(replace(plain, "REV_", "_"))))
    operation->reversed = true;
  return operation;
}
