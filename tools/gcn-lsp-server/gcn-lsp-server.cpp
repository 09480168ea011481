//===- gcn-lsp-server.cpp - A language server for gcn and upstream MLIR ---===//

#include "gcn/Dialect/Dialect.h"
#include "gcn/Frontend/MLIR.h"

#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  gcn::getUpstreamDialects().appendTo(registry);
  registry.insert<gcn::GCNDialect>();
  return mlir::failed(mlir::MlirLspServerMain(argc, argv, registry));
}
