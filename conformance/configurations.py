"""Checks that Capacity configurations load as in Hadoop."""

import json
import os
from pathlib import Path
from random import Random

from hadoop import HERE, Hadoop, Json, read_header
from outcomes import Report
from scenarios import simulate
from sites import Site, random_nodes
from workloads import random_jobs

SHARED = Path(os.environ.get("YARDAGE_DATA", HERE.parents[1] / "shared/data")) / "conf"
# Hadoop's answers for the C++ tests, which run without Java.
RECORDED_LIMITS = HERE.parent / "tests/conf/capacity_limits.jsonl"
SITE_FILES = ["core-site.xml", "yarn-site.xml", "resource-types.xml", "capacity-scheduler.xml"]


def shared_folders() -> list[Path]:
    return sorted(file.parent for file in SHARED.glob("*/capacity-scheduler.xml"))


def site_files(path: Path) -> list[Path]:
    return [path / name for name in SITE_FILES if (path / name).exists()] if path.is_dir() else [path]


def check_configuration(hadoop: Hadoop, path: Path, folder: Path, report: Report) -> None:
    """Each side reads the XML itself. If both accept it, a random workload on its queues must replay too."""
    name = f"configuration {path}"
    files = site_files(path)
    theirs = hadoop.load_files(files)
    leaves = [queue for queue, limits in theirs.get("queues", {}).items() if "apps" in limits]
    random = Random(path.name)
    site = Site(random_nodes(random), leaves=leaves or ["default"])
    ours = simulate(site.nodes, random_jobs(random, site), files, 1, folder)

    gaps = [line for line in ours.errors.splitlines() if "not modelled" in line]
    if "refused" in theirs:
        agreed = ours.status == 1
        report.check(name, None if agreed else f"Yardage ended with {ours.status}; Hadoop says {theirs['refused']}")
    elif gaps and (ours.status == 1 or any("Node labels" in gap for gap in gaps)):
        print(f"Skipped {name}: it needs what is not modelled.")
    elif ours.status != 0:
        report.check(name, f"Hadoop loads it, but Yardage says: {ours.errors}")
    elif (as_read := hadoop.load_properties(read_header(ours.log)["properties"])) != theirs:
        report.check(name, f"from the XML:           {theirs}\nfrom what Yardage read: {as_read}")
    else:
        report.replayed(name, hadoop.replay(ours.log))


def check_recorded_limits(hadoop: Hadoop, report: Report) -> None:
    stale = [case["name"] for case in _recorded_cases() if _answer(hadoop, case) != case.get("hadoop")]
    failure = f"Hadoop now answers differently for {stale}; run ./dev conformance --record-limits"
    report.check(RECORDED_LIMITS.name, failure if stale else None)


def record_limits(hadoop: Hadoop) -> None:
    cases = [case | {"hadoop": _answer(hadoop, case)} for case in _recorded_cases()]
    RECORDED_LIMITS.write_text("".join(json.dumps(case, separators=(",", ":")) + "\n" for case in cases))


def _recorded_cases() -> list[Json]:
    return [json.loads(line) for line in RECORDED_LIMITS.read_text().splitlines()]


def _answer(hadoop: Hadoop, case: Json) -> Json | None:
    if "properties" in case:
        answer = hadoop.load_properties(case["properties"])
    elif SHARED.exists():
        answer = hadoop.load_files(site_files(SHARED / case["shared"]))
    else:
        return case.get("hadoop")
    return {"refused": True} if "refused" in answer else answer
