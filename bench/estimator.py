"""Times the estimator's solver beside the full program and Hadoop's, and the reading of ResourceManager logs."""

import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from timing import BUILD, Run, show, timed

SEEDS = range(1, 4)
LOGGER = "INFO org.apache.hadoop.yarn.server.resourcemanager."
CONTAINERS = 40
SIZE = "<memory:2048, vCores:1>"


def solve(seed: int, runs: int, steps: int, form: str) -> Run:
    return timed(BUILD / "bench/solver", str(seed), str(runs), str(steps), form)


def time_solver(scratch: Path) -> None:
    small = [solve(seed, 30, 720, "small").output for seed in SEEDS]
    full = [solve(seed, 30, 720, "full").output for seed in SEEDS]
    gap = max(abs(ours["objective"] - theirs["objective"]) for ours, theirs in zip(small, full, strict=True))
    show("Objective", f"within {gap:.0e} of the full program's", "1e-6", gap <= 1e-6)
    ours_s, full_s = (sum(run["seconds"] for run in form) / len(SEEDS) for form in (small, full))
    show(
        "30 runs of 720 steps",
        f"{ours_s:.3f} s, {full_s / ours_s:.0f} times the full form's {full_s:.1f} s",
        "20",
        full_s >= 20 * ours_s,
    )
    year_s = max(solve(seed, 365, 1440, "small").output["seconds"] for seed in SEEDS)
    show("365 of 1,440", f"{year_s:.1f} s at most", "seconds", year_s < 10)
    for runs, steps in [(10, 100), (30, 720)]:
        log = scratch / "runs.txt"
        log.write_bytes(subprocess.check_output([BUILD / "bench/solver", "1", str(runs), str(steps), "log"]))
        hadoop = timed(sys.executable, BUILD.parent / "conformance/estimates.py", log, "60").output
        ratio = hadoop["seconds"] / solve(1, runs, steps, "small").output["seconds"]
        figure = f"{hadoop['outcome']} after {hadoop['seconds']:.1f} s"
        figure += "" if hadoop["outcome"] == "failed" else f", {ratio:,.0f} times as long (target 100)"
        print(f"Hadoop, {runs} of {steps}".ljust(22) + figure)


def application(number: int) -> str:
    """The lines that Hadoop 3 writes for one, nearly all of which the reader has to look into."""
    start_ms = 1_699_999_980_000 + number * 60_000
    app = f"1700000000000_{number:04}"
    lines = [(0, f"rmapp.RMAppImpl: application_{app} State change from NEW to NEW_SAVING on event = START")]
    for place in range(1, CONTAINERS + 1):
        container = f"container_{app}_01_{place:06}"
        moved = f"rmcontainer.RMContainerImpl: {container} Container Transitioned from"
        audit = (
            f"TARGET=SchedulerApp\tRESULT=SUCCESS\tAPPID=application_{app}\tCONTAINERID={container}\tRESOURCE={SIZE}"
        )
        lines += [
            (place // 2, f"{moved} NEW to ALLOCATED"),
            (
                place // 2,
                f"scheduler.SchedulerNode: Assigned container {container} of capacity {SIZE} on host n1:8041",
            ),
            (place // 2, f"RMAuditLogger: USER=etl\tOPERATION=AM Allocated Container\t{audit}"),
            (place // 2, f"{moved} ALLOCATED to ACQUIRED"),
            (place // 2, f"{moved} ACQUIRED to RUNNING"),
            (30 + place // 2, f"{moved} RUNNING to COMPLETED"),
            (30 + place // 2, f"RMAuditLogger: USER=etl\tOPERATION=AM Released Container\t{audit}"),
        ]
    summary = f"appId=application_{app},name=load{number % 50}-{number},user=etl,queue=etl,state=FINISHED"
    summary += f",startTime={start_ms},finishTime={start_ms + 55_000}"
    lines.append((55, f"RMAppManager$ApplicationSummary: {summary},finalStatus=SUCCEEDED"))
    minute = datetime.fromtimestamp(start_ms // 1000, UTC).strftime("%F %H:%M")
    return "".join(
        f"{minute}:{second:02},000 {LOGGER}{text}\n" for second, text in sorted(lines, key=lambda line: line[0])
    )


def time_logs(scratch: Path) -> None:
    runs = []
    for count in (2_000, 20_000):
        log = scratch / f"{count}.log"
        with log.open("w") as file:
            file.writelines(application(number) for number in range(count))
        runs.append(timed(BUILD / "bin/yardage", "history", "add", log, "--store", scratch / f"{count}.db", "--json"))
        if runs[-1].output["jobs_added"] != count:
            sys.exit("bench: applications were lost")
    size_mb = log.stat().st_size / 1e6
    show(
        "Log to store",
        f"{size_mb / runs[1].seconds:.0f} MB/s on {size_mb:.0f} MB",
        "200",
        size_mb >= 200 * runs[1].seconds,
    )
    show(
        "Its peak memory",
        f"{1000 * runs[1].peak_gb:.0f} MB, and {1000 * runs[0].peak_gb:.0f} MB on a tenth",
        "no growth",
        runs[1].peak_gb < 1.2 * runs[0].peak_gb,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        time_logs(Path(folder))
        time_solver(Path(folder))
