//===- Maths.h - Float functions that take several steps --------*- C++ -*-===//

#ifndef GCN_LIB_FRONTEND_LLVMIR_MATHS_H
#define GCN_LIB_FRONTEND_LLVMIR_MATHS_H

#include "Builder.h"

namespace gcn::banking {

/// How exact a result must be.
struct Accuracy {
  /// The `afn` flag.
  bool isRough = false;
  /// From `!fpmath`; 0 asks for correct rounding.
  float ulps = 0;
  bool hasNoNaNs = false;
};

/// The exponentials, logarithms and sines take f32 alone.
class Maths {
public:
  Maths(Builder &build, llvm::DenormalMode mode)
      : build(build),
        flushesDenormals(mode == llvm::DenormalMode::getPreserveSign()),
        mayFlushDenormals(mode != llvm::DenormalMode::getIEEE()) {}

  Reg divide(Reg a, Reg b, Accuracy accuracy);
  Reg sqrt(Reg a, Accuracy accuracy);
  /// `log2Base` is 1 for exp2 and log2.
  Reg exp(Reg a, double log2Base, Accuracy accuracy);
  Reg log(Reg a, double log2Base, Accuracy accuracy);
  Reg pow(Reg a, Reg b);
  /// `name` is `sin` or `cos`.
  Reg circular(llvm::StringRef name, Reg a);
  /// Halves go away from zero.
  Reg round(Reg a);
  /// A NaN is the result only if both are.
  Reg chooseNumber(bool isMaximum, Reg a, Reg b, Accuracy accuracy);
  /// A NaN is the result if either is.
  Reg chooseOrNaN(bool isMaximum, Reg a, Reg b, Accuracy accuracy);
  /// For f32 operands that are bf16, a result that rounds to the right bf16.
  Reg fmaForBFloat(Reg a, Reg b, Reg c);

private:
  Reg divideExactly(Reg a, Reg b);
  Reg sqrtDouble(Reg a);
  Reg exp2(Reg a);
  Reg quiet(Reg a, Accuracy accuracy);

  Builder &build;
  /// Of f32.
  /// Of f32. In a dynamic mode only the second holds.
  bool flushesDenormals, mayFlushDenormals;
};

} // namespace gcn::banking

#endif // GCN_LIB_FRONTEND_LLVMIR_MATHS_H
