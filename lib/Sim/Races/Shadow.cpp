//===- Shadow.cpp - The past accesses of each byte ------------------------===//

#include "Shadow.h"

using namespace llvm;
using namespace gcn::sim;

ReleaseSequence::ReleaseSequence(AccessRef access, Ref rest)
    : write(std::move(access)), earlier(std::move(rest)) {
  // A wave's later write tells all that its earlier one does.
  if (earlier && !earlier->release && earlier->write->wave == write->wave)
    earlier = earlier->earlier;
}

/// A loop, because a sequence may be longer than the stack is deep.
ReleaseSequence::~ReleaseSequence() {
  while (earlier && earlier->UseCount() == 1)
    earlier = Ref(std::move(earlier->earlier));
}

const Knowledge &ReleaseSequence::getRelease() {
  if (release)
    return *release;
  Knowledge all;
  for (ReleaseSequence *link = this; link; link = link->earlier.get())
    all.join(link->release ? *link->release : link->write->getRelease());
  release = std::make_unique<Knowledge>(std::move(all));
  earlier = nullptr;
  return *release;
}

void Shadow::clear() {
  pages.clear();
  lastPage = nullptr;
  records.clear();
  records.push_back(std::make_unique<Record>());
  // The empty history is never freed.
  records[0]->uses = ~uint64_t(0) / 2;
  unused.clear();
  touched.clear();
}

Shadow::Id *Shadow::getCells(uint64_t address) {
  if (!lastPage || address / pageSize != lastPageNumber) {
    lastPageNumber = address / pageSize;
    std::unique_ptr<Id[]> &page = pages[lastPageNumber];
    if (!page)
      page = std::make_unique<Id[]>(pageSize);
    lastPage = page.get();
  }
  return lastPage + address % pageSize;
}

Shadow::Id Shadow::findNext(Id old, bool keepsValue, Advance advance) {
  if (unused.empty()) {
    unused.push_back(records.size());
    records.push_back(std::make_unique<Record>());
  }
  Id id = unused.back();
  unused.pop_back();
  Record &from = *records[old], &to = *records[id];
  advance(from.history, to.history);
  from.next[keepsValue] = id;
  // Another lane of the same instruction adds nothing, unless it is the first
  // to change the value.
  to.next[true] = id;
  to.next[false] = keepsValue ? 0 : id;
  for (Id kept : {old, id}) {
    ++records[kept]->uses;
    touched.push_back(kept);
  }
  return id;
}

void Shadow::update(uint64_t address, unsigned bytes, bool keepsValue,
                    Advance advance) {
  while (bytes) {
    Id *cells = getCells(address), old = cells[0];
    unsigned limit = std::min<uint64_t>(bytes, pageSize - address % pageSize);
    Record &from = *records[old];
    Id next = from.next[keepsValue];
    if (!next)
      next = findNext(old, keepsValue, advance);
    unsigned count = 0;
    while (count < limit && cells[count] == old)
      cells[count++] = next;
    from.uses -= count;
    records[next]->uses += count;
    address += count;
    bytes -= count;
  }
}

void Shadow::inspect(uint64_t address, unsigned bytes,
                     function_ref<void(const History &)> visit) {
  Id previous = 0;
  for (unsigned i = 0; i < bytes; ++i)
    if (Id id = *getCells(address + i); id != std::exchange(previous, id))
      visit(records[id]->history);
}

void Shadow::finishInstruction() {
  for (Id id : touched) {
    Record &record = *records[id];
    record.next[false] = record.next[true] = 0;
    if (--record.uses)
      continue;
    record.history.entries.clear();
    record.history.overwritten = nullptr;
    record.history.sequence = nullptr;
    unused.push_back(id);
  }
  touched.clear();
}
