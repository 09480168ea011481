//===- Buffers.h - The operands of the buffer intrinsics --------*- C++ -*-===//

#ifndef GCN_LIB_FRONTEND_LLVMIR_BUFFERS_H
#define GCN_LIB_FRONTEND_LLVMIR_BUFFERS_H

#include <optional>

namespace llvm {
class CallBase;
} // namespace llvm

namespace gcn::banking {

/// Positions among the arguments of a raw, structured or typed access. Any data
/// comes before the resource, and a lane's offset before the scalar one.
struct BufferOperands {
  static std::optional<BufferOperands> of(const llvm::CallBase &call);

  unsigned resource, scalarOffset;
};

} // namespace gcn::banking

#endif // GCN_LIB_FRONTEND_LLVMIR_BUFFERS_H
