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

static void reset(History &history) {
  history.entries.clear();
  history.past = nullptr;
  history.sequence = nullptr;
}

void Shadow::clear() {
  pages.clear();
  page = nullptr;
  pageNumber = ~uint64_t(0);
  if (histories.empty())
    histories.push_back(std::make_unique<History>());
  unused.clear();
  for (Id id = 1; id < histories.size(); ++id) {
    reset(*histories[id]);
    unused.push_back(id);
  }
  links.assign(histories.size(), {});
  // The empty history is never freed.
  links[0].uses = ~uint64_t(0) / 2;
}

void Shadow::openPage(uint64_t number) {
  pageNumber = number;
  page = &pages[number];
  if (!page->cells)
    page->cells = std::make_unique<Id[]>(pageSize >> page->log2CellSize);
}

void Shadow::splitCells(unsigned log2CellSize) {
  assert(log2CellSize < page->log2CellSize && "cells only get smaller");
  unsigned shift = page->log2CellSize - log2CellSize;
  unsigned numCells = pageSize >> page->log2CellSize;
  auto cells = std::make_unique<Id[]>(numCells << shift);
  for (unsigned i = 0; i < numCells; ++i)
    if (Id id = page->cells[i]) {
      std::fill_n(&cells[i << shift], 1u << shift, id);
      links[id].uses += (1u << shift) - 1;
    }
  *page = {std::move(cells), log2CellSize};
}

Shadow::Id Shadow::copy(Id old) {
  if (unused.empty()) {
    unused.push_back(histories.size());
    histories.push_back(std::make_unique<History>());
    links.emplace_back();
  }
  Id id = unused.back();
  unused.pop_back();
  *histories[id] = *histories[old];
  return id;
}

void Shadow::hold(Id id) {
  ++links[id].uses;
  touched.push_back(id);
}

/// A history that only `cells` have is its own successor.
Shadow::Id Shadow::startNext(Id old, ArrayRef<Id> cells, bool keepsValue) {
  Id id = old;
  if (links[old].uses != uint64_t(count(cells, old))) {
    id = copy(old);
    links[old].next[keepsValue] = id;
    hold(old);
  }
  // Another lane of the same instruction adds nothing, unless it is the first
  // to change the value.
  links[id].next[true] = id;
  links[id].next[false] = keepsValue ? 0 : id;
  hold(id);
  return id;
}

const History &Shadow::getHistory(uint64_t address) {
  if (address / pageSize != pageNumber)
    openPage(address / pageSize);
  return *histories[page->cells[address % pageSize >> page->log2CellSize]];
}

void Shadow::finishInstruction() {
  for (Id id : touched) {
    links[id].next[false] = links[id].next[true] = 0;
    if (--links[id].uses)
      continue;
    reset(*histories[id]);
    unused.push_back(id);
  }
  touched.clear();
}
