#!/usr/bin/env bash
# A kernel in machine instructions. Its argument registers and metadata are worked out.
source "$(dirname "$0")/../common/setup.sh"

for chip in gfx942 gfx1100; do
  gcnc "$here/saxpy.mlir" --mcpu=$chip -o saxpy.hsaco
  gcn-run saxpy.hsaco launch.json
done
llvm-objdump --disassemble saxpy.hsaco | grep -B8 s_endpgm
