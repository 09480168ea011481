//===- StageRunner.h - Our passes at one stage ------------------*- C++ -*-===//

#ifndef GCN_LIB_DRIVER_STAGERUNNER_H
#define GCN_LIB_DRIVER_STAGERUNNER_H

#include "gcn/Driver/Options.h"
#include "gcn/Report/Report.h"

#include <map>

namespace mlir {
class PassManager;
} // namespace mlir

namespace gcn {

class StageRunner {
public:
  explicit StageRunner(const CompileOptions &options);
  ~StageRunner();

  bool hasUserPasses(Stage stage) const;
  /// Runs the rewrites, the user's passes and the stage check. `isFromLLVM`
  /// says that LLVM has just made the code for its target.
  mlir::LogicalResult run(FuncOp func, bool isFromLLVM, FunctionReport &report);

private:
  mlir::LogicalResult runRewrites(FuncOp func, FunctionReport &report);
  mlir::LogicalResult runUserPasses(FuncOp func, FunctionReport &report);

  const CompileOptions &options;
  std::map<Stage, std::unique_ptr<mlir::PassManager>> managers;
};

} // namespace gcn

#endif // GCN_LIB_DRIVER_STAGERUNNER_H
