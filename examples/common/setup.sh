# Sourced by each run.sh, which writes its files into the current folder.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
common=$here/../common
gcnc=$(command -v gcnc) || {
  echo "Put the folder of the installed gcnc on PATH." >&2
  exit 1
}
plugin=$(dirname "$(realpath "$gcnc")")/../lib/GCNPlugin.so
# Debian has mlir-opt and its kin here, without a version in their names.
PATH=/usr/lib/llvm-22/bin:$PATH
# Any Python with numpy.
python=${PYTHON:-python3}

"$python" "$common/write_inputs.py"
