// RUN: not gcnc %s --mcpu=gfx942 2>&1 | FileCheck %s
// RUN: not %stock-opt %s -p 'builtin.module(gcn-compile{chip=gfx942})' 2>&1 | FileCheck %s
// RUN: not %stock-opt %s -p 'builtin.module(gcn-attach-target{chip=gfx942},gpu-module-to-binary)' 2>&1 \
// RUN:   | FileCheck %s

// RUN: not %stock-opt %s -p 'builtin.module(gcn-compile)' 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: the input names no target
// RUN: not %stock-opt %s -p 'builtin.module(gcn-attach-target{chip=sm_80})' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CHIP
// CHIP: error: unknown target 'sm_80'
// RUN: not %stock-opt %s -p 'builtin.module(gcn-compile{chip=gfx942 options=O=9})' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OPTION
// OPTION: error: '9' is no value for -O
// RUN: not %stock-opt %s -p 'builtin.module(gcn-to-final{chip=gfx942,gfx950})' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TWO
// TWO: error: machine code is for one target
// RUN: not %stock-opt %s -p 'builtin.module(gcn-attach-target{chip=gfx942},gpu-module-to-binary{format=llvm})' \
// RUN:   2>&1 | FileCheck %s --check-prefix=FORMAT
// FORMAT: error: #gcn.target makes machine code

gpu.module @kernels {
  // CHECK: errors.mlir:[[@LINE+1]]:18: error: a function cannot take or give 'memref<*xi32>'
  gpu.func @test(%in: memref<*xi32>) kernel {
    gpu.return
  }
}
