"""Calls gcn-sim-stress on a kernel whose low registers hold usable addresses."""

from assembly import build
from harness import Target, call

BODY = "\n".join(
    [
        *["s_mov_b64 s[0:1], s[4:5]", "s_mov_b32 s2, 1024", "s_mov_b32 s3, 0", "s_mov_b32 m0, 0"],
        *[f"v_mov_b32 v{number}, v1" for number in (0, 2, 3, 4, 5, 6, 7)],
        ".fill 8, 4, 0xbf800007",
    ]
)


def stress(mode: str, chip: str, seed: str = "1") -> dict[str, int]:
    """How many runs had each outcome."""
    code = build(BODY, Target.parse(chip), lds=1024, scratch=256)
    lines = call("gcn-sim-stress", mode, chip, seed, "-", stdin=code).decode().splitlines()
    print(chip, mode, *lines, sep="\n  ")
    return {line.split(" ", 1)[1]: int(line.split()[0]) for line in lines}
