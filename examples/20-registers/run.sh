#!/usr/bin/env bash
# An accumulator pinned to a[8:11], in a kernel with a budget of 24 vector registers.
source "$(dirname "$0")/../common/setup.sh"
"$python" "$here/write_factors.py"

show() {
  gcnc "$1" --mcpu=gfx942 -o product.hsaco
  gcn-run product.hsaco launch.json
  llvm-objdump --disassemble product.hsaco | grep -oE '(global_load|v_mfma).*\]'
  llvm-readelf --notes product.hsaco | grep -E '\.(agpr|vgpr)_count'
}

echo "With the budget:"
show "$here/product.mlir"

echo "Without it, all the loads go first:"
sed 's/gcn.max_vgprs = 24, //' "$here/product.mlir" > free.mlir
show free.mlir

echo "A budget that leaves no room for the pin is an error:"
sed 's/gcn.max_vgprs = 24/gcn.max_vgprs = 12/' "$here/product.mlir" > tight.mlir
if gcnc tight.mlir --mcpu=gfx942; then exit 1; fi
