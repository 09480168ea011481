//===- ProfilePage.cpp - Profiles as one HTML page ------------------------===//

#include "Profile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace gcn::sim;

static constexpr StringLiteral head = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>Modelled cycles</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 14px system-ui, sans-serif; margin: 1em 2em; color: #222; background: #fff }
main { display: flex; gap: 2.5em } section { flex: 1; min-width: 0 }
h1 { font-size: 20px; overflow-wrap: anywhere } h2 { font-size: 16px; margin-top: 1.5em }
table { border-collapse: collapse; width: 100% } .rows { max-height: 32em; overflow: auto }
th { text-align: left; position: sticky; top: 0; background: #eee }
td, th { padding: 1px 8px; white-space: nowrap } td { font: 12px monospace }
td.n { text-align: right } tr:target, tbody tr:hover { background: #fff3bf }
tr { scroll-margin-top: 4em } svg { width: 100% } svg text { font: 11px sans-serif }
.u0 { fill: #868e96 } .u1 { fill: #2b8a3e } .u2 { fill: #1971c2 } .u3 { fill: #862e9c }
.u4 { fill: #e67700 } .u5 { fill: #0c8599 } .stall { fill: #e03131 } .late { opacity: .12 }
</style><main>
)";

/// By Unit, and then the wave's stalls.
static constexpr StringLiteral laneNames[] = {
    "other", "scalar", "vector", "matrix", "LDS", "memory", "stalled"};

static std::string escape(StringRef text) {
  std::string escaped;
  raw_string_ostream out(escaped);
  printHTMLEscaped(json::fixUTF8(text), out);
  return escaped;
}

namespace {
class Column {
public:
  Column(const Profile &profile, unsigned number, raw_ostream &out)
      : profile(profile), number(number), out(out) {}
  /// `span` is the number of cycles that a timeline's width stands for.
  void print(uint64_t span);

private:
  const Part &find(uint64_t address) const {
    return *partition_point(profile.instructions, [&](const Part &one) {
      return one.first < address;
    });
  }
  std::string quote(StringRef line);
  void printParts(StringRef title, ArrayRef<Part> parts);
  void printTimeline(uint64_t span);
  void printTrip();

  const Profile &profile;
  unsigned number;
  raw_ostream &out;
  StringMap<SmallVector<std::string, 0>> sources;
};
} // namespace

/// FILE:LINE, with that line's text if the file is at hand.
std::string Column::quote(StringRef line) {
  auto [file, digits] = line.rsplit(':');
  auto [source, isNew] = sources.try_emplace(file);
  if (isNew && sys::fs::is_regular_file(file))
    if (auto text = MemoryBuffer::getFile(file))
      for (StringRef one : split((*text)->getBuffer(), '\n'))
        source->second.push_back(one.trim().take_front(100).str());
  size_t at = 0;
  digits.getAsInteger(10, at);
  return escape(line.substr(line.rfind('/') + 1)) +
         (at - 1 < source->second.size() ? " " + escape(source->second[at - 1])
                                         : "");
}

void Column::printParts(StringRef title, ArrayRef<Part> parts) {
  if (parts.empty())
    return;
  out << "<h2>" << title
      << "</h2><div class=rows><table><thead><tr><th>time<th>waits for<th>LDS "
         "conflicts<th>matrix pipe<th>where<tbody>\n";
  for (const Part &part : parts) {
    double cycles = std::max<uint64_t>(part.getCycles(), 1);
    out << formatv("<tr><td class=n>{0:P1}<td>",
                   cycles / std::max<uint64_t>(profile.whole.getCycles(), 1));
    for (auto [activity, spent] : drop_begin(enumerate(part.cycles)))
      if (spent >= cycles / 20)
        out << formatv("{0} {1:P0} ", getSpelling(Activity(activity)),
                       spent / cycles);
    out << "<td class=n>" << part.conflictCycles << "<td class=n>";
    if (part.matrixCycles && part.text.empty())
      out << formatv("{0:P0}", profile.getMatrixUse(part));
    out << "<td>";
    if (part.first)
      out << formatv("{0:x} {1} ", part.first, escape(part.text));
    out << quote(part.first ? StringRef(part.sourceLocation).rsplit(':').first
                            : part.sourceLocation)
        << '\n';
  }
  out << "</table></div>\n";
}

void Column::printTimeline(uint64_t span) {
  constexpr double margin = 50, width = 750, height = 18;
  constexpr unsigned lanes = std::size(laneNames), ticks = 4;
  uint64_t start = profile.trip.front().reached;
  out << formatv("<svg viewBox='0 0 {0} {1}' role=img aria-label='Each unit "
                 "over one trip'>\n",
                 margin + width, (lanes + 1) * height);
  for (auto [lane, name] : enumerate(laneNames))
    out << formatv("<text y={0}>{1}</text>", lane * height + 12, name);
  for (unsigned tick = 0; tick <= ticks; ++tick)
    out << formatv("<text x={0} y={1} text-anchor={2}>{3}</text>",
                   margin + width * tick / ticks, lanes * height + 12,
                   tick == ticks ? "end" : "start", span * tick / ticks);
  auto bar = [&](unsigned lane, uint64_t from, uint64_t to,
                 const Twine &style) {
    out << formatv(
        "<rect class='{0}' x={1:F1} y={2} width={3:F1} height={4} />",
        style.str(), margin + width * (from - start) / span, lane * height,
        std::max(width * (to - from) / span - 0.3, 0.6), height - 3);
  };
  for (auto [index, issued] : enumerate(profile.trip)) {
    auto lane = unsigned(issued.unit);
    bool isAccess = issued.unit == Unit::Lds || issued.unit == Unit::Memory;
    uint64_t next = index + 1 < profile.trip.size()
                        ? profile.trip[index + 1].reached
                        : issued.issued + 1;
    out << formatv("<a href=#t{0}-{1}><title>{2}</title>", number, index,
                   escape(find(issued.address).text));
    if (isAccess)
      bar(lane, issued.issued, issued.done, "late u" + Twine(lane));
    bar(lane, issued.issued, issued.unit == Unit::Matrix ? issued.done : next,
        "u" + Twine(lane));
    if (issued.issued > issued.reached && issued.stall != Activity::MatrixPipe)
      bar(lanes - 1, issued.reached, issued.issued, "stall");
    out << "</a>\n";
  }
  out << "</svg>\n";
}

void Column::printTrip() {
  out << "<div "
         "class=rows><table><thead><tr><th>cycle<th>stall<th>instruction<th>"
         "source<tbody>\n";
  for (auto [index, issued] : enumerate(profile.trip)) {
    const Part &instruction = find(issued.address);
    out << formatv("<tr id=t{0}-{1}><td class=n>{2}<td>", number, index,
                   issued.issued - profile.trip.front().reached);
    if (issued.issued > issued.reached)
      out << issued.issued - issued.reached << ' ' << getSpelling(issued.stall);
    out << "<td>" << escape(instruction.text) << "<td>"
        << quote(StringRef(instruction.sourceLocation).rsplit(':').first)
        << '\n';
  }
  out << "</table></div>\n";
}

static uint64_t getLength(const Profile &profile) {
  return profile.trip.empty()
             ? 1
             : profile.trip.back().issued + 1 - profile.trip.front().reached;
}

void Column::print(uint64_t span) {
  out << formatv("<section><h1>{0}</h1><p>{1:N} modelled cycles, {2:N} "
                 "instructions, {3} waves on the compute unit at once.\n",
                 escape(profile.name), profile.stats.cycles,
                 profile.stats.instructions, profile.stats.residentWaves);
  printParts("Loops", profile.loops);
  if (!profile.trip.empty()) {
    out << formatv("<h2>{0}: {1:N} cycles</h2><p>Pale bars are accesses in "
                   "flight. Click a bar for its instruction.\n",
                   profile.loops.empty() ? "The first wave"
                                         : "One trip of the hottest loop",
                   getLength(profile));
    printTimeline(span);
    printTrip();
  }
  printParts("Source lines", profile.lines);
  printParts("Instructions", profile.instructions);
  out << "</section>\n";
}

void gcn::sim::printHTML(ArrayRef<Profile> profiles, raw_ostream &out) {
  out << head;
  uint64_t span = 1;
  for (const Profile &profile : profiles)
    span = std::max(span, getLength(profile));
  for (auto [number, profile] : enumerate(profiles))
    Column(profile, number, out).print(span);
  out << "</main></html>\n";
}
