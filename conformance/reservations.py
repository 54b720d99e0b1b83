"""Asks a real ResourceManager and Yardage for the same reservations, and compares what each admits and when."""

import csv
import json
import subprocess
import time
from pathlib import Path
from random import Random

from hadoop import HarnessError, Json
from outcomes import Report
from scenarios import program, write_properties
from services import Server, resource_manager
from sites import SCHEDULERS

CLASSES = "org.apache.hadoop.yarn.server.resourcemanager.reservation."
SYSTEM = "yarn.resourcemanager.reservation-system."
CAPACITY = "yarn.scheduler.capacity."
API = "/ws/v1/cluster/reservation"
ROOT_ELEMENT = "reservation-submission-context"
NODES = [(32768, 24)] * 8
PLANS = ["a", "b", "c", "d"]
HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS

type Steps = list[tuple[int, int, int]]  # From the arrival: time, memory and vcores.


def _capacity_site(dominant: bool, early: bool) -> dict[str, str]:
    settings = {"root.queues": ",".join(PLANS)}
    for plan in PLANS:
        settings |= {f"root.{plan}.capacity": "25", f"root.{plan}.reservable": "true"}
    settings |= {
        "root.b.reservation-agent": CLASSES + "planning.GreedyReservationAgent",
        "root.c.reservation-policy": CLASSES + "NoOverCommitPolicy",
        "root.d.instantaneous-max-capacity": "70",
        "root.d.average-capacity": "20",
        "root.d.reservation-window": str(HOUR_MS // 2),
    }
    if dominant:
        settings["resource-calculator"] = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
    return {CAPACITY + key: value for key, value in settings.items()} | {SYSTEM + "favor-early-allocation": str(early)}


def _fair_site() -> dict[str, str]:
    settings = {"root.queues": ",".join(PLANS), "defaultQueueSchedulingPolicy": "drf"}
    settings |= {f"root.{plan}.reservation": "true" for plan in PLANS}
    scheduler = {"yarn.resourcemanager.scheduler.class": SCHEDULERS + "fair.FairScheduler"}
    return {f"yardage.fair.{key}": value for key, value in settings.items()} | scheduler


SITES = {
    "Capacity": _capacity_site(dominant=False, early=True),
    "Capacity with dominant resources, late first": _capacity_site(dominant=True, early=False),
    "Fair": _fair_site(),
}


def _random_body(random: Random, number: int, base_ms: int, hours: int) -> Json:
    stages = []
    for _ in range(random.choice([1, 1, 2, 3])):
        concurrency = random.choice([1, 1, 2, 5, 8])
        size = {"memory": random.choice([1024, 1024, 2048, 3072]), "vCores": random.choice([1, 1, 2])}
        containers = concurrency * random.choice([1, 1, 2, 3, 10])
        duration_ms = random.choice([30_000, 60_000, 120_000, 90_500])
        stages.append(
            {"capability": size, "num-containers": containers, "min-concurrency": concurrency, "duration": duration_ms}
        )
    # Hadoop misplaces a recurring allocation that crosses a multiple of its period, so all keep within an hour.
    arrival_ms = base_ms + random.randrange(hours) * HOUR_MS + random.randrange(600) * 1000
    definition = {
        "reservation-name": f"r{number}",
        "arrival": arrival_ms,
        "deadline": arrival_ms + random.choice([100, 240, 400, 900]) * 1000,
        "recurrence-expression": str(random.choice([0] * 12 + [DAY_MS, 12 * HOUR_MS])),
        "reservation-requests": {"reservation-request-interpreter": random.randrange(4), "reservation-request": stages},
    }
    return {
        "queue": f"root.{random.choice(PLANS)}",
        "user": random.choice(["ana", "ben"]),
        "reservation-definition": definition,
        "reservation-id": f"reservation_{base_ms}_{number + 1:04}",
    }


def _in_hadoop(manager: Server, body: Json) -> Steps | str:
    """The allocation, or why there is none."""
    user = body.get("user", "default")
    sent = body if ROOT_ELEMENT in body else {ROOT_ELEMENT: {key: body[key] for key in body if key != "user"}}
    status, reply = manager.call("POST", f"{API}/submit?user.name={user}", sent)
    if status != 202:
        return f"{status} {reply}"
    query = f"queue={body['queue']}&reservation-id={body['reservation-id']}&include-resource-allocations=true"
    listed = manager.call("GET", f"{API}/list?user.name={user}&{query}")[1]
    allocations = listed["reservations"][0]["resource-allocations"]
    definition = body["reservation-definition"]
    period_ms = int(definition["recurrence-expression"])
    arrival_ms = definition["arrival"] % period_ms if period_ms else definition["arrival"]
    levels = {}
    for part in sorted(allocations, key=lambda part: int(part["startTime"])):
        levels[int(part["startTime"]) - arrival_ms] = (int(part["resource"]["memory"]), int(part["resource"]["vCores"]))
        levels[int(part["endTime"]) - arrival_ms] = (0, 0)
    before = [(0, 0), *levels.values()]
    return [(time_ms, *level) for (time_ms, level), last in zip(levels.items(), before, strict=False) if level != last]


def _yardage(folder: Path, *arguments: str) -> None:
    done = subprocess.run([program(), *arguments], cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise HarnessError(done.stderr)


def _in_yardage(folder: Path, properties: dict[str, str], bodies: list[Json], now_ms: int) -> list[Steps | str]:
    write_properties(properties, folder / "site.xml")
    (folder / "bodies.json").write_text(json.dumps(bodies))
    job = {"job.start.ms": now_ms, "job.queue.name": "a", "job.tasks": [{"container.duration.ms": 1}]}
    (folder / "jobs.json").write_text(json.dumps(job))
    cluster = f"{len(NODES)}x{NODES[0][0]}m:{NODES[0][1]}c"
    _yardage(
        folder,
        "simulate",
        "jobs.json",
        "--conf=site.xml",
        "--cluster",
        cluster,
        "--reservation=bodies.json",
        "--out=run",
    )
    with (folder / "run/reservations.csv").open() as rows:
        return [
            row["diagnostic"] or [_step(text) for text in row["allocation"].split()] for row in csv.DictReader(rows)
        ]


def _step(text: str) -> tuple[int, int, int]:
    time_ms, memory_mb, vcores = map(int, text.split(":"))
    return time_ms, memory_mb, vcores


def _exported_estimate(folder: Path, now_ms: int) -> Json:
    """Of a daily pipeline, just as `yardage estimate` writes it."""
    start_ms = (now_ms // HOUR_MS + 20) * HOUR_MS + HOUR_MS // 2
    runs = [f"daily 1 {start_ms - day * DAY_MS} 0 0 run{day} 0 2:0|{6 + day}:5|9:10|0:15|3:20|\n" for day in (3, 2, 1)]
    (folder / "daily.log").write_text("".join(runs))
    _yardage(folder, "history", "add", "daily.log", "--store=store.db")
    _yardage(folder, "estimate", "daily", "--store=store.db", "--queue=root.a", "--reservation=daily.json")
    body: Json = json.loads((folder / "daily.json").read_text())
    return body


def check_reservations(count: int, first_seed: int, work: Path, report: Report) -> None:
    for number, (name, site) in enumerate(SITES.items()):
        folder = work / f"reservations-{number}"
        folder.mkdir(parents=True, exist_ok=True)
        properties = site | {SYSTEM + "enable": "true"}
        now_ms = int(time.time() * 1000)
        random = Random(f"{name} {first_seed}")
        bodies = [_exported_estimate(folder, now_ms)]
        base_ms = (now_ms // HOUR_MS + 2) * HOUR_MS
        bodies += [_random_body(random, place, base_ms, min(count // 60 + 1, 9)) for place in range(count)]
        with resource_manager(properties, NODES) as manager:
            theirs = [_in_hadoop(manager, body) for body in bodies]
        report.check(f"{name}: an exported estimate", theirs[0] if isinstance(theirs[0], str) else None)
        ours = _in_yardage(folder, properties, bodies, now_ms)
        agree = 0
        for body, their, our in zip(bodies, theirs, ours, strict=True):
            if their != our and not (isinstance(their, str) and isinstance(our, str)):
                report.check(f"{name}: reservations", f"{json.dumps(body)}\n  Hadoop:  {their}\n  Yardage: {our}")
                break
            agree += 1
        else:
            report.check(f"{name}: reservations", None)
        refused = sum(isinstance(their, str) for their in theirs[:agree])
        print(f"{name}: {agree} of {len(bodies)} reservations agree, {refused} of them refused", flush=True)
