//===- HTML.cpp - The report as one page ----------------------------------===//
//
// All text that comes from the input goes through escape(), and only between
// tags. The page's policy forbids scripts and requests besides.
//
//===----------------------------------------------------------------------===//

#include "Figures.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace gcn;

static constexpr StringLiteral pageHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1000px; margin: 2em auto; padding: 0 1em; }
h2 { margin-top: 2em; border-top: 1px solid #8886; padding-top: 1em; overflow-wrap: anywhere; }
h3 { font-size: 1em; margin: 1.5em 0 .4em; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .2em .6em; border-bottom: 1px solid #8884; text-align: left; }
th { font-weight: 600; white-space: nowrap; }
.number { text-align: right; }
tr:target { background: #fc04; }
svg { width: 100%; min-width: 640px; font-size: 12px; }
svg text { fill: currentColor; pointer-events: none; }
svg line { stroke: #8885; }
svg path { fill: none; stroke: currentColor; stroke-width: 1.8; pointer-events: none; }
svg rect { fill: transparent; }
svg rect.labelled { fill: #8882; stroke: Canvas; }
svg rect:hover { fill: #fc06; }
.vgprs { color: #d55e00; } .agprs { color: #009e73; } .sgprs { color: #2f86d0; }
</style>
)";

static std::string escape(StringRef text) {
  std::string escaped;
  raw_string_ostream out(escaped);
  printHTMLEscaped(json::fixUTF8(text), out);
  return escaped;
}

static std::string getPlace(StringRef file, unsigned line) {
  return escape(sys::path::filename(file)) + ":" + utostr(line);
}

namespace {
/// A table, which is closed when this goes out of scope.
class Table {
public:
  /// A heading that starts with `#` is over numbers.
  Table(raw_ostream &out, ArrayRef<std::string> headings) : out(out) {
    out << "<div class=scroll><table>\n<tr>";
    for (StringRef heading : headings) {
      isNumber.push_back(heading.consume_front("#"));
      out << (isNumber.back() ? "<th class=number>" : "<th>") << heading;
    }
  }
  ~Table() { out << "\n</table></div>\n"; }

  /// The cells are HTML.
  void addRow(ArrayRef<std::string> cells, StringRef id = "") {
    out << "\n<tr" << (id.empty() ? "" : " id=") << id << '>';
    for (auto [cell, isRight] : zip_equal(cells, isNumber))
      out << (isRight ? "<td class=number>" : "<td>") << cell;
  }

private:
  raw_ostream &out;
  SmallVector<bool> isNumber;
};

struct Series {
  StringLiteral name, label;
  unsigned LiveRegisters::*count;
};

constexpr Series allSeries[] = {{"sgprs", "SGPRs", &LiveRegisters::sgprs},
                                {"vgprs", "VGPRs", &LiveRegisters::vgprs},
                                {"agprs", "AGPRs", &LiveRegisters::agprs}};

/// Live registers over instructions, on bands for the source lines.
class Plot {
public:
  Plot(raw_ostream &out, const CodeSummary &code, size_t function)
      : out(out), code(code), function(function) {
    for (const Series &series : allSeries)
      top = std::max(top, getPeak(series));
    top = alignTo(top, std::max(ticks, bit_floor(top) / 4));
  }

  void print() {
    out << "<p>";
    for (const Series &series : allSeries)
      if (unsigned peak = getPeak(series))
        out << formatv("<b class={0}>&#9473; {1}</b> peak {2} &emsp;",
                       series.name, series.label, peak);
    out << formatv("<div class=scroll><svg viewBox='0 0 {0} {1}' role=img "
                   "aria-label='Live registers along the code'>\n",
                   left + width + 20, margin + height + 58);
    printBands();
    printAxes();
    for (const Series &series : allSeries)
      if (getPeak(series))
        printSeries(series);
    out << "</svg></div>\n";
  }

private:
  static constexpr unsigned left = 40, margin = 10, width = 940, height = 220;
  static constexpr unsigned ticks = 4;

  double getX(size_t instruction) const {
    return left + double(width) * instruction / code.pressure.size();
  }
  double getY(unsigned count) const {
    return margin + height - double(height) * count / top;
  }
  unsigned getPeak(const Series &series) const {
    unsigned peak = 0;
    for (const CodeSummary::Point &point : code.pressure)
      peak = std::max(peak, point.live.*series.count);
    return peak;
  }

  void printAxes() {
    for (unsigned count = 0; count <= top; count += top / ticks)
      out << formatv("<line x1={0} x2={1} y1={2:f1} y2={2:f1} /><text x={3} "
                     "y={2:f1} dy=4 text-anchor=end>{4}</text>\n",
                     left, left + width, getY(count), left - 6, count);
    size_t size = code.pressure.size();
    for (size_t at = 0; at <= size; at += bit_ceil(divideCeil(size, 12)))
      out << formatv("<text x={0:f1} y={1} text-anchor=middle>{2}</text>\n",
                     getX(at), margin + height + 36, at);
    if (!code.lines.empty())
      out << formatv("<text x={0} y={1} text-anchor=end>line</text>\n",
                     left - 6, margin + height + 15);
    out << formatv("<text x={0} y={1} text-anchor=middle>instruction</text>\n",
                   left + width / 2, margin + height + 54);
  }

  void printSeries(const Series &series) {
    unsigned last = code.pressure.front().live.*series.count;
    out << formatv("<path class={0} d='M{1} {2:f1}", series.name, left,
                   getY(last));
    for (auto [at, point] : enumerate(code.pressure))
      if (unsigned count = point.live.*series.count;
          std::exchange(last, count) != count)
        out << formatv("H{0:f1}V{1:f1}", getX(at), getY(count));
    out << 'H' << left + width << "' />\n";
  }

  /// An instruction without a line, such as a wait, does not end a band.
  void printBands() {
    std::optional<unsigned> line;
    size_t start = 0;
    for (auto [at, point] : enumerate(code.pressure)) {
      if (!point.line || point.line == line)
        continue;
      if (line)
        printBand(*line, start, at);
      line = point.line;
      start = at;
    }
    if (line)
      printBand(*line, start, code.pressure.size());
  }

  void printBand(unsigned index, size_t start, size_t end) {
    const SourceLine &line = code.lines[index];
    double x = getX(start), span = getX(end) - x;
    bool hasRoom = span >= 7.5 * utostr(line.line).size() + 2;
    out << formatv("<a href=#f{0}-{1}><title>{2}:{3} {4}</title><rect {5}"
                   "x={6:f1} y={7} width={8:f1} height={9} /></a>",
                   function, index, escape(sys::path::filename(line.file)),
                   line.line, escape(line.text),
                   hasRoom ? "class=labelled " : "", x, margin, span,
                   height + 20);
    if (hasRoom)
      out << formatv("<text x={0:f1} y={1} text-anchor=middle>{2}</text>",
                     x + span / 2, margin + height + 15, line.line);
    out << '\n';
  }

  raw_ostream &out;
  const CodeSummary &code;
  size_t function;
  unsigned top = ticks;
};
} // namespace

static void printOverview(raw_ostream &out,
                          ArrayRef<FunctionReport> functions) {
  SmallVector<std::string> headings = {"function", "isel", "regalloc"};
  for (auto [key, count] : listResources({}))
    headings.push_back("#" + join(split(key, '_'), "<br>"));
  headings.append({"#waves", "limit"});
  Table table(out, headings);
  for (auto [index, function] : enumerate(functions)) {
    SmallVector<std::string> row = {
        formatv("<a href=#f{0}>{1}</a>", index, escape(function.name)),
        function.isel, function.regalloc};
    appendFigures(row, function);
    table.addRow(row);
  }
}

static void printOccupancy(raw_ostream &out, const FunctionReport &function) {
  std::optional<Occupancy> occupancy = function.getOccupancy();
  if (!occupancy)
    return;
  const CodeSummary &code = *function.code;
  out << formatv("<p>Occupancy is <b>{0} of {1}</b> waves on each SIMD, with "
                 "workgroups of {2} threads.",
                 occupancy->waves, getMaxWaves(*code.chip), code.threads);
  if (occupancy->limit == Occupancy::Limit::VectorRegisters)
    out << formatv(" Vector registers limit it: the kernel has {0}, and one "
                   "more wave leaves each {1}.",
                   countVectorRegisters(*code.chip, function.resources->vgprs,
                                        function.resources->agprs),
                   getVectorBudget(*code.chip, occupancy->waves + 1));
  else if (occupancy->limit != Occupancy::Limit::Hardware)
    out << " The limit is " << getSpelling(occupancy->limit) << '.';
  if (code.usesDynamicLDS)
    out << " LDS that a launch adds can lower it.";
  out << '\n';
}

static void printMix(raw_ostream &out, const CodeSummary &code) {
  SmallVector<std::string> headings, counts;
  for (const auto &[kind, count] : code.mix) {
    headings.push_back("#" + kind);
    counts.push_back(utostr(count));
  }
  Table(out << "<h3>Instructions</h3>\n", headings).addRow(counts);
}

static void printSpills(raw_ostream &out, ArrayRef<SpillReport> spills) {
  if (spills.empty())
    return;
  Table table(out << "<h3>Spills</h3>\n",
              {"value from", "to", "#bytes", "#stores", "#reloads"});
  for (const SpillReport &spill : spills)
    table.addRow({spill.line ? getPlace(spill.file, spill.line) : "-",
                  spill.home, utostr(spill.bytes), utostr(spill.stores),
                  utostr(spill.reloads)});
}

static void printRewrites(raw_ostream &out, const FunctionReport &function) {
  if (function.rewrites.empty())
    return;
  Table table(out << "<h3>Rewrites</h3>\n", {"rewrite", "#fired", "declined"});
  for (const auto &[name, log] : function.rewrites) {
    SmallVector<std::string> reasons;
    for (const auto &[reason, count] : log.declined)
      reasons.push_back(utostr(count) + " &times; " + escape(reason));
    table.addRow({escape(name), utostr(log.fired), join(reasons, "<br>")});
  }
}

static void printLines(raw_ostream &out, const CodeSummary &code,
                       size_t function) {
  if (code.lines.empty()) {
    out << "<p>The input has no source lines for this code.\n";
    return;
  }
  Table table(out << "<h3>Source lines, with the most registers live</h3>\n",
              {"line", "#instructions", "#sgprs", "#vgprs", "#agprs", "text"});
  for (auto [index, line] : enumerate(code.lines))
    table.addRow({getPlace(line.file, line.line), utostr(line.instructions),
                  utostr(line.peak.sgprs), utostr(line.peak.vgprs),
                  utostr(line.peak.agprs),
                  "<code>" + escape(line.text) + "</code>"},
                 formatv("f{0}-{1}", function, index).str());
}

void Report::printHTML(raw_ostream &out) const {
  std::string title = "Code for " + escape(chip) + " " + escape(features);
  out << pageHead << "<title>" << title << "</title>\n<h1>" << title
      << "</h1>\n";
  printOverview(out, functions);
  out << "<p>Scratch is in bytes for each lane, and LDS in bytes for each "
         "workgroup.\n";
  for (auto [index, function] : enumerate(functions)) {
    out << formatv("<h2 id=f{0}>{1}</h2>\n", index, escape(function.name));
    printOccupancy(out, function);
    if (!function.iselReason.empty())
      out << "<p>LLVM selected it: " << escape(function.iselReason) << '\n';
    if (!function.regallocReason.empty())
      out << "<p>LLVM allocated it: " << escape(function.regallocReason)
          << '\n';
    bool hasPressure = function.code && !function.code->pressure.empty();
    if (hasPressure)
      Plot(out << "<h3>Register pressure</h3>\n", *function.code, index)
          .print();
    if (function.code)
      printMix(out, *function.code);
    printSpills(out, function.spills);
    printRewrites(out, function);
    if (hasPressure)
      printLines(out, *function.code, index);
  }
  out << "</html>\n";
}
