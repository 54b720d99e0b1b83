"""Compares job times with those of Hadoop's SLS, which runs in real time on loopback. See docs/conformance.md."""

import argparse
import csv
import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, product
from pathlib import Path
from statistics import mean

from hadoop import HERE, SHORT_RUN, HarnessError, build, java_command
from scenarios import program, write_inputs, write_properties
from sls_cases import ALLOCATIONS, CASES, NODES, RUMEN_JOBS, Case

PROJECT = HERE / "sls"
TOLERANCE = 0.03
TIMEOUT_S = 600
STAGGER_S = 5  # Between starts, which take a core each.

type Times = list[float]  # From submission to end, in order of submission.


def run_sls(folder: Path, run: int) -> tuple[Times, float]:
    """Also returns the seconds that it took. An earlier result in the folder is used again."""
    saved = folder / f"sls-{run}.json"
    if not saved.exists():
        options = [
            *SHORT_RUN,
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            f"-Djdk.net.hosts.file={folder / 'hosts'}",
        ]
        command = [*java_command(PROJECT, options, "yardage.sls.Launcher"), "site.xml", "-tracetype", "SLS"]
        command += ["-tracelocation", "jobs.json", "-nodes", "nodes.json", "-output", f"sls-{run}"]
        start = time.monotonic()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=TIMEOUT_S, check=False)
        rows = sorted((int(row[1]), int(row[2])) for row in csv.reader(done.stdout.splitlines()) if len(row) == 3)
        if "Didn't find any AMSimulator" in done.stderr:  # SLS can launch a master before it has noted the job.
            return run_sls(folder, run)
        if done.returncode != 0 or not rows:
            raise HarnessError(f"SLS failed in {folder}: {done.stderr[-2000:]}")
        saved.write_text(json.dumps([[end - begin for begin, end in rows], time.monotonic() - start]))
    times, seconds = json.loads(saved.read_text())
    return times, seconds


def run_yardage(folder: Path, seed: int, off: Sequence[str] = ()) -> tuple[Times, float]:
    command = [program(), "slsrun", "--tracetype=SLS", "--tracelocation=jobs.json", "--nodes=nodes.json"]
    command += ["--output-dir=yardage", "--conf=site.xml", f"--seed={seed}", *(f"-D{key}=false" for key in off)]
    start = time.monotonic()
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    seconds = time.monotonic() - start
    with (folder / "yardage/jobruntime.csv").open() as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["JobID"])
    return [int(row["simulate_end_time"]) - int(row["simulate_start_time"]) for row in rows], seconds


def write_case(case: Case, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_inputs(NODES, case.jobs, folder)
    allocations = folder / "fair-scheduler.xml"
    allocations.write_text(f"<allocations>{ALLOCATIONS}</allocations>")
    named = {"yarn.scheduler.fair.allocation.file": str(allocations)} if case.scheduler == "fair" else {}
    write_properties(case.properties() | named, folder / "site.xml")
    # The only names that resolve. SLS finds a node's rack by its address if it has one, and so would find none.
    names = ["localhost", socket.gethostname()]
    (folder / "hosts").write_text("".join(f"127.0.0.1 {name}\n" for name in names))


def accepts_our_files(work: Path) -> bool:
    """Runs SLS on what rumen2sls and convert make of a Rumen trace. It skips a job that it cannot read."""
    accepted = True
    for command in ("rumen2sls", "convert"):
        folder = work / command
        shutil.rmtree(folder, ignore_errors=True)
        write_case(Case([]), folder)
        (folder / "rumen.json").write_text("\n".join(map(json.dumps, RUMEN_JOBS)))
        if command == "convert":
            flags = ["rumen.json", "--to=sls", "--out=sls-jobs.json"]
        else:
            flags = ["--rumen-file=rumen.json", "--output-dir=."]
        subprocess.run([program(), command, *flags], cwd=folder, capture_output=True, check=True)
        for written in folder.glob("sls-*.json"):
            written.replace(folder / written.name.removeprefix("sls-"))
        ran = len(run_sls(folder, 0)[0])
        print(f"SLS ran {ran} of the {len(RUMEN_JOBS)} jobs that {command} wrote.", flush=True)
        accepted &= ran == len(RUMEN_JOBS)
    return accepted


def distance(pairs: Sequence[tuple[Times, Times]]) -> float:
    """The mean over pairs of runs and over jobs of how much the job's time differs."""
    return mean(abs(one - other) / mean([one, other]) for a, b in pairs for one, other in zip(a, b, strict=True))


def report(name: str, case: Case, folder: Path, runs: int) -> bool:
    theirs, their_seconds = zip(*(run_sls(folder, run) for run in range(runs)), strict=True)
    ours, our_seconds = zip(*(run_yardage(folder, seed) for seed in range(1, 11)), strict=True)
    own = distance(list(combinations(theirs, 2)))
    apart = distance(list(product(theirs, ours)))
    bias = mean(map(mean, ours)) / mean(map(mean, theirs)) - 1
    close = apart <= max(own, TOLERANCE)
    line = f"{name:<22}{own:>9.1%}{apart:>13.1%}{bias:>+11.1%}{mean(their_seconds) / mean(our_seconds):>13,.0f}"
    if case.without:
        plain = [run_yardage(folder, seed, case.without)[0] for seed in range(1, 11)]
        line += f"  {distance(list(product(theirs, plain))):.1%} without the model"
    else:
        line += "  met" if close else "  missed"
    print(line, flush=True)
    return close or bool(case.without)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev against-sls", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"some of: {'; '.join(CASES)}")
    parser.add_argument("--runs", type=int, default=6, choices=range(2, 11), metavar="N", help="of SLS (default 6)")
    parser.add_argument("--at-once", type=int, default=4, metavar="N", help="SLS mostly sleeps (default 4)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep inputs and SLS's times here, and use them again")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"there is no case named {unknown.pop()}")
    build(PROJECT)
    with tempfile.TemporaryDirectory(prefix="yardage-sls-") as scratch, ThreadPoolExecutor(arguments.at_once) as pool:
        work = (arguments.keep or Path(scratch)).resolve()
        folders = {name: work / name.replace(",", "").replace(" ", "-") for name in arguments.cases or CASES}
        for name, folder in folders.items():
            write_case(CASES[name], folder)
        started = []
        for run, folder in product(range(arguments.runs), folders.values()):
            if not (folder / f"sls-{run}.json").exists():
                started.append(pool.submit(run_sls, folder, run))
                time.sleep(STAGGER_S)
        for run_of_sls in started:
            run_of_sls.result()
        accepted = accepts_our_files(work)
        print(f"{'':<22}SLS to SLS  SLS to ours  Mean time  Speed ratio")
        close = [report(name, CASES[name], folder, arguments.runs) for name, folder in folders.items()]
    return 0 if accepted and all(close) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (HarnessError, OSError, subprocess.SubprocessError) as error:
        sys.exit(f"against-sls: {error}")
