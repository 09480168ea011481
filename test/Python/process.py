"""The package beside fork and Ctrl-C. A hang here is the failure, and the alarm ends it."""

# RUN: %installed %python %s

import os
import signal
import sys
import threading
import time

import mlir_gcn
import numpy as np

signal.alarm(300)
signal.signal(signal.SIGINT, signal.default_int_handler)

SMALL = "define amdgpu_kernel void @k(ptr %p) { store i32 7, ptr %p ret void }"
LARGE = "\n".join(SMALL.replace("@k", f"@k{i}") for i in range(50_000))
ENDLESS = """
define amdgpu_kernel void @k(ptr %p) {
  br label %loop
loop:
  store volatile i32 7, ptr %p
  br label %loop
}"""


def compile_small():
    return mlir_gcn.compile(SMALL, mcpu="gfx942").output


def check_fork():
    """The child compiles, and leaves through the destructors of the libraries."""
    if not (child := os.fork()):
        signal.alarm(60)
        sys.exit(compile_small() != expected)
    assert os.waitpid(child, 0)[1] == 0


def is_calling():
    return any(thread.name == "mlir-gcn" for thread in threading.enumerate())


def check_interrupt(call, has_begun):
    def press_ctrl_c():
        while not has_begun():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    while is_calling():
        time.sleep(0.01)
    try:
        threading.Thread(target=press_ctrl_c).start()
        call()
    except KeyboardInterrupt:
        return
    raise AssertionError("the call ran to its end")


expected = compile_small()
check_fork()

busy = threading.Thread(target=lambda: [compile_small() for _ in range(30)])
busy.start()
for _ in range(3):
    check_fork()
busy.join()

code, word = mlir_gcn.compile(ENDLESS, mcpu="gfx942"), np.zeros(1, np.int32)
check_interrupt(
    lambda: mlir_gcn.run(code, "k", word, grid=1, block=1, max_steps=2**60), lambda: word[0] == 7
)
check_interrupt(lambda: mlir_gcn.compile(LARGE, mcpu="gfx942", isel="llvm"), is_calling)
check_fork()
assert compile_small() == expected

# The process ends, though a daemon thread is in a call that does not.
word[0] = 0
options = {"grid": 1, "block": 1, "max_steps": 2**60}
threading.Thread(target=mlir_gcn.run, args=[code, "k", word], kwargs=options, daemon=True).start()
while word[0] != 7:
    time.sleep(0.01)
