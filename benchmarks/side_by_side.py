"""Our full default report beside the same job done with other tools.

bash benchmarks/peers/setup.sh && python benchmarks/side_by_side.py [ROWS ...]
"""

import os
import sys
from pathlib import Path

from timing import HERE, MONITORING, OUT, REPORT, config_file, medians, once, ours, prepare, rows_file

PEERS = Path(os.environ.get("PEERS_HOME", Path.home() / ".cache" / "reportgen-peers"))
RUNS = {10_000: 7, 1_000_000: 5, 10_000_000: 3}
# Each of theirs, with ours and the ratio aimed for at each size.
PAIRS = {
    "diy_report.py": ("HTML", (2, 3, 6)),
    "diy_report.py --pdf": ("HTML and PDF", (1.25, 2, 5)),
    "evidently_report.py": ("HTML", (4, 12, 25)),
    "nannyml_monitor.py": ("monitor, HTML", (2, 5, 10)),
}


def commands_for(rows):
    data = rows_file(rows)
    report, watch = config_file("report", data, REPORT), config_file("monitoring", data, MONITORING)
    own = {
        "HTML": ours("build", report, "--format", "html"),
        "HTML and PDF": ours("build", report, "--format", "html,pdf"),
        "monitor, HTML": ours("monitor", watch, "--format", "html", "--period", "2025-12"),
    }
    commands = {}
    # Each of theirs runs just after ours, while the machine is most alike.
    for name, (against, _) in PAIRS.items():
        script, *options = name.split()
        commands[against] = own[against]
        commands[name] = [PEERS / script.split("_")[0] / "bin" / "python", HERE / "peers" / script, data, OUT, *options]
    return commands


def main():
    prepare()
    for command in commands_for(10_000).values():
        once(command)
    print("| Rows | Ours | Seconds | MB | Theirs | Seconds | MB | Times as fast | Aim |\n" + "| --- " * 9 + "|")
    for rows in map(int, sys.argv[1:] or RUNS):
        found = medians(commands_for(rows), RUNS.get(rows, 3))
        for name, (own, aims) in PAIRS.items():
            a, b, aim = found[own], found[name], dict(zip(RUNS, aims, strict=True)).get(rows, "")
            figures = f"{a.seconds:.2f} | {a.megabytes:,.0f} | `{name}` | {b.seconds:.2f} | {b.megabytes:,.0f}"
            print(f"| {rows:,} | {own} | {figures} | {b.seconds / a.seconds:.2f} | {aim} |", flush=True)


if __name__ == "__main__":
    main()
