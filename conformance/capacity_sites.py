"""Random Capacity Scheduler settings."""

from itertools import pairwise
from random import Random

from sites import GPU, USERS, Chooser, Site, random_nodes, yarn_site

PREFIX = "yarn.scheduler.capacity."


def capacity_site(random: Random) -> Site:
    dominant = random.random() < 0.5
    with_gpus = dominant and random.random() < 0.4
    site = yarn_site(random, random_nodes(random, with_gpus))
    if dominant:
        site.properties[PREFIX + "resource-calculator"] = (
            "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
        )
    if with_gpus:
        site.properties["yarn.resource-types"] = GPU
        Chooser(random, site, f"yarn.resource-types.{GPU}.")(0.3, "maximum-allocation", 2, 4)
    _choose_global_settings(random, Chooser(random, site, PREFIX))
    _add_children(random, site, "root", levels=random.choice([1, 1, 2, 2, 3]))
    return site


def _choose_global_settings(random: Random, choose: Chooser) -> None:
    choose(0.7, "node-locality-delay", -1, 0, 1, 3, 8, 15)
    choose(0.4, "rack-locality-additional-delay", 0, 2, 5, 20)
    choose(0.3, "rack-locality-full-reset", "false")
    choose(0.35, "reservations-continue-look-all-nodes", "false")
    choose(0.15, "per-node-heartbeat.multiple-assignments-enabled", "false")
    # Not -1: with no limit, Hadoop can repeat a refused proposal for ever.
    choose(0.3, "per-node-heartbeat.maximum-container-assignments", 30, 1, 2, 3)
    choose(0.5, "per-node-heartbeat.maximum-offswitch-assignments", 0, 2, 4, 100)
    choose(0.7, "maximum-am-resource-percent", 0.05, 0.2, 0.33, 0.5)
    choose(0.15, "minimum-user-limit-percent", 20, 50)
    choose(0.3, "user-limit-factor", 1.5, 3, -1)
    choose(0.12, "maximum-applications", 12, 25, 60)
    choose(0.1, "global-queue-max-application", 4, 10)
    choose(0.1, "max-parallel-apps", 3, 6)
    choose(0.15, "user.max-parallel-apps", 1, 2, 4)
    choose(0.15, f"user.{random.choice(USERS[:2])}.max-parallel-apps", 1, 3)


def _capacities(random: Random, count: int) -> list[str]:
    style = random.random()
    if style < 0.3:
        return [f"{random.choice([1, 1, 2, 3, 0.5, 7])}w" for _ in range(count)]
    if style < 0.5:
        return [f"{100 / count:.3f}"] * count  # Equal shares make ties.
    step = random.choice([1, 100, 500])
    cuts = [0, *sorted(random.randrange(500, 9500, step) for _ in range(count - 1)), 10000]
    return [f"{(high - low) / 100:g}" for low, high in pairwise(cuts)]


def _add_children(random: Random, site: Site, path: str, levels: int) -> None:
    stem = "q" if path == "root" else path.rpartition(".")[2]
    names = [stem + letter for letter in random.sample("abcd", random.choice([1, 2, 2, 3, 4]))]
    choose = Chooser(random, site, f"{PREFIX}{path}.")
    choose(1, "queues", ",".join(names))
    choose(0.3, "ordering-policy", "priority-utilization", "priority-utilization", "utilization")
    choose(0.1, f"user-settings.{random.choice(USERS)}.weight", 0.5, 0.8)
    for name, capacity in zip(names, _capacities(random, len(names)), strict=True):
        child = f"{path}.{name}"
        _choose_queue_settings(random, site, child, capacity)
        if levels > 1 and capacity != "0" and random.random() < 0.5:
            _add_children(random, site, child, levels - 1)
        else:
            _choose_leaf_settings(random, site, child)
            site.leaves.append(child)


def _choose_queue_settings(random: Random, site: Site, path: str, capacity: str) -> None:
    choose = Chooser(random, site, f"{PREFIX}{path}.")
    least = 40.0 if capacity.endswith("w") else float(capacity)
    choose(1, "capacity", capacity)
    choose(0.5, "maximum-capacity", -1, least, *(f"{random.uniform(least, 100):.1f}" for _ in range(3)))
    choose(0.4, "priority", -1, 1, 2, 5)
    choose(0.12, "max-parallel-apps", 1, 2, 4)
    choose(0.1, "maximum-allocation-mb", 3000, 4096, site.largest_mb)
    choose(0.05, "maximum-allocation-vcores", 2, 3)
    choose(0.04, "maximum-allocation", "memory-mb=4G,vcores=3", "memory-mb=5000,vcores=4")
    choose(0.015, "state", "STOPPED")


def _choose_leaf_settings(random: Random, site: Site, path: str) -> None:
    choose = Chooser(random, site, f"{PREFIX}{path}.")
    choose(0.5, "minimum-user-limit-percent", 10, 25, 33.3, 50)
    choose(0.7, "user-limit-factor", 0.5, 1.5, 2, 4, 10, -1)
    choose(0.3, "maximum-am-resource-percent", 0.1, 0.25, 0.5, 0.8)
    choose(0.1, "maximum-applications", 3, 6, 12)
    choose(0.2, "default-application-priority", 1, 5)
    choose(0.5, "ordering-policy", "fifo", "fair", "fair", "fair")
    choose(0.4, "ordering-policy.fair.enable-size-based-weight", "true")
    percent = float(site.properties.get(f"{PREFIX}{path}.minimum-user-limit-percent", 100))
    for user in USERS:
        choose(0.15, f"user-settings.{user}.weight", *(w for w in [0.25, 0.7, 1.5, 2, 3] if w * percent <= 100))
