//===- RandomKernel.h - Seeded random kernels -------------------*- C++ -*-===//

#ifndef GCN_FUZZ_RANDOM_RANDOMKERNEL_H
#define GCN_FUZZ_RANDOM_RANDOMKERNEL_H

#include "Repertoire.h"

namespace gcn::fuzz {

/// The same seed, repertoire and target give the same kernel.
Case makeRandomKernel(uint64_t seed, const Repertoire &repertoire,
                      const Target &target);

} // namespace gcn::fuzz

#endif // GCN_FUZZ_RANDOM_RANDOMKERNEL_H
