# RUN: env TRITON_CACHE_DIR=cache %installed %triton-python %s

import re
import unittest
from pathlib import Path

import mlir_gcn
import numpy as np
import triton
import triton.language as tl
from mlir_gcn.triton import disable, enable
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

FUSED = re.compile(r"v_(dual_)?fma")


@triton.jit
def multiply_add(x, y, a):
    i = tl.arange(0, 32)
    tl.store(y + i, tl.load(x + i) * tl.load(a + i) + tl.load(y + i))


def build(chip="gfx942", element="fp32", **options):
    source = ASTSource(multiply_add, signature=dict.fromkeys("xya", f"*{element}"))
    target = GPUTarget("hip", chip, 64 if chip.startswith("gfx9") else 32)
    return triton.compile(source, target=target, options={"num_warps": 1, **options})


class Backend(unittest.TestCase):
    def setUp(self):
        enable()

    def test_cached_kernels_do_not_mix(self):
        ours = build()
        self.assertEqual(ours.metadata.name, "multiply_add")
        enable(O=0)
        slow = build()
        disable()
        theirs = build()
        self.assertEqual(len({one.asm["hsaco"] for one in (ours, slow, theirs)}), 3)
        enable()
        self.assertEqual(build().hash, ours.hash)

    def test_a_changed_pattern_file_is_compiled_again(self):
        hashes = set()
        for name in ("First", "Second"):
            Path("p.pdll").write_text(f"Pattern {name} => erase op<gcn.s_sleep>;")
            enable(patterns="allocated:p.pdll")
            hashes.add(build().hash)
        self.assertEqual(len(hashes), 2)

    def test_fusion_is_as_triton_asks(self):
        # The product is 1 + 2^-11 + 2^-24, and only a fused add sees its last bit.
        x = np.full(32, 1 + 2**-12, np.float32)
        for fuses, expected in ((True, 2**-24), (False, 0)):
            kernel = build(enable_fp_fusion=fuses)
            self.assertEqual(bool(FUSED.search(kernel.asm["amdgcn"])), fuses)
            y = np.full(32, -1 - 2**-11, np.float32)
            mlir_gcn.run(kernel.asm["hsaco"], "multiply_add", x, y, x, None, None, grid=1, block=64)
            np.testing.assert_array_equal(y, expected)

    def test_gfx11_has_no_half_registers_unless_asked(self):
        self.assertNotRegex(build("gfx1100", "fp16").asm["amdgcn"], r"v\d+\.[lh]")
        enable(mattr="+real-true16", isel="llvm")
        self.assertRegex(build("gfx1100", "fp16").asm["amdgcn"], r"v\d+\.[lh]")

    def test_a_kernel_says_which_route_it_took(self):
        (route,) = build().metadata.gcn_report["functions"]
        self.assertEqual((route["isel"], route["regalloc"]), ("native", "native"))
        enable(isel="llvm")
        self.assertEqual(build().metadata.gcn_report["functions"][0]["isel"], "llvm")

    def test_an_inspection_hook_sees_our_stage(self):
        def hook(backend, stages, *_):
            inner = stages["amdgcn"]
            stages["amdgcn"] = lambda *given: seen.append(inner(*given)) or seen[0]

        seen = []
        enable(O=1)
        with triton.knobs.runtime.scope():
            triton.knobs.runtime.add_stages_inspection_hook = hook
            self.assertEqual([build().asm["amdgcn"]], seen)

    def test_bad_options(self):
        self.assertRaisesRegex(ValueError, "Triton chooses", enable, mcpu="gfx950")
        enable(O=9)
        self.assertRaisesRegex(mlir_gcn.CompileError, "'9' is no value for -O", build)
        enable(O=2)
        self.assertTrue(build().asm["hsaco"].startswith(b"\x7fELF"))


unittest.main()
