//===- LaneBuilder.h - Code that knows its wave -----------------*- C++ -*-===//

#ifndef GCN_LIB_FRONTEND_MLIR_LANEBUILDER_H
#define GCN_LIB_FRONTEND_MLIR_LANEBUILDER_H

#include "Expansion.h"

namespace gcn::frontend {

/// Positions and counts are i32. Threads are numbered with x running fastest
/// and fill the waves in that order, so only the last wave can be partial.
class LaneBuilder : public Expander {
public:
  LaneBuilder(mlir::Operation *op, const Chip &chip);

  Value getLane();
  Value getThread();
  Value getWave();
  Value getWaveCount();
  /// The size of the workgroup, if the kernel declares it.
  std::optional<int64_t> getKnownThreadCount() const;

  /// A bit for each active lane in which `condition` holds.
  Value ballot(Value condition);
  Value getActiveLanes();

  /// Gives each lane the `value` of its own `source`, or anything if that lane
  /// is inactive. With `staysInHalf`, no source is in the other 32 lanes.
  Value readLanes(Value value, Value source, bool staysInHalf);
  /// `source` is uniform, or null for the first active lane.
  Value readOneLane(Value value, Value source);

  /// Orders the accesses of the wave's lanes to memory.
  void synchronizeLanes();

  const unsigned lanes;

protected:
  const Chip &chip;

private:
  Value getThreadsAlong(unsigned axis);
  Value moveAsWords(Value value, llvm::function_ref<Value(Value)> move);
  Value mapWords(Value words, llvm::function_ref<Value(Value)> move);
  Value permute(Value word, Value source);
  Value readThroughSwap(Value words, Value source);
  Value readInLoop(Value words, Value source);
};

} // namespace gcn::frontend

#endif // GCN_LIB_FRONTEND_MLIR_LANEBUILDER_H
