"""Random trees of Capacity queues."""

from itertools import pairwise
from random import Random

from sites import USERS, Chooser, Site

PREFIX = "yarn.scheduler.capacity."

type Amount = tuple[float, float]  # Memory and vcores.


class QueueMaker:
    def __init__(self, random: Random, site: Site) -> None:
        self._random = random
        self._site = site
        self._absolute = random.random() < 0.15
        self.creating: dict[str, bool] = {}  # The parents that create queues, and whether they do so the new way.

    def add_tree(self) -> None:
        random, nodes = self._random, self._site.nodes
        # Absolute claims may add up to more than the cluster has.
        scale = random.choice([0.7, 1, 1, 1.6])
        amounts = {
            label: (
                scale * sum(node.memory_mb for node in nodes if node.label == label),
                scale * sum(node.vcores for node in nodes if node.label == label),
            )
            for label in sorted({node.label for node in nodes})
        }
        self._add_children("root", amounts, levels=random.choice([1, 1, 2, 2, 3]))

    def _choose(self, path: str, label: str = "") -> Chooser:
        return Chooser(self._random, self._site, f"{PREFIX}{path}." + (label and f"accessible-node-labels.{label}."))

    def _percentages(self, count: int) -> list[str]:
        random = self._random
        if random.random() < 0.3:
            return [f"{100 / count:.3f}"] * count  # Equal shares make ties.
        step = random.choice([1, 100, 500])
        cuts = [0, *sorted(random.randrange(500, 9500, step) for _ in range(count - 1)), 10000]
        return [f"{(high - low) / 100:g}" for low, high in pairwise(cuts)]

    def _add_children(self, path: str, amounts: dict[str, Amount], levels: int) -> None:
        """`amounts` has the labels that the queue has a share of."""
        random = self._random
        stem = "q" if path == "root" else path.rpartition(".")[2]
        names = [stem + letter for letter in random.sample("abcd", random.choice([1, 2, 2, 3, 4]))]
        choose = self._choose(path)
        choose(1, "queues", ",".join(names))
        choose(0.3, "ordering-policy", "priority-utilization", "priority-utilization", "utilization")
        choose(0.1, f"user-settings.{random.choice(USERS)}.weight", 0.5, 0.8)
        by_weight = not self._absolute and random.random() < 0.3
        shares: dict[str, dict[str, Amount]] = {f"{path}.{name}": {} for name in names}
        for label, whole in amounts.items():
            children = random.sample(list(shares), random.randint(1, len(shares))) if label else list(shares)
            for child, percent in zip(children, self._percentages(len(children)), strict=True):
                part = (whole[0] * float(percent) / 100.1, whole[1] * float(percent) / 100.1)
                self._choose_claim(child, label, None if by_weight else percent, part)
                if by_weight or percent != "0":
                    shares[child][label] = part
        for child, share in shares.items():
            self._add_queue(child, share, levels - 1)

    def _choose_claim(self, path: str, label: str, percent: str | None, part: Amount) -> None:
        """With no percentage, the queue gets a weight."""
        random = self._random
        choose = self._choose(path, label)
        choose(0.2 if label else 0, "maximum-am-resource-percent", 0.3, 0.6)
        if self._absolute:
            choose(1, "capacity", _absolute(part))
            # Only directly under the root, since no maximum may pass its parent's.
            choose(0.5 * (path.count(".") == 1), "maximum-capacity", _absolute(part, 1.5), _absolute(part, 3))
            return
        least = float(percent or 40)
        choose(1, "capacity", percent or f"{random.choice([1, 1, 2, 3, 0.5, 7])}w")
        choose(
            0.5, "maximum-capacity", 100 if label else -1, least, *(f"{random.uniform(least, 100):.1f}" for _ in "abc")
        )

    def _add_queue(self, path: str, share: dict[str, Amount], levels: int) -> None:
        random = self._random
        labels = [label for label in share if label]
        self._choose_queue_settings(path)
        if any(node.label for node in self._site.nodes):
            self._choose(path)(0.8, "accessible-node-labels", ",".join(labels) or " ")
        kind = random.random()
        if "" in share and levels > 0 and kind < 0.5:
            self._add_children(path, share, levels)
        elif "" in share and kind > 0.92:
            self._add_template(path, share, flexible=not self._absolute and random.random() < 0.55)
        else:
            self._choose_leaf_settings(path)
            self._choose(path)(0.3 * bool(labels), "default-node-label-expression", *labels)
            self._site.leaves.append(path)
            self._site.labels[path] = labels

    def _add_template(self, path: str, share: dict[str, Amount], flexible: bool) -> None:
        random = self._random
        self.creating[path] = flexible
        way = "auto-queue-creation-v2" if flexible else "auto-create-child-queue"
        choose = self._choose(path)
        choose(1, f"{way}.enabled", "true")
        choose(0.15, f"{way}.max-queues", 2, 3)
        if flexible:
            choose(0.1, f"{way}.maximum-queue-depth", 1)
            choose(0.3, f"{way}.parent-template.capacity", "3w")
            choose(0.1, f"{way}.template.{way}.queue-auto-removal.enable", "false")
            for template in random.sample([f"{way}.template", f"{way}.leaf-template", f"*.{way}.leaf-template"], 2):
                choose(0.5, f"{template}.capacity", "2w", "0.5w")
                choose(0.3, f"{template}.maximum-capacity", 50, 80)
                choose(0.4, f"{template}.user-limit-factor", 1, 2)
                choose(0.4, f"{template}.maximum-am-resource-percent", 0.2, 0.5)
            self._site.leaves += [f"{path}.{name}" for name in random.sample(["x", "y", "team.z"], 2)]
            return
        template = f"{path}.leaf-queue-template"
        choose(0.1, f"{way}.fail-on-exceeding-parent-capacity", "true")
        self._choose_leaf_settings(template)
        for label, part in share.items():
            percent = random.choice([20, 34, 50, 100])
            self._choose(template, label)(1, "capacity", _absolute(part, percent / 100) if self._absolute else percent)
            self._choose(template, label)(0.3 * (not self._absolute), "maximum-capacity", percent)

    def _choose_queue_settings(self, path: str) -> None:
        choose = self._choose(path)
        choose(0.4, "priority", -1, 1, 2, 5)
        choose(0.12, "max-parallel-apps", 1, 2, 4)
        choose(0.1, "maximum-allocation-mb", 3000, 4096, self._site.largest_mb)
        choose(0.05, "maximum-allocation-vcores", 2, 3)
        choose(0.04, "maximum-allocation", "memory-mb=4G,vcores=3", "memory-mb=5000,vcores=4")
        choose(0.015, "state", "STOPPED")
        choose(0.06, "maximum-application-lifetime", 60, 150)
        choose(0.04, "default-application-lifetime", 0, 20, 45)
        choose(0.1, "disable_preemption", "true", "true", "false")
        choose(0.1, "intra-queue-preemption.disable_preemption", "true")

    def _choose_leaf_settings(self, path: str) -> None:
        choose = self._choose(path)
        choose(0.5, "minimum-user-limit-percent", 10, 25, 33.3, 50)
        choose(0.7, "user-limit-factor", 0.5, 1.5, 2, 4, 10, -1)
        choose(0.3, "maximum-am-resource-percent", 0.1, 0.25, 0.5, 0.8)
        choose(0.1, "maximum-applications", 3, 6, 12)
        choose(0.2, "default-application-priority", 1, 5)
        choose(0.5, "ordering-policy", "fifo", "fair", "fair", "fair")
        choose(0.4, "ordering-policy.fair.enable-size-based-weight", "true")
        percent = float(self._site.properties.get(f"{PREFIX}{path}.minimum-user-limit-percent", 100))
        for user in USERS:
            choose(0.15, f"user-settings.{user}.weight", *(w for w in [0.25, 0.7, 1.5, 2, 3] if w * percent <= 100))


def _absolute(amount: Amount, factor: float = 1) -> str:
    return f"[memory={int(amount[0] * factor)},vcores={int(amount[1] * factor)}]"
