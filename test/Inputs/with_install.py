"""Usage: with_install.py BUILD COMMAND...

Installs the build into a temporary folder, and runs the command in an empty one, with only that
copy on the paths. $EXAMPLES in the command stands for the installed examples.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

build, *command = sys.argv[1:]
with tempfile.TemporaryDirectory() as name:
    prefix, work = Path(name, "the prefix"), Path(name, "work")
    install = ["cmake", "--install", build, "--prefix", prefix]
    subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
    work.mkdir()
    others = [folder for folder in os.get_exec_path() if Path(folder) != Path(build, "bin")]
    environment = {"PYTHON": sys.executable, "OPENBLAS_NUM_THREADS": "1", **os.environ}
    environment["PATH"] = os.pathsep.join([str(prefix / "bin"), *others])
    environment["PYTHONPATH"] = str(prefix / "lib/python3/dist-packages")
    environment["PYTHONDONTWRITEBYTECODE"] = "1"
    examples = str(prefix / "share/doc/mlir-gcn/examples")
    command = [word.replace("$EXAMPLES", examples) for word in command]
    sys.exit(subprocess.call(command, cwd=work, env=environment))
