"""Sends the same requests to Hadoop's Resource Estimator Service and to Yardage's, and compares the answers.

Run by itself with a log and a number of seconds, it prints how long Hadoop takes to estimate the pipeline "bench".
"""

import json
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from outcomes import Report
from scenarios import write_properties
from services import Server, hadoops_estimator, yardages_estimator

API = "/resourceestimator"
HISTORY = f"{API}/skylinestore/history"
STEP_S = 5
ALPHA, BETA = 0.2, 0.3
SETTINGS = {"resourceestimator.solver.lp.alpha": str(ALPHA), "resourceestimator.solver.lp.beta": str(BETA)}

type Runs = list[list[int]]


def _random_runs(random: Random) -> Runs:
    shape = [random.randint(1, 60) for _ in range(random.randint(3, 12))]
    return [
        [max(1, level + random.randint(-8, 8)) for level in shape[: len(shape) - random.randint(0, 2)]]
        for _ in range(random.randint(2, 6))
    ]


def _log(pipeline: str, runs: Runs) -> Iterator[str]:
    for number, run in enumerate(runs):
        samples = "".join(f"{level}:{STEP_S * step}|" for step, level in enumerate(run))
        yield f"{pipeline} 50 1462148517000 1462148527345 1462148952345 {pipeline}_{number} 8192:0| {samples}\n"


def _objective(runs: Runs, reply: Any) -> float:
    steps = max(map(len, runs))
    levels = {int(second): held["memory"] // 1024 for second, held in reply["resourceAllocation"].items()}
    reserved = [levels.get(max((at for at in levels if at <= STEP_S * step), default=-1), 0) for step in range(steps)]
    total = 0.0
    for run in runs:
        debt = 0
        for held, given in zip(run + [0] * (steps - len(run)), reserved, strict=True):
            total += ALPHA * max(given - held, 0) + BETA * max(held - given, 0) / sum(run)
            debt = max(debt + held - given, 0)
        total += (1 - ALPHA) * debt
    return total / len(runs)


def _in_order(reply: tuple[int, Any]) -> tuple[int, Any]:
    """Hadoop lists runs in the order of a hash map."""
    status, body = reply
    return status, sorted(body, key=lambda pair: list(pair[0].values())) if isinstance(body, list) else body


def _compare(hadoop: Server, yardage: Server, method: str, path: str, report: Report) -> None:
    theirs, ours = (_in_order(server.call(method, path)) for server in (hadoop, yardage))
    agree = theirs == ours and theirs[0] in (200, 204)
    report.check(f"estimator: {method} {path}", None if agree else f"Hadoop:  {theirs}\n  Yardage: {ours}")


def check_estimator(count: int, first_seed: int, work: Path, report: Report) -> None:
    folder = work / "estimator"
    (folder / "data").mkdir(parents=True, exist_ok=True)
    write_properties(SETTINGS, folder / "resourceestimator-config.xml")
    pipelines = {f"p{seed}": _random_runs(Random(seed)) for seed in range(first_seed, first_seed + count)}
    (folder / "data/runs.txt").write_text("".join(line for item in pipelines.items() for line in _log(*item)))
    first = next(iter(pipelines))
    with hadoops_estimator(folder) as hadoop, yardages_estimator(folder) as yardage:
        for method, path in [
            ("GET", f"{HISTORY}/*/*"),
            ("POST", f"{API}/translator/data/runs.txt"),
            *(
                ("GET", f"{HISTORY}/{ids}")
                for ids in ["*/*", "*/x", f"{first}/*", f"{first}/{first}_1", f"{first}/x", "x/*"]
            ),
            ("GET", f"{API}/skylinestore/estimation/{first}"),
        ]:
            _compare(hadoop, yardage, method, path, report)
        equal = unanswered = 0
        for name, runs in pipelines.items():
            theirs, ours = (server.call("GET", f"{API}/estimator/{name}")[1] for server in (hadoop, yardage))
            # Hadoop's solver throws on a pipeline of one step.
            if max(map(len, runs)) == 1 and "resourceAllocation" not in theirs:
                unanswered += 1
                continue
            # Hadoop cuts 3.999 down to 3, so its answer can only be the worse.
            excess = _objective(runs, ours) - _objective(runs, theirs)
            equal += abs(excess) < 1e-9
            kept = yardage.call("GET", f"{API}/skylinestore/estimation/{name}")[1] == ours
            report.check(
                f"estimator: {name}", None if excess < 1e-9 and kept else f"Hadoop:  {theirs}\n  Yardage: {ours}"
            )
        for method, path in [("DELETE", f"{HISTORY}/{first}/{first}_0"), ("GET", f"{HISTORY}/*/*")]:
            _compare(hadoop, yardage, method, path, report)
        stale = hadoop.call("GET", f"{API}/skylinestore/estimation/{first}")[1] is not None
    print(
        f"Estimator: of {count} estimates, {equal} have Hadoop's objective, and Hadoop gave none for {unanswered}. "
        f"It kept a stale estimate: {stale}.",
        flush=True,
    )


def time_hadoop(log: Path, most_s: float) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch, hadoops_estimator(Path(scratch), ["-Xmx12g"]) as hadoop:
        hadoop.call("POST", f"{API}/translator/{Path(shutil.copy(log, scratch)).name}")
        start = time.perf_counter()
        try:
            status, reply = hadoop.call("GET", f"{API}/estimator/bench", timeout_s=most_s)
            outcome = "solved" if status == 200 else "out of memory" if "heap space" in str(reply) else "failed"
        except TimeoutError:
            outcome = "not ended"
        return {"seconds": time.perf_counter() - start, "outcome": outcome}


if __name__ == "__main__":
    print(json.dumps(time_hadoop(Path(sys.argv[1]), float(sys.argv[2]))))
