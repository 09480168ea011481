//===- gcn-opt.cpp - mlir-opt with the gcn dialect ------------------------===//

#include "gcn/Dialect/Dialect.h"
#include "gcn/Passes/Rewrites.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllPasses();
  registry.insert<gcn::GCNDialect>();
  gcn::registerRewritePasses();
  return mlir::asMainReturnCode(mlir::MlirOptMain(
      argc, argv, "mlir-opt with the gcn dialect and its passes\n", registry));
}
