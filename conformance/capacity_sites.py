"""Random Capacity Scheduler settings."""

from dataclasses import replace
from random import Random

from capacity_mappings import choose_mappings
from capacity_queues import PREFIX, QueueMaker
from sites import GPU, USERS, Chooser, Site, random_nodes, yarn_site

MONITORS = "org.apache.hadoop.yarn.server.resourcemanager."
PREEMPTION = MONITORS + "monitor.capacity.ProportionalCapacityPreemptionPolicy"
MANAGEMENT = MONITORS + "scheduler.capacity.QueueManagementDynamicEditPolicy"
DELETION = MONITORS + "scheduler.capacity.AutoCreatedQueueDeletionPolicy"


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
    if random.random() < 0.3:
        _label_nodes(random, site)
    queues = QueueMaker(random, site)
    queues.add_tree()
    if queues.creating or random.random() < 0.2:
        choose_mappings(random, site, queues.creating)
    _choose_monitors(random, site, creates=bool(queues.creating))
    return site


def _label_nodes(random: Random, site: Site) -> None:
    exclusive = {label: random.random() < 0.4 for label in random.choice([["ssd"], ["ssd"], ["big", "ssd"]])}
    labels = [random.choice(["", "", *exclusive]) if number else "" for number in range(len(site.nodes))]
    site.nodes = [
        replace(node, label=label, exclusive=exclusive.get(label, True))
        for node, label in zip(site.nodes, labels, strict=True)
    ]
    choose = Chooser(random, site, "yarn.")
    choose(1, "node-labels.enabled", "true")
    choose(0.2, "resourcemanager.node-labels.am.allow-non-exclusive-allocation", "true")
    choose(0.05, "resourcemanager.node-labels.am.default-node-label-expression", "ssd")


def _choose_monitors(random: Random, site: Site, creates: bool) -> None:
    policies = [PREEMPTION] if random.random() < 0.5 else []
    policies += [policy for policy in (MANAGEMENT, DELETION) if creates and random.random() < 0.8]
    if not policies:
        return
    choose = Chooser(random, site, "yarn.resourcemanager.")
    choose(1, "scheduler.monitor.enable", "true")
    choose(0.5 if policies == [PREEMPTION] else 1, "scheduler.monitor.policies", ",".join(policies))
    choose(0.3, "monitor.capacity.queue-management.monitoring-interval", 700, 5000)
    Chooser(random, site, PREFIX)(0.9, "auto-queue-creation-v2.queue-expiration-time", 2, 5, 20)

    choose = Chooser(random, site, "yarn.resourcemanager.monitor.capacity.preemption.")
    choose(0.5, "monitoring_interval", 700, 1000, 2000)
    choose(0.8, "max_wait_before_kill", 0, 1000, 2500, 6000)
    choose(0.7, "total_preemption_per_round", 0.25, 0.5, 1)
    choose(0.4, "max_ignored_over_capacity", 0, 0.5)
    choose(0.6, "natural_termination_factor", 0.5, 1)
    choose(0.04, "observe_only", "true")
    choose(0.2, "additional_res_balance_based_on_reserved_containers", "true")
    choose(0.2, "conservative-drf", "true")
    choose(0.3, "preemption-to-balance-queue-after-satisfied.enabled", "true")
    choose(0.8, "preemption-to-balance-queue-after-satisfied.max-wait-before-kill", 1000, 4000)
    choose(0.5, "intra-queue-preemption.enabled", "true")
    choose(0.4, "intra-queue-preemption.preemption-order-policy", "priority_first")
    choose(0.4, "intra-queue-preemption.minimum-threshold", 0.1, 1.2)
    choose(0.6, "intra-queue-preemption.max-allowable-limit", 0.5, 1)
    choose(0.4, "intra-queue-preemption.conservative-drf", "false")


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
    choose(0.05, "user-metrics.enable", "true")
