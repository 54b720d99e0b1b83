"""Times Yardage beside Hadoop's scheduler, driven in virtual time, on a slice of the day. See docs/performance.md."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hadoop import HERE, Hadoop
from scenarios import program

TARGET_RATIO = 50
RUNS = 5


def compare(scheduler: str, folder: Path) -> bool:
    command = [program(), "simulate", str(folder / "jobs.json"), "--json", f"--scheduler={scheduler}"]
    command += [f"--conf={folder / 'conf'}", f"--nodes={folder / 'nodes.json'}"]
    log = folder / "calls.jsonl"
    summary = json.loads(subprocess.run([*command, f"--record={log}"], capture_output=True, check=True).stdout)
    with Hadoop(options=["-Xms2g"]) as hadoop:
        replays = [hadoop.replay(log) for _ in range(2)]  # The first warms the JVM up.
    if failure := replays[0].failure or replays[1].failure:
        print(failure, file=sys.stderr)
        return False
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run(command, capture_output=True, check=True)
        times.append(time.perf_counter() - start)
    hadoop_s = min(replay.seconds for replay in replays)
    ratio = hadoop_s / min(times)
    delayed = summary["containers_delayed"] / summary["containers"]
    print(
        f"{scheduler}: {summary['containers']:,} containers in {summary['makespan_ms'] / 60_000:.0f} min, "
        f"{delayed:.0%} delayed. Hadoop {hadoop_s:.1f} s, Yardage {min(times):.2f} s, ratio {ratio:.0f} "
        f"(target {TARGET_RATIO}: {'met' if ratio >= TARGET_RATIO else 'missed'})",
        flush=True,
    )
    return True


def main() -> int:
    with tempfile.TemporaryDirectory(prefix="yardage-speed-") as scratch:
        subprocess.run([HERE.parent / "build/bench/bench", "slice", scratch], check=True)
        agreed = [compare(scheduler, Path(scratch)) for scheduler in sys.argv[1:] or ["capacity", "fair"]]
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
