//===- Report.cpp - What a compile did ------------------------------------===//

#include "gcn/Report/Report.h"
#include "Figures.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace gcn;

std::optional<Occupancy> FunctionReport::getOccupancy() const {
  if (!isKernel || !resources || !code)
    return std::nullopt;
  return gcn::getOccupancy(*code->chip,
                           {resources->sgprs, resources->vgprs,
                            resources->agprs, resources->lds, code->threads});
}

StringRef gcn::getSpelling(Occupancy::Limit limit) {
  switch (limit) {
  case Occupancy::Limit::Hardware:
    return "hardware";
  case Occupancy::Limit::VectorRegisters:
    return "vgprs";
  case Occupancy::Limit::SGPRs:
    return "sgprs";
  case Occupancy::Limit::LDS:
    return "lds";
  case Occupancy::Limit::Workgroups:
    return "workgroups";
  }
  llvm_unreachable("unknown limit");
}

SmallVector<std::pair<StringRef, uint64_t>>
gcn::listResources(const Resources &needs) {
  return {{"sgprs", needs.sgprs},
          {"vgprs", needs.vgprs},
          {"agprs", needs.agprs},
          {"spilled_sgprs", needs.spilledSGPRs},
          {"spilled_vgprs", needs.spilledVGPRs},
          {"scratch", needs.scratch},
          {"lds", needs.lds}};
}

void gcn::appendFigures(SmallVectorImpl<std::string> &row,
                        const FunctionReport &function) {
  for (auto [key, count] :
       listResources(function.resources.value_or(Resources())))
    row.push_back(function.resources ? utostr(count) : "-");
  std::optional<Occupancy> occupancy = function.getOccupancy();
  row.push_back(occupancy ? utostr(occupancy->waves) : "-");
  row.push_back(occupancy ? getSpelling(occupancy->limit).str() : "-");
}

static SmallVector<std::string> getRow(const FunctionReport &function) {
  SmallVector<std::string> row = {"", function.isel, function.regalloc};
  raw_string_ostream name(row.front());
  printEscapedString(function.name, name);
  appendFigures(row, function);
  SmallVector<std::string> fired;
  for (const auto &[rewrite, log] : function.rewrites)
    if (log.fired)
      fired.push_back(rewrite + " x" + utostr(log.fired));
  row.push_back(fired.empty() ? "-" : join(fired, ", "));
  return row;
}

/// What is too long for a column.
static void printNotes(raw_ostream &out, const FunctionReport &function) {
  auto start = [&]() -> raw_ostream & {
    printEscapedString(function.name, out);
    return out << ": ";
  };
  if (function.code) {
    start() << "instructions:";
    ListSeparator comma(",");
    for (const auto &[kind, count] : function.code->mix)
      if (count)
        out << comma << ' ' << count << ' ' << kind;
    out << '\n';
  }
  if (function.getOccupancy() && function.code->usesDynamicLDS)
    start() << "the waves do not count LDS that a launch adds\n";
  if (!function.iselReason.empty())
    start() << "LLVM selected it: " << function.iselReason << '\n';
  if (!function.regallocReason.empty())
    start() << "LLVM allocated it: " << function.regallocReason << '\n';
  for (const SpillReport &spill : function.spills) {
    start() << spill.bytes << " bytes spilled to " << spill.home << ", "
            << spill.stores << " stores, " << spill.reloads << " reloads";
    if (spill.line)
      out << ", from " << spill.file << ':' << spill.line;
    out << '\n';
  }
  for (const auto &[rewrite, log] : function.rewrites)
    for (const auto &[reason, count] : log.declined)
      start() << rewrite << " declined x" << count << ": " << reason << '\n';
}

void Report::printTable(raw_ostream &out) const {
  std::vector<SmallVector<std::string>> rows = {
      {"function", "isel", "regalloc"}};
  for (auto [key, count] : listResources({}))
    rows.front().push_back(key.str());
  rows.front().append({"waves", "limit", "rewrites"});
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
  for (const FunctionReport &function : functions)
    printNotes(out, function);
}

void Report::printStatistics(raw_ostream &out) const {
  std::map<std::string, unsigned> counts;
  for (const FunctionReport &function : functions) {
    for (const auto &[rewrite, log] : function.rewrites) {
      counts[rewrite + " fired"] += log.fired;
      for (const auto &[reason, count] : log.declined)
        counts[rewrite + " declined: " + reason] += count;
    }
    for (const auto &[rule, count] : function.rules)
      counts["select: the rule " + rule + " fired"] += count;
  }
  out << "... Pass statistics report ...\n";
  for (const auto &[what, count] : counts)
    out << "  (S) " << format_decimal(count, 6) << ' ' << what << '\n';
}

/// One number for each instruction, on one line.
static void printSeries(json::OStream &json, StringRef key,
                        const CodeSummary &code,
                        unsigned LiveRegisters::*bank) {
  json.attributeBegin(key);
  json.rawValue([&](raw_ostream &out) {
    interleaveComma(code.pressure, out << '[',
                    [&](const auto &point) { out << point.live.*bank; });
    out << ']';
  });
  json.attributeEnd();
}

static void printCode(json::OStream &json, const CodeSummary &code) {
  json.attribute("dynamic_lds", code.usesDynamicLDS);
  json.attributeObject("instructions", [&] {
    for (const auto &[kind, count] : code.mix)
      json.attribute(kind, count);
  });
  if (code.pressure.empty())
    return;
  json.attributeObject("pressure", [&] {
    printSeries(json, "sgprs", code, &LiveRegisters::sgprs);
    printSeries(json, "vgprs", code, &LiveRegisters::vgprs);
    printSeries(json, "agprs", code, &LiveRegisters::agprs);
  });
  json.attributeArray("lines", [&] {
    for (const SourceLine &line : code.lines)
      json.value(json::Object{{"file", json::fixUTF8(line.file)},
                              {"line", line.line},
                              {"instructions", line.instructions},
                              {"sgprs", line.peak.sgprs},
                              {"vgprs", line.peak.vgprs},
                              {"agprs", line.peak.agprs}});
  });
}

static void printFunction(json::OStream &json, const FunctionReport &function) {
  json.attribute("name", json::fixUTF8(function.name));
  json.attribute("kernel", function.isKernel);
  json.attribute("isel", function.isel);
  json.attribute("regalloc", function.regalloc);
  if (!function.iselReason.empty())
    json.attribute("isel_reason", json::fixUTF8(function.iselReason));
  if (!function.regallocReason.empty())
    json.attribute("regalloc_reason", json::fixUTF8(function.regallocReason));
  json.attributeArray("spills", [&] {
    for (const SpillReport &spill : function.spills)
      json.value(json::Object{{"file", json::fixUTF8(spill.file)},
                              {"line", spill.line},
                              {"home", spill.home},
                              {"bytes", spill.bytes},
                              {"stores", spill.stores},
                              {"reloads", spill.reloads}});
  });
  if (function.resources)
    for (auto [key, count] : listResources(*function.resources))
      json.attribute(key, count);
  if (std::optional<Occupancy> occupancy = function.getOccupancy())
    json.attribute(
        "occupancy",
        json::Object{{"waves", occupancy->waves},
                     {"max_waves", getMaxWaves(*function.code->chip)},
                     {"limit", getSpelling(occupancy->limit)}});
  if (function.code)
    printCode(json, *function.code);
  json::Object rewrites;
  for (const auto &[rewrite, log] : function.rewrites) {
    json::Object declined;
    for (const auto &[reason, count] : log.declined)
      declined[reason] = count;
    rewrites[json::fixUTF8(rewrite)] =
        json::Object{{"fired", log.fired}, {"declined", std::move(declined)}};
  }
  json.attribute("rewrites", std::move(rewrites));
  json.attributeObject("rules", [&] {
    for (const auto &[rule, count] : function.rules)
      json.attribute(json::fixUTF8(rule), count);
  });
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
