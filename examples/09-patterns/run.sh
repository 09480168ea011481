#!/usr/bin/env bash
# Rewrites in PDLL, with no C++ build; and one that the stage check stops.
source "$(dirname "$0")/../common/setup.sh"

kernel=$here/../08-hand-written/saxpy.mlir

gcnc "$kernel" --mcpu=gfx942 --patterns=selected:"$here/fuse.pdll" --report -o saxpy.hsaco
llvm-objdump --disassemble saxpy.hsaco | grep v_fma
gcn-run saxpy.hsaco launch.json

if gcnc "$kernel" --mcpu=gfx942 --patterns="$here/illegal.pdll" -o illegal.hsaco; then
  exit 1
fi

# Two optimisations that compute their immediates, and the check that they keep all results.
both=(--patterns="$here/funnel.pdll" --patterns="$here/multiply.pdll")
gcnc "$here/checksum.ll" --mcpu=gfx942 "${both[@]}" --emit=asm -o - | grep '^.v_'
gcn-fuzz --check-rewrites --kernel="$here/checksum.ll" --targets=gfx942 "${both[@]}"
