#!/usr/bin/env bash
# Python stops at a stage, runs a pass, reads the report, and simulates on numpy arrays.
source "$(dirname "$0")/../common/setup.sh"

"$python" "$here/saxpy.py"
gcn-run saxpy.hsaco launch.json
