#!/usr/bin/env bash
# A C++ program stops at a stage, resumes with a pass of its own, and reads the report.
source "$(dirname "$0")/../common/setup.sh"

cmake -S "$here" -B cpp-api
cmake --build cpp-api
cpp-api/embed "$common/saxpy.mlir" >saxpy.hsaco
llvm-objdump --disassemble saxpy.hsaco | grep s_setprio
gcn-run saxpy.hsaco launch.json
