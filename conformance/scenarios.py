"""Writes a scenario's files and runs Yardage on them."""

import json
import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from xml.etree import ElementTree

from capacity_sites import capacity_site
from fair_sites import fair_site
from hadoop import HERE, HarnessError, Json
from sites import GPU, Node, Site, fifo_site
from workloads import random_jobs

SITES: dict[str, Callable[[Random], Site]] = {"capacity": capacity_site, "fair": fair_site, "fifo": fifo_site}
TIMEOUT_S = 120
NOT_REPLAYABLE = [
    "yarn.scheduler.capacity.schedule-asynchronously.enable",
    "yarn.scheduler.capacity.multi-node-placement-enabled",
    "yarn.resourcemanager.opportunistic-container-allocation.enabled",
]


@dataclass(frozen=True)
class Simulated:
    log: Path
    status: int
    errors: str  # Standard error, which holds the warnings too.
    allocations: Path | None = None


@dataclass(frozen=True)
class Scenario:
    site: Site
    jobs: list[Json]
    seed: int

    def run(self, folder: Path) -> Simulated:
        folder.mkdir(parents=True, exist_ok=True)
        write_properties(self.site.properties, folder / "site.xml")
        allocations = None
        if self.site.allocations is not None:
            allocations = folder / "fair-scheduler.xml"
            allocations.write_text(self.site.allocations)
        conf = [folder / "site.xml", *([allocations] if allocations else [])]
        return replace(simulate(self.site.nodes, self.jobs, conf, self.seed, folder), allocations=allocations)


def random_scenario(scheduler: str, seed: int) -> Scenario:
    random = Random(f"{scheduler} {seed}")
    site = SITES[scheduler](random)
    return Scenario(site, random_jobs(random, site), seed)


def program() -> str:
    path = Path(os.environ.get("YARDAGE_BIN", HERE.parent / "build/bin/yardage"))
    if not path.is_file():
        raise HarnessError(f"there is no {path}; run ./dev build, or set YARDAGE_BIN")
    return str(path)


def write_inputs(nodes: Sequence[Node], jobs: Sequence[Json], folder: Path) -> None:
    _write_lines(jobs, folder / "jobs.json")
    _write_lines([_rack_of(node) for node in nodes], folder / "nodes.json")


def simulate(nodes: Sequence[Node], jobs: Sequence[Json], conf: Sequence[Path], seed: int, folder: Path) -> Simulated:
    folder.mkdir(parents=True, exist_ok=True)
    write_inputs(nodes, jobs, folder)
    log = folder / "calls.jsonl"
    command = [program(), "simulate", str(folder / "jobs.json"), "--nodes", str(folder / "nodes.json")]
    command += [f"--conf={file}" for file in conf]
    # Hadoop must be sent every heartbeat of the time that Yardage gives a stuck job.
    command += ["-D", "yardage.stuck-after-ms=120000", "--seed", str(seed), "--record", str(log)]
    command += ["--out", str(folder / "run"), *(f"-D{key}=false" for key in NOT_REPLAYABLE)]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S, check=False)
    except subprocess.TimeoutExpired:
        return Simulated(log, -1, f"no end after {TIMEOUT_S} s")
    return Simulated(log, done.returncode, done.stderr.strip())


def _rack_of(node: Node) -> Json:
    size = {"memory-mb": node.memory_mb, "vcores": node.vcores} | ({GPU: node.gpus} if node.gpus else {})
    labels = {"labels": f"{node.label}(exclusive={str(node.exclusive).lower()})"} if node.label else {}
    return {"rack": node.rack, "nodes": [{"node": node.host, **size, **labels}]}


def _write_lines(records: Sequence[Json], file: Path) -> None:
    file.write_text("".join(json.dumps(record) + "\n" for record in records))


def write_properties(properties: Mapping[str, str], file: Path) -> None:
    root = ElementTree.Element("configuration")
    for name, value in properties.items():
        element = ElementTree.SubElement(root, "property")
        ElementTree.SubElement(element, "name").text = name
        ElementTree.SubElement(element, "value").text = value
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(file)
