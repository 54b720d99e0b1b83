"""Times hard shapes and tenfold sizes, each beside the base."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from timing import BENCH, BUILD, PROGRAM, Run, show, timed

PREEMPTION = {
    "capacity": "-Dyarn.resourcemanager.scheduler.monitor.enable=true",
    "fair": "-Dyarn.scheduler.fair.preemption=true",
}
HARD = ["preemption", "locality", "backlog", "siblings", "users", "held", "workflow", "year"]
TENFOLD = ["jobs", "nodes", "queues", "length"]


def run(name: str, schedulers: list[str], runs: int) -> dict[str, Run]:
    """The best of some runs under each scheduler, from the saved workload to the run's folder."""
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        folder = Path(scratch)
        subprocess.run([BENCH, "shape", "base" if name == "preemption" else name, folder], check=True)
        inputs = [folder / "jobs.bin", "--conf", folder / "conf", "--nodes", folder / "nodes.json"]

        def once(scheduler: str) -> Run:
            options = ["--scheduler", scheduler, *([PREEMPTION[scheduler]] if name == "preemption" else [])]
            result = timed(PROGRAM, "simulate", *map(str, inputs), *options, "--out", folder / "run", "--json")
            assert result.output["jobs_finished"] == result.output["jobs"], f"{name} leaves jobs unfinished"
            return result

        return {one: min((once(one) for _ in range(runs)), key=lambda result: result.seconds) for one in schedulers}


def seconds_each(result: Run) -> float:
    return result.seconds / int(result.output["containers"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=HARD + TENFOLD, help="shapes, or 'largest'")
    parser.add_argument("--scheduler", action="append", choices=list(PREEMPTION))
    parser.add_argument("--runs", type=int, default=1, help="the best of this many counts; for the base, of three more")
    arguments = parser.parse_args()
    schedulers = arguments.scheduler or list(PREEMPTION)

    bases = run("base", schedulers, arguments.runs + 3)
    for scheduler, base in bases.items():
        print(f"{'base, ' + scheduler:<22}{base.seconds:.2f} s, {base.peak_gb:.2f} GB")
    for name in arguments.names:
        for scheduler, result in run(name, schedulers, arguments.runs).items():
            base, title = bases[scheduler], f"{name}, {scheduler}"
            if name in HARD:
                cost = seconds_each(result) / seconds_each(base)
                show(title, f"{result.seconds:.2f} s, {cost:.1f} times the cost of a container", "3", cost <= 3)
            elif name in TENFOLD:
                time, memory = result.seconds / base.seconds, result.peak_gb / base.peak_gb
                show(title, f"{time:.1f} times the time, {memory:.1f} the memory", "12", max(time, memory) <= 12)
            else:
                show(title, f"{result.seconds:.0f} s, {result.peak_gb:.1f} GB", "8 GB", result.peak_gb < 8)


if __name__ == "__main__":
    main()
