#!/usr/bin/env bash
# A CMake project compiles a kernel as part of its build. Arguments go to cmake.
source "$(dirname "$0")/../common/setup.sh"

cmake -S "$here" -B kernels "$@"
cmake --build kernels
gcn-run kernels/saxpy.hsaco launch.json
kernels/version
