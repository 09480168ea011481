import os
import sys

import lit.formats

config.name = "mlir-gcn"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".mir", ".mlir", ".s", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.gcn_source_dir, "test")
config.test_exec_root = os.path.join(config.gcn_build_dir, "test")

config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.gcn_build_dir, "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)
config.substitutions += [
    ("%plugin", os.path.join(config.gcn_build_dir, "lib", "GCNPlugin.so")),
    ("%examples", os.path.join(config.gcn_source_dir, "examples")),
    ("%python", sys.executable),
]
