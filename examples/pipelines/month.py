"""A made-up month: twelve recurring pipelines with deadlines, among ad hoc jobs that come by day."""

from random import Random
from typing import Any

type Job = dict[str, Any]

MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS
DAYS = 30
PERIODS_H = [24] * 6 + [6] * 4 + [2] * 2
SLACK = 1.5  # A deadline allows this many times a usual run's length.


def _tasks(random: Random, kind: str, count: float, minutes: float) -> list[Job]:
    return [
        {
            "container.type": kind,
            "container.memory-mb": 4096,
            "container.duration.ms": round(minutes * MINUTE_MS * random.uniform(0.85, 1.15)),
        }
        for _ in range(max(1, round(count)))
    ]


def _pipeline(random: Random, name: str, period_ms: int) -> list[Job]:
    """A wide, short phase and then a narrow, long one. Its input varies by a tenth from run to run."""
    maps, map_minutes = random.randint(40, 110), random.uniform(4, 9)
    reduces, reduce_minutes = random.randint(6, 20), random.uniform(15, 35)
    jobs: list[Job] = []
    for start_ms in range(random.randrange(0, period_ms, HOUR_MS // 2), DAYS * DAY_MS, period_ms):
        size = random.lognormvariate(0, 0.1)
        tasks = _tasks(random, "map", maps * size, map_minutes) + _tasks(
            random, "reduce", reduces, reduce_minutes * size
        )
        deadline_ms = start_ms + round(SLACK * (map_minutes + reduce_minutes) * MINUTE_MS)
        jobs.append(
            {
                "job.name": f"{name}-{len(jobs) + 1}",
                "job.user": name,
                "job.start.ms": start_ms,
                "job.deadline.ms": deadline_ms,
                "job.tasks": tasks,
            }
        )
    return jobs


def _ad_hoc(random: Random) -> Job:
    start_ms = random.randrange(DAYS) * DAY_MS + round(random.triangular(6, 22) * HOUR_MS)
    tasks = _tasks(random, "map", min(random.lognormvariate(4, 1), 600), min(random.lognormvariate(2.3, 0.7), 60))
    return {
        "job.name": "query",
        "job.user": f"analyst{random.randrange(12)}",
        "job.start.ms": start_ms,
        "job.tasks": tasks,
    }


def month() -> list[Job]:
    random = Random(1)
    jobs = [_ad_hoc(random) for _ in range(60 * DAYS)]
    for letter, period_h in zip("abcdefghijkl", PERIODS_H, strict=True):
        jobs += _pipeline(random, f"pipeline_{letter}", period_h * HOUR_MS)
    jobs.sort(key=lambda job: job["job.start.ms"])
    return [job | {"job.id": f"job{number}", "job.queue.name": "shared"} for number, job in enumerate(jobs)]
