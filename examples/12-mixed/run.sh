#!/usr/bin/env bash
# A machine instruction inside an ordinary gpu.func.
source "$(dirname "$0")/../common/setup.sh"

gcnc "$here/saxpy.mlir" --mcpu=gfx942 -o saxpy.hsaco
gcn-run saxpy.hsaco launch.json
llvm-objdump --disassemble saxpy.hsaco | grep -B8 s_endpgm
