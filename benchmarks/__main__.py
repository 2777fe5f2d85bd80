"""`python -m benchmarks [MODULE ...]`: print the comparisons and write `build/bench.json`."""

import importlib
import json
import sys
from dataclasses import asdict
from pathlib import Path

from benchmarks.harness import Row

MODULES = ("fire_fit", "posterior", "forest", "bootstrap", "hindcast", "regional_means")
TARGETS = {
    "fire_fit": 2,
    "posterior_nuts": 20,
    "posterior_jags": 1000,
    "forest": 8,
    "bootstrap": 2,
    "hindcast": 5,
    "regional_means": 2,
    "regional_means_limit": 0.8,
}


def _line(row: Row) -> str:
    amount = "{:,.1f}/s" if row.is_rate else "{:.3g} s"
    target = TARGETS[row.name]
    cells = [
        f"`{row.name}`",
        amount.format(row.ours),
        amount.format(row.peer),
        row.peer_name,
        f"{row.ratio:,.2f}",
        f"{target:,}" + ("" if row.ratio >= target else ", missed"),
        f"{row.ours_compile_s:.1f} s, {row.peer_compile_s:.1f} s",
        row.agreement,
    ]
    return "| " + " | ".join(cells) + " |"


def main(modules: list[str]) -> None:
    print(
        "| Name | Ours | Peer | Which peer | Ratio | Target | Compiling: ours, peer | Agreement |\n" + "|---" * 8 + "|"
    )
    rows = []
    for name in modules:
        for row in importlib.import_module(f"benchmarks.{name}").measure():
            print(_line(row), flush=True)
            rows.append(asdict(row) | {"ratio": row.ratio})
    Path("build").mkdir(exist_ok=True)
    Path("build/bench.json").write_text(json.dumps(rows, indent=1))


if __name__ == "__main__":
    main(sys.argv[1:] or list(MODULES))
