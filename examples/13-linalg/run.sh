#!/usr/bin/env bash
# From linalg.matmul to printed numbers, with stock mlir-opt and mlir-runner, and no GPU.
source "$(dirname "$0")/../common/setup.sh"
runtime=${GCN_RUNTIME:-$(dirname "$plugin")/libgcn_runtime.so}

mlir-opt "$here/matmul.mlir" -o launch.mlir \
  --transform-preload-library="transform-library-paths={$here/schedule.mlir}" \
  --transform-interpreter --canonicalize
mlir-opt launch.mlir --load-dialect-plugin="$plugin" --load-pass-plugin="$plugin" \
  --pass-pipeline='builtin.module(gcn-lower-program{chip=gfx942})' -o program.mlir
mlir-runner program.mlir --entry-point-result=void \
  --shared-libs="$runtime,/usr/lib/llvm-22/lib/libmlir_runner_utils.so" |
  tee printed.txt

grep -q '122976, *124992, *127008]]' printed.txt
mlir-opt launch.mlir --gpu-launch-sink-index-computations --gpu-kernel-outlining |
  gcnc - --mcpu=gfx942 --emit=asm | grep v_mfma
