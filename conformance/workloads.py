"""Random SLS workloads that ask a site for more than it has."""

from random import Random

from hadoop import Json
from sites import GPU, JOB_NAMES, USERS, Site


def random_jobs(random: Random, site: Site) -> list[Json]:
    count = random.randint(15, 60)
    users = USERS[: random.choice([1, 2, 3, 5, 5])]
    queues = random.sample(site.leaves, min(len(site.leaves), random.randint(2, 6)))
    maker = _JobMaker(random, site)
    jobs = [maker.job(number, random.choice(queues), random.choice(users)) for number in range(count)]

    # Arrivals are packed so that demand is near the cluster's size or well past it.
    work = sum(
        task["count"] * task["container.duration.ms"] * min(task["container.memory-mb"], site.largest_mb)
        for job in jobs
        for task in job["job.tasks"]
    )
    span_ms = max(1, int(work / sum(node.memory_mb for node in site.nodes) / random.choice([0.6, 1, 1.5, 3])))
    step_ms = random.choice([1, 1, 1000, 10_000])  # Coarse steps make jobs arrive together.
    for job, start_ms in zip(jobs, sorted(random.randrange(0, span_ms, step_ms) for _ in jobs), strict=True):
        job["job.start.ms"] = start_ms
        if job["am.type"] == "stream":
            job["job.end.ms"] = start_ms + random.randint(5_000, 60_000)
    return jobs


class _JobMaker:
    def __init__(self, random: Random, site: Site) -> None:
        self._random = random
        self._site = site
        self._share_with_hosts = random.choice([0, 0.3, 0.6, 1])
        self._share_large = random.choice([0.05, 0.3, 0.5])  # Large among small ones bring reservations.
        self._widest = max(3, len(site.nodes))
        self._has_gpus = any(node.gpus for node in site.nodes)
        self._labels = sorted({node.label for node in site.nodes} - {""})

    def job(self, number: int, queue: str, user: str) -> Json:
        random = self._random
        kind = random.choice(["mapreduce", "mapreduce", "dag", "dag", "stream"])
        job: Json = {
            "job.id": f"job{number}",
            "am.type": kind,
            "job.queue.name": random.choice([queue, queue.rpartition(".")[2]]),
            "job.user": user,
            "job.name": random.choice(JOB_NAMES),
            "am.memory-mb": self._site.largest_mb + 1
            if self._rarely()
            else random.choice([512, 1024, 1024, 1500, 2900]),
            "am.vcores": random.choice([1, 1, 1, 2]),
        }
        types = ["map", "map", "reduce"][random.randint(0, 1) : random.randint(2, 3)]
        job["job.tasks"] = [task for task_type in types for task in self._stage(kind, task_type)]
        if self._labels and random.random() < 0.4:
            job["job.label.expression"] = random.choice(
                self._labels if self._rarely() else self._site.labels.get(queue) or [""]
            )
        if self._site.one_task_per_host:
            job["job.tasks"] = self._with_distinct_hosts(job["job.tasks"])
        return job

    def _with_distinct_hosts(self, entries: list[Json]) -> list[Json]:
        nodes = self._random.sample(self._site.nodes, len(self._site.nodes))
        tasks = [entry | {"count": 1} for entry in entries for _ in range(entry["count"])]
        for task in tasks:
            if task.pop("container.host", None) and nodes:
                node = nodes.pop()
                task["container.host"] = f"/{node.rack}/{node.host}"
        return tasks

    def _rarely(self) -> bool:
        return self._random.random() < 0.015

    def _stage(self, kind: str, task_type: str) -> list[Json]:
        random = self._random
        ask: Json = {"container.type": task_type, **self._size()}
        if random.random() < 0.4:
            ask["container.priority"] = random.choice([1, 5, 10, 20, 30])
        if random.random() < 0.3:
            ask["container.allocation.id"] = random.randint(0, 3)
        with_hosts = random.random() < self._share_with_hosts
        entries = random.randint(1, 4)
        tasks = []
        for _ in range(entries):
            task = ask | {
                "count": random.randint(1, max(1, 2 * self._widest // entries)),
                "container.duration.ms": random.choice([random.randint(1, 3000), random.randint(3000, 30_000), 10_000]),
            }
            if with_hosts and random.random() < 0.85:
                task["container.host"] = self._host()
            if kind == "dag" and random.random() < 0.5:
                task["container.request.delay"] = random.randint(0, 20_000)
            tasks.append(task)
        return tasks

    def _size(self) -> Json:
        random, site = self._random, self._site
        largest_mb = min(site.largest_mb, max(node.memory_mb for node in site.nodes))
        if self._rarely():
            memory_mb = largest_mb + random.choice([1, 4096])
        elif random.random() < self._share_large:
            memory_mb = min(largest_mb, random.choice([2900, 3072, 4096, 4096, 6000, 8192]))
        else:
            memory_mb = random.choice([100, 512, 1024, 1024, 1536, 2048])
        vcores = site.largest_vcores + 1 if self._rarely() else random.choice([1, 1, 1, 2, 2, 3])
        size = {"container.memory-mb": memory_mb, "container.vcores": vcores}
        if self._has_gpus and random.random() < 0.25:
            size[f"container.{GPU}"] = random.choice([1, 1, 2, 3])
        return size

    def _host(self) -> str:
        node = self._random.choice(self._site.nodes)
        if self._random.random() < 0.05:  # Traces often name hosts that the cluster lacks.
            return f"/{self._random.choice([node.rack, 'elsewhere'])}/gone{self._random.randrange(3)}"
        return f"/{node.rack}/{node.host}"
