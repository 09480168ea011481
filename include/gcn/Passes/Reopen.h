//===- Reopen.h - Changing code that is final -------------------*- C++ -*-===//
//
// Both work only on code that was read from assembly or an object.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_PASSES_REOPEN_H
#define GCN_PASSES_REOPEN_H

#include "gcn/Dialect/Inst.h"

namespace gcn {

/// Drops the no-ops and waits that only protect registers, and marks the
/// function so that the driver works them out anew. What a wait may order in
/// memory stays ordered.
mlir::LogicalResult dropWaits(FuncOp func);

/// Drops them too, and schedules each block within the registers that it has.
mlir::LogicalResult reschedule(FuncOp func);

/// Null for an instruction that waits for no counter of `gcn::counter`.
std::optional<unsigned> getWaitLimit(InstOp inst, const Chip &chip,
                                     unsigned counter);

} // namespace gcn

#endif // GCN_PASSES_REOPEN_H
