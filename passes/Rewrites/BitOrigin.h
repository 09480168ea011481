//===- BitOrigin.h - Where the bits of a value come from --------*- C++ -*-===//

#ifndef GCN_PASSES_REWRITES_BITORIGIN_H
#define GCN_PASSES_REWRITES_BITORIGIN_H

#include "gcn/Dialect/Inst.h"

namespace gcn {

/// Whether two inputs of `user` hold the same low `bits` bits in every lane
/// that it executes. It looks through copies, merges, splits and constants.
bool holdSameBits(InstOp user, const Operand &a, const Operand &b,
                  unsigned bits);

/// Whether the input is zero in the same way.
bool holdsZero(InstOp user, const Operand &operand);

} // namespace gcn

#endif // GCN_PASSES_REWRITES_BITORIGIN_H
