# RUN: %installed %python %s

import unittest
from pathlib import Path

import mlir_gcn
import numpy as np

SAXPY = Path(__file__).resolve().parents[2] / "examples/08-hand-written/saxpy.mlir"
CODE = mlir_gcn.compile(SAXPY, mcpu="gfx942")
TWO = np.float32(2)


def run(*arguments, code=CODE, kernel="saxpy", **launch):
    return mlir_gcn.run(code, kernel, *arguments, **{"grid": 2, "block": 64} | launch)


class Run(unittest.TestCase):
    def setUp(self):
        self.x, self.y = np.arange(128, dtype=np.float32), np.ones(128, np.float32)

    def test_changes_arrays_in_place(self):
        self.x.flags.writeable = False
        one = run(self.x, self.y, TWO, grid=(1, 1, 1))
        np.testing.assert_array_equal(self.y, [*(2 * self.x[:64] + 1), *[1] * 64])
        self.assertEqual(run(self.x, self.y, TWO).instructions, 2 * one.instructions)

    def test_one_array_as_two_arguments(self):
        run(self.x, self.x, TWO)
        np.testing.assert_array_equal(self.x, 3 * np.arange(128))

    def test_faults(self):
        with self.assertRaisesRegex(mlir_gcn.KernelFault, "bad-access.*out of bounds"):
            run(self.x, self.y, TWO, grid=3)
        with self.assertRaisesRegex(mlir_gcn.KernelFault, "bad-access"):
            run(None, self.y, TWO)
        with self.assertRaisesRegex(mlir_gcn.KernelFault, "step-limit"):
            run(self.x, self.y, TWO, max_steps=3)
        self.y.flags.writeable = False
        with self.assertRaisesRegex(mlir_gcn.KernelFault, "argument 1, which is read-only"):
            run(self.x, self.y, TWO)

    def test_launches_that_do_not_fit(self):
        good = self.x, self.y, TWO
        for arguments, launch in [
            (good[:2], {}),
            ((self.x, self.y, np.float64(2)), {}),
            ((self.x, TWO, self.y), {}),
            (good, {"kernel": "other"}),
            (good, {"block": 128}),
            (good, {"grid": 0}),
            (good, {"code": b"not an object"}),
        ]:
            with self.subTest(launch=launch), self.assertRaises(mlir_gcn.LaunchError):
                run(*arguments, **launch)
        np.testing.assert_array_equal(self.y, 1)

    def test_what_would_be_misread(self):
        with self.assertRaisesRegex(TypeError, "a scalar with a width"):
            run(self.x, self.y, 2.0)
        with self.assertRaisesRegex(TypeError, "dtype >f4"):
            run(self.x.astype(">f4"), self.y, TWO)
        with self.assertRaisesRegex(ValueError, "C order"):
            run(self.x[::-1], self.y, TWO)
        with self.assertRaisesRegex(ValueError, "grid takes numbers"):
            run(self.x, self.y, TWO, grid=2**32 + 2)


unittest.main()
