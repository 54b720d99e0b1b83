"""Compares Yardage with Hadoop's own schedulers. See docs/conformance.md."""

import argparse
import math
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from configurations import check_configuration, check_recorded_limits, record_limits, shared_folders
from hadoop import Hadoop, HarnessError
from outcomes import Report
from scenarios import simulate_seed
from self_check import run_self_check

DEFAULT_SCENARIOS = 100
CAPACITY_PER_FIFO = 5


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev conformance", description=__doc__)
    parser.add_argument("logs", nargs="*", type=Path, metavar="LOG", help="replay only these, from simulate --record")
    parser.add_argument(
        "--conf", action="append", default=[], type=Path, metavar="DIR|FILE", help="check only this configuration"
    )
    parser.add_argument(
        "--scenarios",
        type=int,
        default=DEFAULT_SCENARIOS,
        metavar="N",
        help="Capacity scenarios (default %(default)s); FIFO gets a fifth as many",
    )
    parser.add_argument("--first-seed", type=int, default=1, metavar="S", help="default %(default)s")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave each scenario's inputs, log and results here")
    parser.add_argument("--record-limits", action="store_true", help="refresh Hadoop's answers for the C++ tests")
    arguments = parser.parse_args()
    if arguments.scenarios < 1 or arguments.first_seed < 0:
        parser.error("--scenarios must be at least 1, and --first-seed at least 0")
    for path in [*arguments.logs, *arguments.conf]:
        if not path.exists():
            parser.error(f"there is no {path}")
    return arguments


def run_scenarios(hadoop: Hadoop, scheduler: str, seeds: range, work: Path, report: Report) -> list[Path]:
    """Returns the logs that passed."""
    passed = []
    # Yardage works ahead on one core while Hadoop replays on another.
    pool = ThreadPoolExecutor(1)
    try:
        runs = pool.map(lambda seed: simulate_seed(scheduler, seed, work / f"{scheduler}-{seed}"), seeds)
        for seed, run in zip(seeds, runs, strict=True):
            name = f"{scheduler} seed {seed}"
            if run.status != 0:
                report.check(name, f"Yardage ended with status {run.status}: {run.errors}")
            elif report.replayed(name, hadoop.replay(run.log)):
                passed.append(run.log)
    finally:
        pool.shutdown(cancel_futures=True)
    print(f"{scheduler}: {len(passed)} of {len(seeds)} scenarios agree", flush=True)
    return passed


def run_everything(hadoop: Hadoop, seeds: range, work: Path, report: Report) -> None:
    logs = run_scenarios(hadoop, "capacity", seeds, work, report)
    run_scenarios(hadoop, "fifo", seeds[: math.ceil(len(seeds) / CAPACITY_PER_FIFO)], work, report)
    for folder in shared_folders():
        check_configuration(hadoop, folder, work / f"conf-{folder.name}", report)
    check_recorded_limits(hadoop, report)
    run_self_check(hadoop, logs, work / "altered.jsonl", report, demand_all=len(seeds) >= DEFAULT_SCENARIOS)


def main() -> int:
    arguments = parse_arguments()
    report = Report()
    with Hadoop() as hadoop, tempfile.TemporaryDirectory(prefix="yardage-conformance-") as scratch:
        if arguments.record_limits:
            record_limits(hadoop)
            return 0
        started = time.monotonic()
        work = arguments.keep or Path(scratch)
        for log in arguments.logs:
            report.replayed(str(log), hadoop.replay(log))
        for number, path in enumerate(arguments.conf):
            check_configuration(hadoop, path, work / f"conf-{number}", report)
        if not arguments.logs and not arguments.conf:
            run_everything(
                hadoop, range(arguments.first_seed, arguments.first_seed + arguments.scenarios), work, report
            )
    report.print_totals()
    print(f"Took {time.monotonic() - started:.0f} s.")
    print(f"{report.passed} passed, {report.failed} failed")
    return 0 if report.passed and not report.failed else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (HarnessError, OSError) as error:
        sys.exit(f"conformance: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
