#!/usr/bin/env bash
# Stock gpu-module-to-binary uses this backend for two chips, and the host code embeds one.
source "$(dirname "$0")/../common/setup.sh"

mlir-opt --load-dialect-plugin="$plugin" --load-pass-plugin="$plugin" "$common/saxpy.mlir" \
  --pass-pipeline='builtin.module(gcn-attach-target{chip=gfx942,gfx1100},gpu-module-to-binary)' \
  -o binary.mlir
for index in 0 1; do
  "$python" "$common/extract_object.py" $index <binary.mlir >saxpy$index.hsaco
  gcn-run saxpy$index.hsaco launch.json
done

# From here on, no tool needs the plugin.
mlir-opt binary.mlir --gpu-to-llvm=use-bare-pointers-for-kernels --reconcile-unrealized-casts |
  mlir-translate --mlir-to-llvmir -o host.ll
grep --only-matching '@kernels_binary = .*ELF' host.ll
grep 'call void @mgpuLaunchKernel' host.ll
