# RUN: %installed %python %s

import pickle
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import mlir_gcn

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SAXPY = EXAMPLES / "common/saxpy.mlir"
BY_HAND = EXAMPLES / "08-hand-written/saxpy.mlir"


def in_kernel(body):
    return f"define amdgpu_kernel void @k() {{\n{body}\nret void\n}}\n".encode()


def gcnc(source, **options):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return subprocess.run(["gcnc", source, "-o", "-", *flags], capture_output=True)


class Compile(unittest.TestCase):
    def setUp(self):
        self.expected = gcnc(SAXPY, mcpu="gfx942").stdout
        self.assertTrue(self.expected.startswith(b"\x7fELF"))

    def test_each_form_of_source_gives_the_bytes_of_gcnc(self):
        text = SAXPY.read_text()
        for source in (SAXPY, text, text.encode(), "\ufeff" + text.replace("\n", "\r\n")):
            self.assertEqual(bytes(mlir_gcn.compile(source, mcpu="gfx942")), self.expected)

    def test_resumes_from_text_and_bytecode(self):
        whole = mlir_gcn.compile(SAXPY, mcpu="gfx1100", emit="asm").text
        instructions = [line for line in whole.splitlines() if line.startswith(("\tv_", "\tg"))]
        self.assertTrue(instructions)
        for stage in ("selected", "allocated", "final"):
            text = mlir_gcn.compile(SAXPY, mcpu="gfx1100", stop_at=stage).text
            self.assertIn(f"stage({stage}", text)
            bytecode = mlir_gcn.compile(SAXPY, mcpu="gfx1100", stop_at=stage, emit="bytecode")
            self.assertRaises(ValueError, lambda binary=bytecode: binary.text)
            for source in (text, bytecode):
                resumed = mlir_gcn.compile(source, emit="asm").text.splitlines()
                self.assertEqual([line for line in resumed if line in instructions], instructions)

    def test_patterns_passes_and_the_report(self):
        fuse = EXAMPLES / "09-patterns/fuse.pdll"
        code = mlir_gcn.compile(BY_HAND, mcpu="gfx942", patterns=fuse, emit="asm", pressure=True)
        self.assertIn("v_fma", code.text)
        (function,) = code.report["functions"]
        self.assertEqual(function["rewrites"]["FuseMultiplyAdd"]["fired"], 1)
        self.assertLessEqual(function.keys(), mlir_gcn.FunctionReport.__annotations__.keys())
        self.assertIn("FuseMultiplyAdd x1", code.report_table)
        self.assertIn("<svg", code.report_html)

        twice = BY_HAND.read_text().replace("%y, %at : !v", "%y, %same : !v")
        twice = twice.replace("  %xi =", "  %same = gcn.v_lshlrev_b32_e64 2, %i : !v\n  %xi =")
        for passes, shifts in ((None, 2), (["cse", "selected:gcn-check"], 1)):
            code = mlir_gcn.compile(twice, mcpu="gfx942", stop_at="selected", passes=passes)
            self.assertEqual(code.text.count("v_lshlrev_b32_e64"), shifts)

    def test_bad_input_gives_the_message_of_gcnc_and_the_next_compile_works(self):
        chip = {"mcpu": "gfx942"}
        good = BY_HAND.read_bytes()
        cases = [
            ("select.ll", in_kernel("call i32 @llvm.nvvm.read.ptx.sreg.clock()"), chip),
            ("syntax.ll", in_kernel("nonsense"), chip),
            ("type.mlir", SAXPY.read_bytes().replace(b"mulf", b"muli"), chip),
            ("cut.bc", b"BC\xc0\xde\x35\x14", chip),
            ("empty.mlir", b"", chip),
            ("noise.mlir", bytes(range(256)), chip),
            ("good.mlir", good, {}),
            ("good.mlir", good, {"mcpu": "sm_80"}),
            ("good.mlir", good, chip | {"stop_at": "early"}),
            ("good.mlir", good, chip | {"patterns": "missing.pdll"}),
            ("good.mlir", good, chip | {"patterns": EXAMPLES / "09-patterns/illegal.pdll"}),
            ("good.mlir", good, chip | {"passes": "nonsense"}),
        ]
        for name, contents, options in cases:
            with self.subTest(name=name, options=options):
                Path(name).write_bytes(contents)
                with self.assertRaises(mlir_gcn.CompileError) as caught:
                    mlir_gcn.compile(Path(name), **options)
                message = gcnc(name, **options).stderr.decode().removeprefix("gcnc: ")
                self.assertEqual(str(caught.exception), message.rstrip())
                self.assertEqual(mlir_gcn.compile(SAXPY, **chip).output, self.expected)

    def test_an_error_has_its_place_and_can_leave_a_worker_process(self):
        with self.assertRaises(mlir_gcn.CompileError) as caught:
            mlir_gcn.compile(in_kernel("  nonsense"), name="k.ll", mcpu="gfx942")
        expected = mlir_gcn.Diagnostic("error", "expected instruction opcode", "k.ll", 2, 3)
        self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).diagnostics, (expected,))

    def test_mistakes_in_the_call(self):
        with self.assertRaisesRegex(mlir_gcn.CompileError, "unknown option 'chip'"):
            mlir_gcn.compile(SAXPY, chip="gfx942")
        with self.assertRaisesRegex(TypeError, "cannot compile a int"):
            mlir_gcn.compile(7)
        with self.assertRaisesRegex(TypeError, "the option O"):
            mlir_gcn.compile(SAXPY, O=2.0)
        with self.assertRaisesRegex(ValueError, "null character"):
            mlir_gcn.compile(SAXPY, mcpu="gfx942\0x")

    def test_threads(self):
        with ThreadPoolExecutor(4) as pool:
            outputs = pool.map(lambda _: mlir_gcn.compile(SAXPY, mcpu="gfx942").output, range(8))
        self.assertEqual(set(outputs), {self.expected})


unittest.main()
