//===- Table.cpp - Two sides of a rewrite on the same inputs --------------===//

#include "Table.h"
#include "Operations.h"
#include "gcn/Sim/Simulator.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::fuzz;

/// A launch tries only one value of a uniform input.
static constexpr unsigned launches = 8, launchesIfUniform = 64;
static constexpr unsigned columnAlignment = 16;

APInt fuzz::drawBits(unsigned width, Random &random) {
  static const std::map<unsigned, std::vector<APInt>> edges = [] {
    LLVMContext context;
    std::map<unsigned, std::vector<APInt>> all;
    for (Type *type : getTypes(context))
      if (!type->isVectorTy())
        append_range(all[type->getScalarSizeInBits()], getEdgeValues(type));
    return all;
  }();
  unsigned kind = random.below(10);
  if (auto found = edges.find(width); kind < 4 && found != edges.end())
    return random.pick(found->second);
  if (kind < 7)
    return APInt(64, random.below(width + 2)).zextOrTrunc(width);
  if (kind == 7 && width == 32)
    return drawBits(16, random).concat(drawBits(16, random));
  return random.getBits(width);
}

APInt Table::Column::read(ArrayRef<uint8_t> row, unsigned element) const {
  APInt bits(elementBits, 0);
  LoadIntFromMemory(bits, &row[offset + element * elementBits / 8],
                    elementBits / 8);
  return bits;
}

std::string Table::Column::print(ArrayRef<uint8_t> row) const {
  SmallVector<std::string> parts;
  for (unsigned element : seq(elements))
    parts.push_back("0x" + toString(read(row, element), 16, /*Signed=*/false));
  return join(parts, " ");
}

std::optional<unsigned> Table::add(std::vector<Column> &columns,
                                   Column column) {
  auto getEnd = [](const Column &one) {
    return one.offset + one.elements * one.elementBits / 8;
  };
  if (!columns.empty())
    column.offset = alignTo(getEnd(columns.back()), columnAlignment);
  if (getEnd(column) > rowBytes)
    return std::nullopt;
  return columns.emplace_back(std::move(column)).offset;
}

std::string Table::compareRows(ArrayRef<uint8_t> row, ArrayRef<uint8_t> left,
                               ArrayRef<uint8_t> right) const {
  for (const Column &output : outputs)
    for (unsigned element : seq(output.elements)) {
      APInt a = output.read(left, element), b = output.read(right, element);
      if (a == b || (output.format && APFloat(*output.format, a).isNaN() &&
                     APFloat(*output.format, b).isNaN()))
        continue;
      std::string text;
      for (const Column &input : inputs)
        text += input.name + " = " + input.print(row) + ", ";
      return formatv("{0}{1} should be {2}, and is {3}", text, output.name,
                     output.print(left), output.print(right));
    }
  return "";
}

static Expected<std::vector<uint8_t>> run(StringRef object,
                                          std::vector<uint8_t> input,
                                          uint64_t mask, unsigned lanes) {
  std::vector<uint8_t> output(input.size(), Case::filler);
  sim::Launch launch = {Table::kernelName.str(), {1, 1, 1}, {lanes, 1, 1}};
  launch.arguments = {sim::Argument::buffer(input),
                      sim::Argument::buffer(output),
                      sim::Argument::untyped(&mask)};
  sim::Options options;
  options.findRaces = false;
  options.threads = 1;
  Expected<sim::Outcome> outcome =
      sim::simulate(arrayRefFromStringRef(object), launch, options);
  if (!outcome)
    return outcome.takeError();
  if (const std::optional<sim::Fault> &fault = outcome->fault)
    return createStringError(fault->message + ", at " + fault->instruction);
  return output;
}

Expected<std::string> Table::findCounterexample(StringRef left, StringRef right,
                                                const Target &target) const {
  unsigned lanes = target.waveSize;
  auto getRow = [](ArrayRef<uint8_t> buffer, size_t lane) {
    return buffer.slice(lane * rowBytes, rowBytes);
  };
  bool hasUniform =
      any_of(inputs, [](const Column &input) { return input.isUniform; });
  bool hasRun = false;
  Random random(0);
  for (unsigned turn : seq(hasUniform ? launchesIfUniform : launches)) {
    std::vector<uint8_t> rows(size_t{lanes} * rowBytes);
    for (const Column &input : inputs)
      for (unsigned element : seq(input.elements)) {
        APInt bits;
        for (size_t lane : seq(lanes)) {
          if (!lane || !input.isUniform)
            bits = drawBits(input.elementBits, random);
          unsigned bytes = input.elementBits / 8;
          StoreIntToMemory(
              bits,
              &rows[lane * rowBytes + input.offset + size_t{element} * bytes],
              bytes);
        }
      }
    uint64_t mask =
        needsAllLanes || turn % 2 == 0 ? ~uint64_t{0} : random.getBits();
    mask &= maskTrailingOnes<uint64_t>(lanes);
    for (unsigned lane : seq(lanes))
      if (isDefined && !isDefined(getRow(rows, lane)))
        mask &= ~(uint64_t{1} << lane);
    if (!mask)
      continue;

    hasRun = true;
    Expected<std::vector<uint8_t>> wanted = run(left, rows, mask, lanes);
    if (!wanted)
      return wanted.takeError();
    Expected<std::vector<uint8_t>> got = run(right, rows, mask, lanes);
    if (!got)
      return toString(got.takeError());
    for (unsigned lane : seq(lanes))
      if (std::string difference = compareRows(
              getRow(rows, lane), getRow(*wanted, lane), getRow(*got, lane));
          !difference.empty())
        return formatv("in lane {0}, with EXEC {1:x}: {2}", lane, mask,
                       difference);
  }
  if (!hasRun)
    return createStringError("its result is undefined for all inputs");
  return "";
}
