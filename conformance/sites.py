"""Random clusters and scheduler settings. Limits are tight, so that each of them gets to decide something."""

from dataclasses import dataclass, field, replace
from random import Random

SCHEDULERS = "org.apache.hadoop.yarn.server.resourcemanager.scheduler."
GPU = "yarn.io/gpu"
USERS = ["ana", "ben", "chen", "dev", "e.li"]
GROUPS = ["etl", "staff", "ml.ops"]
JOB_NAMES = ["report", "load", "train"]


@dataclass(frozen=True)
class Node:
    host: str
    rack: str
    memory_mb: int
    vcores: int
    gpus: int = 0
    label: str = ""
    exclusive: bool = True


@dataclass
class Site:
    nodes: list[Node]
    properties: dict[str, str] = field(default_factory=dict)
    leaves: list[str] = field(default_factory=list)
    labels: dict[str, list[str]] = field(default_factory=dict)  # That each leaf has a share of.
    allocations: str | None = None  # The text of the Fair Scheduler's allocation file.
    largest_mb: int = 8192  # The cluster's maximum allocation.
    largest_vcores: int = 4
    one_task_per_host: bool = False  # No two tasks of a job may prefer the same host.


class Chooser:
    """Sets the keys under one prefix, each with a chance of being left to Hadoop's default."""

    def __init__(self, random: Random, site: Site, prefix: str) -> None:
        self._random, self._site, self._prefix = random, site, prefix

    def __call__(self, chance: float, name: str, *values: object) -> None:
        if self._random.random() < chance:
            self._site.properties[self._prefix + name] = str(self._random.choice(values))


def random_nodes(random: Random, with_gpus: bool = False) -> list[Node]:
    # A few clusters are larger than the default locality delay of 40 offers.
    count = random.randint(41, 70) if random.random() < 0.1 else random.randint(2, 20)
    racks = random.randint(1, min(count, 5))
    shapes = [
        (random.choice([4096, 6144, 8192, 10000, 12288, 16384, 24576]), random.choice([4, 6, 8, 16]))
        for _ in range(random.randint(1, 3))
    ]
    domain = random.choice(["", ".example", ".dc1.test"])
    return [
        Node(
            f"n{number}{domain}",
            f"rack{random.randrange(racks)}",
            *random.choice(shapes),
            gpus=random.choice([0, 2, 4] if number else [4]) if with_gpus else 0,
        )
        for number in range(count)
    ]


def fifo_site(random: Random) -> Site:
    site = yarn_site(random, random_nodes(random))
    site.properties["yarn.resourcemanager.scheduler.class"] = SCHEDULERS + "fifo.FifoScheduler"
    site.leaves = ["default"]
    # Hadoop's FifoScheduler throws if, on one heartbeat, it grants a host more containers than its rack still wants.
    # Either of these keeps it from getting there.
    if random.random() < 0.5:
        site.one_task_per_host = True
    else:
        site.nodes = [replace(node, rack=f"rack{number}") for number, node in enumerate(site.nodes)]
    return site


def yarn_site(random: Random, nodes: list[Node]) -> Site:
    site = Site(nodes, largest_mb=random.choice([6144, 8192, 8192, 16384]), largest_vcores=random.choice([4, 4, 8]))
    choose = Chooser(random, site, "")
    choose(1, "yarn.scheduler.maximum-allocation-mb", site.largest_mb)
    choose(1, "yarn.scheduler.maximum-allocation-vcores", site.largest_vcores)
    choose(0.5, "yarn.scheduler.minimum-allocation-mb", 128, 512, 768, 2048)
    choose(0.1, "yarn.scheduler.minimum-allocation-vcores", 2)
    choose(0.3, "yarn.cluster.max-application-priority", 2, 10)
    choose(0.4, "yarn.sls.nm.heartbeat.interval.ms", 250, 500, 1500, 3000)
    choose(0.4, "yarn.sls.am.heartbeat.interval.ms", 300, 500, 2000)
    groups = {user: random.sample(GROUPS, random.randint(1, 3)) for user in USERS if random.random() < 0.95}
    mapping = "".join(f"{user}={','.join(own)};" for user, own in groups.items())
    choose(1, "hadoop.user.group.static.mapping.overrides", mapping)
    choose(0.4, "mapreduce.job.reduce.slowstart.completedmaps", 0, 0.5, 1)
    return site
