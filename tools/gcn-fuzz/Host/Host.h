//===- Host.h - The judge: a kernel's IR, interpreted -----------*- C++ -*-===//

#ifndef GCN_FUZZ_HOST_HOST_H
#define GCN_FUZZ_HOST_HOST_H

#include "Case.h"
#include "Memory.h"

namespace gcn::fuzz {

/// The only inline assembly that the host knows, besides an empty string that
/// passes its operand through.
inline constexpr llvm::StringLiteral xorAssembly = "v_xor_b32 $0, $1, $2";

/// What the output must be. It is an error if the kernel leaves that open: by
/// undefined behaviour, a race, an unknown value or an endless loop. A function
/// that the module defines is padding, and does nothing.
///
/// A wait that ends too early is found only if the waiting wave runs first, so
/// a kernel whose waits are in doubt needs both orders of the waves.
llvm::Expected<Expectation> runOnHost(const Case &test,
                                      bool isReversed = false);

} // namespace gcn::fuzz

#endif // GCN_FUZZ_HOST_HOST_H
