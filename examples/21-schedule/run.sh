#!/usr/bin/env bash
# A C++ program replaces the scheduler's order, and keeps the rest of the backend.
source "$(dirname "$0")/../common/setup.sh"

cmake -S "$here" -B schedule
cmake --build schedule
mkdir -p matmul
"$python" "$here/../demo/write_launch.py" matmul

gcnc "$here/../demo/matmul.mlir" --mcpu=gfx942 -o default.hsaco
schedule/schedule "$here/../demo/matmul.mlir" >on-demand.hsaco
for order in default on-demand; do
  gcn-run $order.hsaco matmul/launch.json --stats=$order.json
  echo "$order: $(grep '"cycles"' $order.json)"
done
! cmp default.hsaco on-demand.hsaco
