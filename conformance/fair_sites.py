"""Random Fair Scheduler settings, with the allocation file in every spelling that Hadoop takes."""

from random import Random
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sites import GPU, GROUPS, SCHEDULERS, USERS, Chooser, Site, random_nodes, yarn_site

PREFIX = "yarn.scheduler.fair."


def fair_site(random: Random) -> Site:
    with_gpus = random.random() < 0.2
    site = yarn_site(random, random_nodes(random, with_gpus))
    site.properties["yarn.resourcemanager.scheduler.class"] = SCHEDULERS + "fair.FairScheduler"
    if with_gpus:
        site.properties["yarn.resource-types"] = GPU
    _choose_site_settings(random, site)
    if random.random() < 0.95:
        site.allocations = _AllocationMaker(random, site).text()
    site.leaves += random.sample(["default", "adhoc", "root.made.up"], random.randint(0 if site.leaves else 1, 2))
    return site


def _choose_site_settings(random: Random, site: Site) -> None:
    choose = Chooser(random, site, "yarn.scheduler.")
    choose(0.4, "increment-allocation-mb", 128, 512, 1000)
    choose(0.1, "increment-allocation-vcores", 2)
    choose(0.3, "reservation-threshold.increment-multiple", 0, 1, 3.5)
    choose = Chooser(random, site, PREFIX)
    choose(0.6, "assignmultiple", "true")
    choose(0.5, "dynamic.max.assign", "false")
    choose(0.6, "max.assign", 1, 2, 3)
    choose(0.25, "sizebasedweight", "true")
    choose(0.5, "reservable-nodes", 0, 0.2, 0.5, 1)
    choose(0.3, "update-interval-ms", 200, 1300, 4000)
    choose(0.4, "user-as-default-queue", "false")
    choose(0.3, "allow-undeclared-pools", "false")
    if random.random() < 0.4:
        choose(1, "locality.threshold.node", 0, 0.3, 0.5, 1)
        choose(0.9, "locality.threshold.rack", 0, 0.2, 0.6, 2)
    choose(0.55, "preemption", "true")
    choose(0.7, "preemption.cluster-utilization-threshold", 0, 0.3, 0.6)
    choose(0.7, "waitTimeBeforeKill", 0, 700, 3000)
    choose(0.6, "waitTimeBeforeNextStarvationCheck", 0, 2000)
    choose(0.25, "am.preemption", "false")


class _AllocationMaker:
    def __init__(self, random: Random, site: Site) -> None:
        self._random = random
        self._site = site
        self._parents: list[str] = []
        self._dominant = random.random() < 0.45

    def text(self) -> str:
        random = self._random
        top = Element("allocations")
        self._add_defaults(top)
        root = top
        if random.random() < 0.6:
            root = SubElement(top, "queue", name="root")
            self._choose(root, 0.08, "maxRunningApps", 4, 8)
            self._choose(root, 0.1, "aclSubmitApps", " ", "ana,ben staff")
            self._choose(root, 0.5, "aclAdministerApps", " ")
        self._add_children(root, "root", random.choice([1, 1, 2, 2, 3]), self._dominant)
        for user in USERS:
            if random.random() < 0.1:
                self._choose(SubElement(top, "user", name=user), 1, "maxRunningApps", 1, 2, 5)
        if random.random() < 0.5:
            self._add_policy(SubElement(top, "queuePlacementPolicy"))
        indent(top)
        return tostring(top, encoding="unicode")

    def _choose(self, parent: Element, chance: float, tag: str, *values: object) -> None:
        if self._random.random() < chance:
            SubElement(parent, tag).text = str(self._random.choice(values))

    def _amount(self, low: float, high: float, percentages: bool = True) -> str:
        random, nodes = self._random, self._site.nodes
        memory, cpu = (round(100 * random.uniform(low, high), random.randint(0, 1)) for _ in range(2))
        mb = int(sum(node.memory_mb for node in nodes) * memory / 100)
        vcores = int(sum(node.vcores for node in nodes) * cpu / 100) + 1
        forms = [f"{mb} mb, {vcores} vcores", f"{vcores}vcores,{mb}MB", f"{mb} mb {vcores} vcores"]
        forms += [f"memory-mb={mb}" + (f", vcores={vcores}" if random.random() < 0.9 else "")]
        if any(node.gpus for node in nodes):
            forms += [f"memory-mb={mb},vcores={vcores},{GPU}={random.randint(0, 6)}"] * 3
        if percentages:
            forms += [f"{memory}%", f"{memory}% memory, {cpu}% cpu", f"vcores={cpu}%, memory-mb={memory}%"]
        return random.choice(forms)

    def _add_defaults(self, top: Element) -> None:
        self._choose(top, self._dominant, "defaultQueueSchedulingPolicy", "drf", "DRF")
        self._choose(top, 0.4, "queueMaxAMShareDefault", -1, 0.15, 0.3, 0.8)
        self._choose(top, 0.12, "queueMaxAppsDefault", 4, 7)
        self._choose(top, 0.15, "userMaxAppsDefault", 2, 4)
        self._choose(top, 0.15, "queueMaxResourcesDefault", self._amount(0.5, 1))
        self._choose(top, 0.6, "defaultFairSharePreemptionTimeout", 0, 2, 10)
        self._choose(top, 0.5, "defaultMinSharePreemptionTimeout", 0, 1, 5)
        self._choose(top, 0.5, "defaultFairSharePreemptionThreshold", 0.3, 0.8, 1)

    def _add_children(self, parent: Element, path: str, levels: int, dominant: bool) -> None:
        random = self._random
        stem = "q" if path == "root" else path.rpartition(".")[2]
        names = [stem + letter for letter in random.sample("abcd", random.choice([1, 2, 2, 3, 4]))]
        names += [name for name in ["default", *GROUPS[:2], USERS[0]] if random.random() < 0.15]
        for name in names:
            queue = SubElement(parent, random.choice(["queue"] * 5 + ["pool"]), name=name)
            self._add_settings(queue)
            kind = random.random()
            if levels > 1 and kind < 0.5:
                fair = dominant and random.random() < 0.1
                self._choose(queue, fair, "schedulingPolicy", "fair")
                self._add_children(queue, f"{path}.{name}", levels - 1, dominant and not fair)
            elif kind > 0.9:
                queue.set("type", "parent")
                self._choose(queue, 0.6, "maxChildResources", self._amount(0.15, 0.5))
                self._parents.append(f"{path}.{name}")
                self._site.leaves += [f"{path}.{name}.x", f"{path}.{name}.y"]
            else:
                policies = ["fifo", "fair", "drf"][: 2 + dominant]
                self._choose(queue, 0.4 if dominant == self._dominant else 1, "schedulingPolicy", *policies)
                self._choose(queue, 0.3, "maxAMShare", -1, 0.1, 0.25, 1)
                self._site.leaves.append(f"{path}.{name}")

    def _add_settings(self, queue: Element) -> None:
        self._choose(queue, 0.6, "weight", 0.5, 1, 2, 2, 3.3, 10, self._random.choice([0, 1]))
        self._choose(queue, 0.4, "minResources", self._amount(0.05, 0.6, percentages=self._random.random() < 0.1))
        self._choose(queue, 0.3, "maxResources", self._amount(0.25, 0.9))
        self._choose(queue, 0.15, "maxRunningApps", 1, 2, 4)
        self._choose(queue, 0.08, "maxContainerAllocation", "4096 mb, 3 vcores", "memory-mb=3000,vcores=4")
        self._choose(queue, 0.3, "aclSubmitApps", "*", "ana,chen", " etl", "dev staff,ml.ops")
        self._choose(queue, 0.12, "allowPreemptionFrom", "false")
        self._choose(queue, 0.3, "minSharePreemptionTimeout", 0, 3, 8)
        self._choose(queue, 0.3, "fairSharePreemptionTimeout", 0, 4, 12)
        self._choose(queue, 0.2, "fairSharePreemptionThreshold", 0.2, 0.9, 1)

    def _add_policy(self, policy: Element) -> None:
        """Hadoop demands that the last rule, and no other, takes every job."""
        random = self._random
        rules = ["specified", "specified", "user", "primaryGroup", "secondaryGroupExistingQueue", "nestedUserQueue"]
        for name in random.sample(rules, random.randint(1, 3)):
            creates = name in ("specified", "nestedUserQueue") and random.random() < 0.7
            rule = SubElement(policy, "rule", name=name, create=str(creates).lower())
            if name == "nestedUserQueue":
                inner = random.choice(["primaryGroup", "secondaryGroupExistingQueue", "default"])
                SubElement(rule, "rule", name=inner, create="false", queue=random.choice(self._parents or ["none"]))
        name = random.choice(["default", "default", "user", "primaryGroup", "reject", "nestedUserQueue"])
        last = SubElement(policy, "rule", name=name)
        if name == "nestedUserQueue":
            SubElement(last, "rule", name="primaryGroup")
        elif name == "default" and self._site.leaves and random.random() < 0.5:
            last.set("queue", random.choice(self._site.leaves))
