"""Checks that configurations load as in Hadoop."""

import json
import os
from pathlib import Path
from random import Random
from xml.etree import ElementTree

from hadoop import HERE, Hadoop, Json, read_header
from outcomes import Report
from scenarios import simulate
from sites import Site, random_nodes
from workloads import random_jobs

SHARED = Path(os.environ.get("YARDAGE_DATA", HERE.parents[1] / "shared/data")) / "conf"
# Hadoop's answers for the C++ tests, which run without Java.
RECORDED_LIMITS = HERE.parent / "tests/conf/capacity_limits.jsonl"
SITE_FILES = ["core-site.xml", "yarn-site.xml", "resource-types.xml", "capacity-scheduler.xml"]


def shared_configurations() -> list[Path]:
    folders = [file.parent for file in SHARED.glob("*/capacity-scheduler.xml")]
    return sorted([*folders, *SHARED.glob("*/*fair-scheduler*.xml")])


def _allocation_file(path: Path) -> Path | None:
    if not path.is_dir():
        return path if ElementTree.parse(path).getroot().tag == "allocations" else None
    site = path / "yarn-site.xml"
    fair = not (path / "capacity-scheduler.xml").exists() or (site.exists() and "FairScheduler" in site.read_text())
    return path / "fair-scheduler.xml" if fair and (path / "fair-scheduler.xml").exists() else None


def site_files(path: Path) -> list[Path]:
    return [path / name for name in SITE_FILES if (path / name).exists()] if path.is_dir() else [path]


def check_configuration(hadoop: Hadoop, path: Path, folder: Path, report: Report) -> None:
    """Each side reads the XML itself. If both accept it, a random workload on its queues must replay too."""
    name = f"configuration {path}"
    allocations = _allocation_file(path)
    files = [file for file in site_files(path) if file != allocations]
    theirs = hadoop.load_files(files, allocations)
    leaves = [queue for queue, limits in theirs.get("queues", {}).items() if "apps" in limits]
    random = Random(path.name)
    site = Site(random_nodes(random), leaves=leaves or ["default"])
    ours = simulate(site.nodes, random_jobs(random, site), [*files, allocations] if allocations else files, 1, folder)

    if "refused" in theirs:
        agreed = ours.status == 1
        report.check(name, None if agreed else f"Yardage ended with {ours.status}; Hadoop says {theirs['refused']}")
    elif ours.status != 0:
        report.check(name, f"Hadoop loads it, but Yardage says: {ours.errors}")
    elif (
        as_read := hadoop.load_properties(*(read_header(ours.log)[key] for key in ("properties", "scheduler")))
    ) != theirs:
        report.check(name, f"from the XML:           {theirs}\nfrom what Yardage read: {as_read}")
    else:
        report.replayed(name, hadoop.replay(ours.log, allocations))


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
