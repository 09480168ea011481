//===- Footprint.cpp - The bytes that a thread has used -------------------===//

#include "Footprint.h"
#include "Memory.h"

using namespace llvm;
using namespace gcn::sim;

bool Snapshot::canCover(const GlobalMemory &memory) {
  SmallVector<std::pair<const uint8_t *, const uint8_t *>> ranges;
  for (const GlobalMemory::Region &region : memory.getRegions())
    ranges.emplace_back(region.bytes.begin(), region.bytes.end());
  sort(ranges);
  return adjacent_find(ranges, [](auto a, auto b) {
           return a.second > b.first;
         }) == ranges.end();
}

void Snapshot::savePage(unsigned region, uint64_t page) {
  std::lock_guard lock(mutex);
  if (auto [saved, isNew] = pages.try_emplace({region, page}); isNew)
    saved->second = memory.getRegions()[region]
                        .bytes.drop_front(page * pageSize)
                        .take_front(pageSize);
}

void Snapshot::restore() const {
  for (const auto &[key, bytes] : pages)
    copy(bytes, &memory.getRegions()[key.first].bytes[key.second * pageSize]);
}

void Footprint::openPage(Key key) {
  std::unique_ptr<Page> &page = pages[key];
  if (!page)
    page = std::make_unique<Page>();
  lastKey = key;
  last = page.get();
}

bool Footprint::disturbs(const Footprint &other) const {
  for (const auto &[key, page] : pages)
    if (auto same = other.pages.find(key);
        page->isWritten && same != other.pages.end())
      for (auto [written, read, writtenToo] :
           zip_equal(page->bits[true], same->second->bits[false],
                     same->second->bits[true]))
        if (written & (read | writtenToo))
          return true;
  return false;
}
