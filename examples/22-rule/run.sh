#!/usr/bin/env bash
# A C++ program adds a selection rule, and keeps the rest of the backend.
source "$(dirname "$0")/../common/setup.sh"

cmake -S "$here" -B rule
cmake --build rule
cp "$here/launch.json" distance.json
"$python" -c "
import numpy as np
a, b = np.random.default_rng(0).integers(0, 2**32, (2, 64), np.uint32)
for name, array in {'a': a, 'b': b, 'distance': np.maximum(a, b) - np.minimum(a, b)}.items():
    np.save(name, array)"

gcnc "$here/distance.mlir" --mcpu=gfx942 -o default.hsaco
rule/rule "$here/distance.mlir" >added.hsaco
for object in default.hsaco added.hsaco; do
  gcn-run $object distance.json
  llvm-objdump --disassemble $object | grep -E 'v_(sad|sub)_u32'
done
