"""Estimates a month's pipelines from its first half, and simulates the second with and without reservations."""

import argparse
import csv
import json
import os
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from month import DAY_MS, DAYS, month

HERE = Path(__file__).resolve().parent
PROGRAM = os.environ.get("YARDAGE_BIN", HERE.parent.parent / "build/bin/yardage")
METHODS = {"none": None, "peak": "--method=peak", "estimated": "--method=lp", "covering": "--cover=100%"}


def yardage(folder: Path, *arguments: str) -> Any:
    return json.loads(subprocess.check_output([PROGRAM, *arguments, "--json"], cwd=folder))


def estimate(folder: Path) -> None:
    jobs = month()
    for name, early in [("first.json", True), ("second.json", False)]:
        half = [job for job in jobs if (job["job.start.ms"] < DAYS // 2 * DAY_MS) == early]
        (folder / name).write_text("".join(json.dumps(job) + "\n" for job in half))
    yardage(folder, "history", "add", "first.json", "--store=history.db")
    listed = yardage(folder, "history", "list", "--store=history.db")["pipelines"]
    recurring = [row["pipeline"] for row in listed if row["period_ms"]]
    for name, option in METHODS.items():
        if option:
            estimates = [yardage(folder, "estimate", each, option, "--store=history.db") for each in recurring]
            (folder / f"{name}.json").write_text(json.dumps(estimates))


def simulate(folder: Path, nodes: int, name: str, settings: list[str]) -> str:
    run = f"{name}-{nodes}"
    options = [
        f"--conf={HERE / 'conf'}",
        f"--cluster={nodes}x64g:16c",
        f"--out={run}",
        *(f"-D{each}" for each in settings),
    ]
    reserving = [f"--reservation={name}.json"] if METHODS[name] else []
    summary = yardage(folder, "simulate", "second.json", *options, *reserving)
    with (folder / run / "jobs.csv").open() as rows:
        ad_hoc_ms = [
            int(job["finish_ms"]) - int(job["submit_ms"]) for job in csv.DictReader(rows) if job["name"] == "query"
        ]
    cells = [
        nodes,
        name,
        summary["reservations_refused"],
        f"{summary['reserved_memory_mb_seconds'] / 1024**2 / 3600:.0f}",
        f"{summary['deadlines_missed']} of {summary['deadlines']}",
        f"{statistics.mean(ad_hoc_ms) / 60_000:.0f}",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nodes", nargs="*", type=int, default=[12, 20, 28])
    parser.add_argument("-D", dest="settings", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    cases = [(nodes, name) for nodes in arguments.nodes for name in METHODS]
    print("| Nodes | Reservations | Refused | TB-hours reserved | Deadlines missed | Mean ad hoc job, minutes |")
    print("| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        estimate(Path(scratch))
        for row in pool.map(lambda case: simulate(Path(scratch), case[0], case[1], arguments.settings), cases):
            print(row, flush=True)


if __name__ == "__main__":
    main()
