#!/usr/bin/env bash
# A C program gets an error, and then compiles a kernel and runs it.
source "$(dirname "$0")/../common/setup.sh"

cmake -S "$here" -B c-api
cmake --build c-api
c-api/embed >saxpy.hsaco
gcn-run saxpy.hsaco launch.json
