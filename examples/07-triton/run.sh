#!/usr/bin/env bash
# Triton 3.6 compiles through this backend. It needs no GPU.
source "$(dirname "$0")/../common/setup.sh"

"$python" "$here/ahead_of_time.py"
# Triton passes two scratch pointers after the kernel's own arguments.
"$python" "$common/write_inputs.py" --nulls=2
gcn-run saxpy.hsaco launch.json
