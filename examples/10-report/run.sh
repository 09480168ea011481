#!/usr/bin/env bash
# The report on a matrix multiply: a table, JSON, and a page to open in a browser.
source "$(dirname "$0")/../common/setup.sh"

kernel=$here/../demo/matmul.mlir

gcnc "$kernel" --mcpu=gfx942 --report -o matmul.hsaco
gcnc "$kernel" --mcpu=gfx942 --report=report.json -o matmul.hsaco
grep -A3 '"occupancy"' report.json
gcnc "$kernel" --mcpu=gfx942 --report=report.html -o matmul.hsaco
echo "Open $PWD/report.html"

"$python" "$here/../demo/write_launch.py" matmul
gcn-run matmul.hsaco matmul/launch.json
