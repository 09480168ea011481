"""The three forms of the report, against the assembly and a kernel whose pressure is known."""

# RUN: %python %s %t

import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

NAME = "<script>alert(1)</script>&amp;"
LOADS = 70
folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)


def compile_kernel(lds, *flags):
    """All loads are live at the barrier, and so is their address."""
    lines = [
        f'gcn.kernel @"{NAME}"(%p: !gcn.reg<sreg_64>) threads(64) lds({lds}) {{',
        "%id = gcn.workitem_id x : !gcn.reg<vgpr_32>",
        *(
            f"%v{i} = gcn.global_load_dword_saddr %p, %id offset({8 * i}) : !gcn.reg<vgpr_32>"
            for i in range(LOADS)
        ),
        "gcn.s_sleep 1 // </code><img src=x> {0}",
        *(f"gcn.global_store_dword_saddr %id, %v{i}, %p offset({8 * i + 8})" for i in range(LOADS)),
        "gcn.s_endpgm }",
    ]
    source = folder / "<b>kernel.mlir"
    source.write_text("\n".join(lines))
    command = ["gcnc", source, "--mcpu=gfx942", "--emit=asm", *flags]
    return subprocess.run(command, check=True, capture_output=True, text=True)


def read_report(lds):
    assembly = compile_kernel(lds, f"--report={folder}/report.json").stdout
    (function,) = json.loads((folder / "report.json").read_text())["functions"]
    assert function["occupancy"]["waves"] == int(re.search(r"; Occupancy: (\d+)", assembly)[1])
    return function, assembly


function, assembly = read_report(0)
assert function["name"] == NAME
assert function["occupancy"] == {"waves": 7, "max_waves": 8, "limit": "vgprs"}
mix, pressure = function["instructions"], function["pressure"]
assert (mix["vmem"], mix["smem"], mix["branch"], mix["matrix"]) == (2 * LOADS, 1, 1, 0), mix
emitted = re.findall(r"^\t(?:s|v|global)_", assembly, re.M)
assert sum(mix.values()) == len(pressure["vgprs"]) == len(emitted)
assert max(pressure["vgprs"]) == LOADS + 1 and pressure["vgprs"][-1] == 0
(sleep,) = (line for line in function["lines"] if line["line"] == LOADS + 3)
assert (sleep["instructions"], sleep["vgprs"], sleep["sgprs"]) == (1, LOADS + 1, 2), sleep

assert read_report(8192)[0]["occupancy"] == {"waves": 2, "max_waves": 8, "limit": "lds"}
table = compile_kernel(8192, "--report").stderr
assert re.search(r" 8192 +2 +lds ", table) and f"{2 * LOADS} vmem" in table, table


class Page(HTMLParser):
    tags, attributes, text = set(), [], []

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.extend(attributes)

    def handle_data(self, data):
        self.text.append(data)


compile_kernel(0, f"--report={folder}/report.html")
page = Page()
page.feed((folder / "report.html").read_text())
assert {"svg", "path", "table"} <= page.tags and not {"script", "img", "link"} & page.tags
ids = {f"#{value}" for key, value in page.attributes if key == "id"}
assert {value for key, value in page.attributes if key in ("href", "src")} <= ids
assert NAME in page.text and f"<b>kernel.mlir:{LOADS + 3}" in page.text
assert "gcn.s_sleep 1 // </code><img src=x> {0}" in page.text
