#!/usr/bin/env bash
# The distribution's mlir-opt compiles a gpu.module through the plugin.
source "$(dirname "$0")/../common/setup.sh"

opt() { mlir-opt --load-dialect-plugin="$plugin" --load-pass-plugin="$plugin" "$@"; }

opt "$common/saxpy.mlir" -o binary.mlir --pass-pipeline='builtin.module(gcn-compile{chip=gfx942})'
"$python" "$common/extract_object.py" 0 <binary.mlir >saxpy.hsaco
gcn-run saxpy.hsaco launch.json

# The same in two steps, with a stock pass on the machine code in between.
opt "$common/saxpy.mlir" -o selected.mlir \
  --pass-pipeline='builtin.module(gcn-to-selected{chip=gfx942},cse)'
grep global_store selected.mlir
opt selected.mlir -o binary.mlir --pass-pipeline='builtin.module(gcn-compile)'
"$python" "$common/extract_object.py" 0 <binary.mlir >saxpy.hsaco
gcn-run saxpy.hsaco launch.json
