# RUN: env TRITON_CACHE_DIR=cache %installed %triton-python %s

import contextlib
import io
import unittest

import mlir_gcn
import numpy as np
import triton
import triton.language as tl
from mlir_gcn.triton import disable, simulate


@triton.jit
def scale(x, y, factor, count, stride, BLOCK: tl.constexpr):  # noqa: N803
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + i, tl.load(x + i * stride, mask=i < count) * factor, mask=i < count)


@triton.jit
def follow(table, y):
    i = tl.arange(0, 4)
    tl.store(y + i, tl.load(tl.load(table + i).to(tl.pointer_type(tl.int32))))


@triton.jit
def collide(y):
    tl.store(y, tl.program_id(0) + 1)


@triton.jit
def speak(x):
    tl.device_print("x is", tl.load(x))


@triton.jit
def multiply(a, b, c, depth):
    m, n, k = tl.arange(0, 256)[:, None], tl.arange(0, 128)[None, :], tl.arange(0, 64)
    total = tl.zeros((256, 128), tl.float32)
    for at in range(0, depth, 64):
        total += tl.dot(tl.load(a + m * depth + at + k), tl.load(b + (at + k[:, None]) * 128 + n))
    tl.store(c + m * 128 + n, total)


class Driver(unittest.TestCase):
    def setUp(self):
        self.driver = simulate("gfx942")
        self.addCleanup(disable)
        self.x = np.arange(600, dtype=np.float32)

    def test_views_and_scalars_on_each_chip(self):
        for chip in ("gfx942", "gfx1100", "gfx1201"):
            simulate(chip)
            y = np.zeros(300, np.float32)
            kernel = scale[(2,)](self.x[1::2], y[100:], np.float32(0.5), 200, 2, BLOCK=128)
            np.testing.assert_array_equal(y, [0] * 100 + list(self.x[1:400:2] / 2))
            self.assertEqual(kernel.metadata.gcn_report["chip"], chip)
            (own,) = kernel.metadata.gcn_report["functions"]
            self.assertEqual((own["isel"], own["vgprs"]), ("native", kernel.n_regs))

    def test_a_fault_names_its_kernel_and_line(self):
        with self.assertRaises(mlir_gcn.KernelFault) as caught:
            scale[(1,)](self.x, np.zeros(100, np.float32), 2.0, 101, 1, BLOCK=128)
        text = str(caught.exception)
        self.assertIn("in kernel 'scale': fault: bad-access", text)
        self.assertIn("offset 400 of the memory of argument 1", text)
        self.assertIn(f"driver.py:{scale.starting_line_number + 3}:", text)

    def test_races_are_faults_unless_ignored(self):
        y = np.zeros(1, np.int32)
        with self.assertRaisesRegex(mlir_gcn.KernelFault, "race"):
            collide[(2,)](y)
        simulate("gfx942", ignore_races=True)
        collide[(2,)](y)
        self.assertEqual(y[0], 2)

    def test_pointers_in_a_table(self):
        numbers, y = np.arange(9, dtype=np.int32), np.zeros(4, np.int32)
        table = numbers.ctypes.data + 4 * np.array([8, 0, 3, 3])
        with self.assertRaisesRegex(mlir_gcn.KernelFault, "bad-access"):
            follow[(1,)](table, y)
        self.driver.share(numbers)
        follow[(1,)](table, y)
        np.testing.assert_array_equal(y, [8, 0, 3, 3])

    def test_a_read_only_array_is_refused(self):
        self.x.flags.writeable = False
        with self.assertRaisesRegex(mlir_gcn.LaunchError, "read-only"):
            scale[(1,)](self.x, self.x, 2.0, 1, 1, BLOCK=128)

    def test_a_ping_pong_loop_has_no_race(self):
        a, b = (
            np.resize(self.x % 7, shape).astype(np.float16) for shape in ((256, 192), (192, 128))
        )
        c = np.zeros((256, 128), np.float32)
        kernel = multiply[(1,)](a, b, c, 192, num_warps=8, num_stages=2, matrix_instr_nonkdim=16)
        self.assertIn("s_setprio", kernel.asm["amdgcn"])
        np.testing.assert_array_equal(c, a.astype(np.float32) @ b)

    def test_printing(self):
        with contextlib.redirect_stdout(io.StringIO()) as out:
            speak[(1,)](self.x[7:], num_warps=1)
        self.assertIn("x is: 7.000000\n", out.getvalue())

    def test_the_autotuner_ranks_by_cycles(self):
        configs = [triton.Config({"BLOCK": size}, num_warps=1) for size in (4, 256, 16)]
        tuned = triton.autotune(configs, key=["count"], restore_value=["y"])(scale)
        y = self.x.copy()
        tuned[lambda meta: (triton.cdiv(600, meta["BLOCK"]),)](y, y, 2.0, 600, 1)
        np.testing.assert_array_equal(y, 2 * self.x)
        self.assertEqual(tuned.best_config.kwargs, {"BLOCK": 256})


unittest.main()
