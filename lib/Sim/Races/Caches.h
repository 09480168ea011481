//===- Caches.h - Which waves share which caches ----------------*- C++ -*-===//
//
// What a chip's caches and queues guarantee, and what the cache-policy bits of
// an instruction ask of them. docs/simulator-races.md names the sources.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_RACES_CACHES_H
#define GCN_LIB_SIM_RACES_CACHES_H

#include "../CodeObject.h"
#include "../WaitCounters.h"

namespace gcn::sim {

class Builder;

/// The caches that can hold a stale copy.
enum class Cache : uint8_t {
  /// The vector cache of a compute unit.
  Unit,
  /// One that a workgroup shares but the device does not: gfx11's L1, or one of
  /// several L2s.
  Shared,
  Scalar
};
inline constexpr unsigned numCaches = 3;

struct CacheLayout {
  explicit CacheLayout(const Kernel &kernel);

  /// A workgroup may span compute units: WGP mode, or tgsplit.
  bool spansUnits;
  /// The vector memory instructions of a workgroup take effect in the order of
  /// their issue, with no wait.
  bool keepsVectorOrder;
  /// A store stays in one of several L2s until a write-back.
  bool needsWriteBack;
  /// A write-back stays behind the wave's stores, and the wave's loads behind
  /// an invalidation of L2, with no wait.
  bool keepsControlOrder;
};

/// The waves with which an access is coherent.
enum class Scope : uint8_t { Unit, Workgroup, Device };

/// What the machine code shows of whether the source had an atomic here.
enum class Atomicity : uint8_t {
  /// Too wide to be one.
  None,
  Unlikely,
  /// A relaxed atomic has the same code as a plain access.
  Possible,
  Certain
};

/// What an instruction does to LDS, or to global memory.
struct MemoryOperation {
  enum class Action : uint8_t { Read, Write, Update };

  static MemoryOperation inLds(Action action, unsigned bytes);
  /// Reads the cache policy of the instruction being built.
  static MemoryOperation inGlobal(Builder &builder, Action action,
                                  unsigned bytes, bool isScalar = false);

  bool writes() const { return action != Action::Read; }

  Action action = Action::Read;
  Counter counter = Counter::Lds;
  Scope scope = Scope::Workgroup;
  Atomicity atomicity = Atomicity::None;
  bool isLds = true;
  /// The wave learns what memory held.
  bool returns = false;
  /// Part of a copy between global memory and LDS, which the wave's own later
  /// accesses can overtake.
  bool isDetached = false;

  bool isScalar() const { return counter == Counter::Scalar; }
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_RACES_CACHES_H
