#!/usr/bin/env bash
# Opens an object from llc, profiles it, and schedules it again.
source "$(dirname "$0")/../common/setup.sh"

"$python" "$here/write_product.py"
llc -O3 -mcpu=gfx942 -filetype=obj "$here/product.ll" -o llc.o

gcnc llc.o --stop-at=final -o llc.mlir
gcnc llc.mlir -o before.hsaco
gcn-run before.hsaco product.json --profile=- --stats=before.json --save=before

gcnc llc.mlir --passes=final:gcn-reschedule -o after.hsaco
gcn-run after.hsaco product.json --stats=after.json --save=after
gcn-run after.hsaco product.json --profile=profile.html --beside=before.hsaco
echo "Open $PWD/profile.html"

diff -r before after
cycles() { sed -n 's/.*"cycles": \([0-9]*\).*/\1/p' "$1"; }
echo "The same output, in $(cycles after.json) modelled cycles in place of $(cycles before.json)"
(($(cycles after.json) < $(cycles before.json)))
