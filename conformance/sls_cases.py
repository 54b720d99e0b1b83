"""Contended workloads of a few minutes, with the settings under which they run on SLS and on Yardage."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from hadoop import Json
from sites import SCHEDULERS, Node

NODES = [Node(f"n{number}", f"rack{number % 3}", 8192, 8) for number in range(12)]
QUEUES = {"etl": 50, "adhoc": 30, "reports": 20}
CAPACITY = "yarn.scheduler.capacity."
ALLOCATIONS = "".join(f'<queue name="{name}"><weight>{share}</weight></queue>' for name, share in QUEUES.items())


@dataclass(frozen=True)
class Case:
    jobs: list[Json]
    scheduler: str = "capacity"
    extra: dict[str, str] = field(default_factory=dict)
    without: tuple[str, ...] = ()  # The switches of a modelled feature, to show what it changes.

    def properties(self) -> dict[str, str]:
        kind = "capacity.CapacityScheduler" if self.scheduler == "capacity" else "fair.FairScheduler"
        properties = {
            "yarn.resourcemanager.scheduler.class": SCHEDULERS + kind,
            "yarn.sls.am.type.mapreduce": "org.apache.hadoop.yarn.sls.appmaster.MRAMSimulator",
        }
        if self.scheduler == "fair":
            return properties | {"yarn.scheduler.fair.assignmultiple": "true"} | self.extra
        properties[CAPACITY + "root.queues"] = ",".join(QUEUES)
        properties[CAPACITY + "schedule-asynchronously.enable"] = "false"
        properties[CAPACITY + "maximum-am-resource-percent"] = "0.3"
        for name, share in QUEUES.items():
            properties[f"{CAPACITY}root.{name}.capacity"] = str(share)
            properties[f"{CAPACITY}root.{name}.user-limit-factor"] = "4"
        return properties | self.extra


def _jobs(name: str, count: int, span_s: int, tasks: Callable[[Random], list[Json]]) -> list[Json]:
    random = Random(name)
    # The first job waits for SLS's own start.
    starts_ms = sorted(5000 + random.randrange(span_s * 1000) for _ in range(count))
    return [
        {
            "am.type": "mapreduce",
            "job.id": f"job{number}",
            "job.start.ms": start_ms,
            "job.queue.name": random.choice(list(QUEUES)),
            "job.user": random.choice(["ana", "ben", "chen"]),
            "job.tasks": tasks(random),
        }
        for number, start_ms in enumerate(starts_ms)
    ]


def _tasks(kind: str, count: int, seconds: float, memory_mb: int = 1024) -> Json:
    return {
        "container.type": kind,
        "count": count,
        "container.duration.ms": int(seconds * 1000),
        "container.memory-mb": memory_mb,
    }


def _burst(random: Random) -> list[Json]:
    return [_tasks("map", random.randint(20, 60), random.uniform(8, 20))]


def _two_phases(random: Random) -> list[Json]:
    maps = _tasks("map", random.randint(15, 45), random.uniform(6, 15))
    return [maps, _tasks("reduce", random.randint(2, 6), random.uniform(8, 20), 2048)]


def _local(random: Random) -> list[Json]:
    task = _tasks("map", 1, random.uniform(8, 16), random.choice([1024, 2048]))
    nodes = random.choices(NODES, k=random.randint(15, 40))
    return [task | {"container.host": f"/{node.rack}/{node.host}"} for node in nodes]


def _short(random: Random) -> list[Json]:
    return [_tasks("map", random.randint(40, 90), random.uniform(2, 5))]


def _spare(random: Random) -> list[Json]:
    kind = random.choice(["GUARANTEED", "OPPORTUNISTIC"])
    return [_tasks("map", random.randint(10, 20), random.uniform(8, 16)) | {"container.execution.type": kind}]


def _rumen_tasks(nodes: list[Node], start_ms: int) -> list[Json]:
    times = {"startTime": start_ms, "finishTime": start_ms + 2000, "result": "SUCCESS"}
    return [{"attempts": [times | {"hostName": f"/{node.rack}/{node.host}"}]} for node in nodes]


RUMEN_JOBS = [
    {"jobID": f"job_{queue}", "user": "ana", "queue": queue, "submitTime": start_ms, "finishTime": start_ms + 6000}
    | {"mapTasks": _rumen_tasks(NODES, start_ms + 1000), "reduceTasks": _rumen_tasks(NODES[:2], start_ms + 3000)}
    for queue, start_ms in zip(QUEUES, range(1_700_000_000_000, 1_700_000_006_000, 2000), strict=True)
]
WORKLOADS = {
    "burst": _jobs("burst", 18, 20, _burst),
    "two phases": _jobs("two phases", 24, 80, _two_phases),
    "local": _jobs("local", 20, 60, _local),
}
ASYNCHRONOUS = CAPACITY + "schedule-asynchronously.enable"
MULTI_NODE = CAPACITY + "multi-node-placement-enabled"
OPPORTUNISTIC = "yarn.resourcemanager.opportunistic-container-allocation.enabled"
SORTING = CAPACITY + "multi-node-sorting.policy"

CASES = {f"{name}, {kind}": Case(jobs, kind) for name, jobs in WORKLOADS.items() for kind in ("capacity", "fair")} | {
    "asynchronous": Case(_jobs("short", 20, 80, _short), extra={ASYNCHRONOUS: "true"}, without=(ASYNCHRONOUS,)),
    "multi-node": Case(
        WORKLOADS["burst"],
        extra={
            MULTI_NODE: "true",
            SORTING: "least",
            f"{SORTING}.names": "least",
            f"{SORTING}.least.class": SCHEDULERS + "placement.ResourceUsageMultiNodeLookupPolicy",
        },
        without=(MULTI_NODE,),
    ),
    # SLS's nodes start an opportunistic container with or without room, so here the queues are full and they are not.
    "opportunistic": Case(
        _jobs("spare", 16, 80, _spare),
        extra={OPPORTUNISTIC: "true"} | {f"{CAPACITY}root.{name}.user-limit-factor": "0.3" for name in QUEUES},
        without=(OPPORTUNISTIC,),
    ),
}
