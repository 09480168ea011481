//===- Report.cpp - What a compile did ------------------------------------===//

#include "gcn/Driver/Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace gcn;

static SmallVector<std::pair<StringRef, uint64_t>>
listResources(const Resources &needs) {
  return {{"sgprs", needs.sgprs},
          {"vgprs", needs.vgprs},
          {"agprs", needs.agprs},
          {"spilled_sgprs", needs.spilledSGPRs},
          {"spilled_vgprs", needs.spilledVGPRs},
          {"scratch", needs.scratch},
          {"lds", needs.lds}};
}

static SmallVector<std::string> getRow(const FunctionReport &function) {
  SmallVector<std::string> row = {"", function.isel, function.regalloc};
  raw_string_ostream name(row.front());
  printEscapedString(function.name, name);
  for (auto [key, count] :
       listResources(function.resources.value_or(Resources())))
    row.push_back(function.resources ? utostr(count) : "-");
  SmallVector<std::string> fired;
  for (const auto &[rewrite, log] : function.rewrites)
    if (log.fired)
      fired.push_back(rewrite + " x" + utostr(log.fired));
  row.push_back(fired.empty() ? "-" : join(fired, ", "));
  return row;
}

void Report::printTable(raw_ostream &out) const {
  std::vector<SmallVector<std::string>> rows = {
      {"function", "isel", "regalloc"}};
  for (auto [key, count] : listResources({}))
    rows.front().push_back(key.str());
  rows.front().push_back("rewrites");
  append_range(rows, map_range(functions, getRow));

  SmallVector<size_t> widths(rows.front().size() - 1);
  for (const auto &row : rows)
    for (auto [width, cell] : zip(widths, row))
      width = std::max(width, cell.size());
  out << "target " << chip << (features.empty() ? "" : " ") << features << '\n';
  for (const auto &row : rows) {
    for (auto [width, cell] : zip(widths, row))
      (out << cell).indent(width + 2 - cell.size());
    out << row.back() << '\n';
  }
}

static void printFunction(json::OStream &json, const FunctionReport &function) {
  json.attribute("name", json::fixUTF8(function.name));
  json.attribute("kernel", function.isKernel);
  json.attribute("isel", function.isel);
  json.attribute("regalloc", function.regalloc);
  if (function.resources)
    for (auto [key, count] : listResources(*function.resources))
      json.attribute(key, count);
  json::Object rewrites;
  for (const auto &[rewrite, log] : function.rewrites) {
    json::Object declined;
    for (const auto &[reason, count] : log.declined)
      declined[reason] = count;
    rewrites[rewrite] =
        json::Object{{"fired", log.fired}, {"declined", std::move(declined)}};
  }
  json.attribute("rewrites", std::move(rewrites));
}

void Report::printJSON(raw_ostream &out) const {
  json::OStream json(out, /*IndentSize=*/2);
  json.object([&] {
    json.attribute("chip", chip);
    json.attribute("features", json::fixUTF8(features));
    json.attributeArray("functions", [&] {
      for (const FunctionReport &function : functions)
        json.object([&] { printFunction(json, function); });
    });
  });
  out << '\n';
}
