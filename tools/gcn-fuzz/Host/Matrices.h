//===- Matrices.h - What matrix instructions compute ------------*- C++ -*-===//

#ifndef GCN_FUZZ_HOST_MATRICES_H
#define GCN_FUZZ_HOST_MATRICES_H

#include "CrossLane.h"
#include "Products.h"

namespace gcn::fuzz {

/// Appends the results of all lanes. False unless all are active, and the sums
/// are exact in whichever order the hardware adds.
bool multiplyMatrices(const Product &product, const Target &target,
                      const Wave &wave, Elements &result);

} // namespace gcn::fuzz

#endif // GCN_FUZZ_HOST_MATRICES_H
