"""The features that scenarios cover, each as a way of taking it out of a site.

A feature decided something in a scenario if Yardage answers differently without it.
"""

from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase
from xml.etree.ElementTree import fromstring, tostring

from sites import Site

type Feature = Callable[[Site], Site]


def _settings(*patterns: str) -> Feature:
    """Patterns are for the end of "key=value"."""

    def remove(site: Site) -> Site:
        kept = {
            key: value
            for key, value in site.properties.items()
            if not any(fnmatchcase(f"{key}={value}", "*." + pattern) for pattern in patterns)
        }
        return replace(site, properties=kept)

    return remove


def _elements(*patterns: str) -> Feature:
    """Patterns are for "tag=text" in the allocation file."""

    def remove(site: Site) -> Site:
        top = fromstring(site.allocations or "<allocations/>")
        found = [
            (parent, child)
            for parent in top.iter()
            for child in parent
            if any(fnmatchcase(f"{child.tag}={child.text}", pattern) for pattern in patterns)
        ]
        for parent, child in found:
            parent.remove(child)
        return replace(site, allocations=tostring(top, encoding="unicode")) if found else site

    return remove


def _rewritten(pattern: str, change: Callable[[str], str]) -> Feature:
    def rewrite(site: Site) -> Site:
        properties = {
            key: change(value) if fnmatchcase(f"{key}={value}", "*." + pattern) else value
            for key, value in site.properties.items()
        }
        return replace(site, properties=properties)

    return rewrite


def _without_monitor(word: str) -> Feature:
    return _rewritten("monitor.policies=*", lambda names: ",".join(n for n in names.split(",") if word not in n))


CAPACITY: dict[str, Feature] = {
    "tie-break by the order of siblings": _rewritten("queues=*", lambda names: ",".join(reversed(names.split(",")))),
    "weights": _rewritten("capacity=*w", lambda _: "1w"),
    "maximum capacity": _settings("maximum-capacity=*"),
    "user limit: percent": _settings("minimum-user-limit-percent=*"),
    "user limit: factor": _settings("user-limit-factor=*"),
    "user limit: weights": _settings("user-settings.*.weight=*"),
    "AM limit": _settings("maximum-am-resource-percent=*"),
    "maximum applications": _settings("maximum-applications=*", "global-queue-max-application=*"),
    "parallel applications of a queue": _settings("root.*.max-parallel-apps=*", "capacity.max-parallel-apps=*"),
    "parallel applications of a user": _settings("capacity.user.*max-parallel-apps=*"),
    "maximum allocation of a queue": _settings("root.*.maximum-allocation*"),
    "queue state": _settings("state=STOPPED"),
    "queue priority": _settings("root.*.priority=*"),
    "fair ordering": _settings("ordering-policy=fair"),
    "size-based weight": _settings("enable-size-based-weight=true"),
    "dominant resources": _settings("resource-calculator=*"),
    "node locality delay": _settings("node-locality-delay=*"),
    "rack locality delay": _settings("rack-locality-additional-delay=*"),
    "rack locality reset": _settings("rack-locality-full-reset=false"),
    "trading of reservations": _settings("reservations-continue-look-all-nodes=false"),
    "assignments per heartbeat": _settings("multiple-assignments-enabled=false", "maximum-container-assignments=*"),
    "off-switch assignments": _settings("maximum-offswitch-assignments=*"),
    "absolute maximum": _settings("maximum-capacity=[[]*"),
    "absolute capacity": _rewritten("root.q?.capacity=[[]*", lambda _: "[memory=900000,vcores=900]"),
    "labels: default": _settings("default-node-label-expression=*"),
    "labels: maximum and AM limit": _settings("accessible-node-labels.*.maximum-*"),
    "labels: masters borrow": _settings("allow-non-exclusive-allocation=*"),
    "mappings: old": _settings("queue-mappings=*"),
    "mappings: by name": _settings("queue-placement-rules.app-name=*"),
    "mappings: JSON": _settings("mapping-rule-json=*"),
    "mappings: override": _settings("queue-mappings-override.enable=*"),
    "groups": _settings("group.static.mapping.overrides=*"),
    "created queues: old template": _settings("leaf-queue-template.capacity=*"),
    "created queues: new templates": _settings("auto-queue-creation-v2.*template.*"),
    "created queues: limits": _settings("max-queues=*", "maximum-queue-depth=*", "exceeding-parent-capacity=*"),
    "created queues: management": _without_monitor("QueueManagement"),
    "created queues: deletion": _without_monitor("Deletion"),
    "lifetimes": _settings("*-application-lifetime=*"),
    "preemption": _rewritten("monitor.enable=true", lambda _: "false"),
    "preemption: pace": _settings("total_preemption_per_round=*", "natural_termination_factor=*"),
    "preemption: tolerance": _settings("max_ignored_over_capacity=*"),
    "preemption: protected queues": _settings("disable_preemption=*"),
    "preemption: reserved asks": _settings("*based_on_reserved_containers=*"),
    "preemption: conservative": _settings("conservative-drf=*"),
    "preemption: balancing": _settings("*queue-after-satisfied.enabled=*"),
    "preemption: within queues": _settings("intra-queue-preemption.enabled=*"),
    "preemption: priority first": _settings("preemption-order-policy=*"),
}

FAIR: dict[str, Feature] = {
    "weights": _elements("weight=*"),
    "minimum resources": _elements("minResources=*"),
    "maximum resources": _elements("maxResources=*[!%]", "queueMaxResourcesDefault=*[!%]"),
    "maximum resources as percentages": _elements("maxResources=*%*"),
    "maximum resources of children": _elements("maxChildResources=*"),
    "maximum container": _elements("maxContainerAllocation=*"),
    "FIFO policy": _elements("schedulingPolicy=fifo"),
    "DRF policy": _elements("*chedulingPolicy=[dD]*"),
    "running applications of a queue": _elements("maxRunningApps=*", "queueMaxAppsDefault=*"),
    "running applications of a user": _elements("user=*", "userMaxAppsDefault=*"),
    "AM share": _elements("maxAMShare=*", "queueMaxAMShareDefault=*"),
    "ACLs": _elements("acl*"),
    "placement policy": _elements("queuePlacementPolicy=*"),
    "placement without a policy": _settings("user-as-default-queue=*", "allow-undeclared-pools=*"),
    "groups": _settings("group.static.mapping.overrides=*"),
    "increments": _settings("increment-allocation-*"),
    "assignmultiple": _settings("assignmultiple=*"),
    "max.assign": _settings("max.assign=*"),
    "size-based weight": _settings("sizebasedweight=*"),
    "locality thresholds": _settings("locality.threshold.*"),
    "reservations": _settings("reservable-nodes=*", "increment-multiple=*"),
    "update interval": _settings("update-interval-ms=*"),
    "preemption: minimum share": _elements("*inSharePreemptionTimeout=*"),
    "preemption: fair share": _elements("*airSharePreemptionTimeout=*"),
    "preemption: threshold": _elements("*airSharePreemptionThreshold=*"),
    "preemption: utilisation": _settings("cluster-utilization-threshold=*"),
    "preemption: protected queues": _elements("allowPreemptionFrom=*"),
    "preemption: protected masters": _settings("am.preemption=*"),
}

FEATURES = {"capacity": CAPACITY, "fair": FAIR, "fifo": {}}
