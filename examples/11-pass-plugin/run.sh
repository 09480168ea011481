#!/usr/bin/env bash
# A C++ pass that is built outside the project, and loaded into gcnc and mlir-opt.
source "$(dirname "$0")/../common/setup.sh"

kernel=$here/../08-hand-written/saxpy.mlir

cmake -S "$here" -B fuse
cmake --build fuse

gcnc "$kernel" --mcpu=gfx942 --load-pass-plugin=fuse/libFuse.so \
  --passes=selected:fuse-multiply-add -o saxpy.hsaco
llvm-objdump --disassemble saxpy.hsaco | grep v_fma
gcn-run saxpy.hsaco launch.json

gcnc "$kernel" --mcpu=gfx942 --stop-at=selected |
  mlir-opt --load-dialect-plugin="$plugin" --load-pass-plugin=fuse/libFuse.so \
    --pass-pipeline='builtin.module(gcn.module(gcn.func(fuse-multiply-add)))' |
  grep gcn.v_fma
