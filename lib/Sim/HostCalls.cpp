//===- HostCalls.cpp - The host as a kernel's printer ---------------------===//

#include "HostCalls.h"
#include "Wave.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace gcn::sim;

/// As the device libraries lay it out. The stacks are linked by the index of a
/// packet, with a count above it, and end at 0.
struct HostCalls::Mailbox {
  /// More than a workgroup has waves.
  static constexpr unsigned numPackets = 64;

  struct Header {
    uint64_t next, activeLanes;
    uint32_t service, isReady;
  };

  uint64_t headersAddress, payloadsAddress, doorbellAddress;
  uint64_t freeStack, readyStack, indexMask;
  /// An HSA signal without an event, so that no interrupt is sent.
  uint64_t doorbell[8];
  Header headers[numPackets];
  uint64_t payloads[numPackets][maxLanes][8];
};

HostCalls::HostCalls(GlobalMemory &memory)
    : storage(sizeof(Mailbox) / 8), undefined(storage.size()) {
  static_assert(sizeof(Mailbox) <= hostCallBytes);
  auto &box = *reinterpret_cast<Mailbox *>(storage.data());
  box.headersAddress = hostCallBase + offsetof(Mailbox, headers);
  box.payloadsAddress = hostCallBase + offsetof(Mailbox, payloads);
  box.doorbellAddress = hostCallBase + offsetof(Mailbox, doorbell);
  box.freeStack = box.indexMask = Mailbox::numPackets - 1;
  for (unsigned index = 1; index < Mailbox::numPackets; ++index)
    box.headers[index].next = index - 1;
  memory.add({hostCallBase,
              {reinterpret_cast<uint8_t *>(&box), sizeof(box)},
              "the buffer for host calls",
              /*writable=*/true,
              reinterpret_cast<uint8_t *>(undefined.data())});
}

void HostCalls::serve(Wave &wave) {
  constexpr unsigned printService = 2;
  auto &box = *reinterpret_cast<Mailbox *>(storage.data());
  auto &unknown = *reinterpret_cast<Mailbox *>(undefined.data());
  for (uint64_t next = std::exchange(box.readyStack, 0); next;) {
    unsigned index = next % Mailbox::numPackets;
    Mailbox::Header &header = box.headers[index];
    // A kernel that has damaged the stack must not keep this loop running.
    if (!std::exchange(header.isReady, 0))
      return;
    if (header.service != printService)
      return wave.fail(FaultKind::Unsupported,
                       "the simulator lacks the host's service " +
                           Twine(header.service));
    forEachLane(header.activeLanes, [&](unsigned lane) {
      receive(wave, box.payloads[index][lane]);
      fill(unknown.payloads[index][lane], 0);
    });
    next = header.next;
  }
}

/// The first word says which message the others continue. The answer takes its
/// place: the same for the next packet, or at the end printf's result.
void HostCalls::receive(Wave &wave, MutableArrayRef<uint64_t> words) {
  constexpr uint64_t begins = 1, ends = 2, lengthShift = 5, numberShift = 8;
  uint64_t &control = words[0];
  if (control & begins)
    control = (control & lowBits(numberShift) & ~begins) | ++lastMessage
                                                               << numberShift;
  auto message = messages.try_emplace(control >> numberShift).first;
  append_range(message->second, words.slice(1, control >> lengthShift & 7));
  if (!(control & ends))
    return;
  // The message's first word chooses the stream.
  std::string text =
      message->second.empty()
          ? ""
          : formatMessage(ArrayRef(message->second).drop_front());
  wave.group.outcome.printed += text;
  control = text.size();
  messages.erase(message);
}

static StringRef takeString(ArrayRef<uint64_t> &words) {
  StringRef text =
      StringRef(reinterpret_cast<const char *>(words.data()), 8 * words.size())
          .take_until([](char one) { return !one; });
  words = words.drop_front(std::min(words.size(), text.size() / 8 + 1));
  return text;
}

static uint64_t takeWord(ArrayRef<uint64_t> &words) {
  return words.empty() ? 0 : words.consume_front();
}

std::string gcn::sim::formatMessage(ArrayRef<uint64_t> words) {
  // The host's printf gets nothing that this does not match, such as %n, or a
  // width of gigabytes.
  constexpr int maxWidth = 9999;
  static const Regex conversion(
      "^%([-+ #0]*)([0-9]{0,4}|\\*)(\\.([0-9]{0,4}|\\*))?(hh|h|ll|l|j|z|t|L)?"
      "([%diouxXcspeEfFgGaA])");
  std::string text;
  raw_string_ostream out(text);
  for (StringRef rest = takeString(words); !rest.empty();) {
    SmallVector<StringRef> parts;
    if (rest[0] != '%' || !conversion.match(rest, &parts)) {
      out << rest[0];
      rest = rest.drop_front();
      continue;
    }
    rest = rest.drop_front(parts[0].size());
    auto getCount = [&](StringRef digits, int absent) {
      if (digits == "*")
        return std::clamp(int(takeWord(words)), -maxWidth, maxWidth);
      int count;
      return digits.getAsInteger(10, count) ? absent : count;
    };
    int width = getCount(parts[2], 0);
    int precision = getCount(parts[4], parts[3].empty() ? -1 : 0);
    StringRef size = parts[5], kind = parts[6];
    auto print = [&](StringRef length, auto value) {
      out << format(("%" + parts[1] + "*.*" + length + kind).str().c_str(),
                    width, precision, value);
    };
    if (kind == "%")
      out << kind;
    else if (kind == "s")
      print("", takeString(words).str().c_str());
    else if (kind == "p")
      print("", bit_cast<void *>(takeWord(words)));
    else if (kind == "c")
      print("", int(takeWord(words)));
    else if (!StringRef("diouxX").contains(kind))
      print("", asDouble(takeWord(words)));
    else if (size.empty() || size[0] == 'h')
      print(size, int(takeWord(words)));
    else
      print("ll", static_cast<long long>(takeWord(words)));
  }
  return text;
}
