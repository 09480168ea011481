//===- GCNPlugin.cpp - The entry points for stock mlir-opt ----------------===//

#include "gcn/Driver/Passes.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "GCN", GCN_VERSION,
          [](mlir::DialectRegistry *registry) {
            gcn::registerDialect(*registry);
            gcn::registerPasses();
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "GCN", GCN_VERSION, gcn::registerPasses};
}
