"""Random queue mappings for the Capacity Scheduler, in the old format and in JSON."""

import json
from collections.abc import Mapping
from random import Random

from capacity_queues import PREFIX
from hadoop import Json
from sites import GROUPS, JOB_NAMES, USERS, Chooser, Site


def choose_mappings(random: Random, site: Site, creating: Mapping[str, bool]) -> None:
    """`creating` has the parents that create queues, and whether they may create two levels."""
    listed = [leaf for leaf in site.leaves if leaf.rpartition(".")[0].removesuffix(".team") not in creating]
    targets = [random.choice([leaf, leaf.rpartition(".")[2]]) for leaf in random.sample(listed, min(len(listed), 2))]
    for parent, flexible in creating.items():
        ends = ["%user", "%user", "%primary_group", "%secondary_group", "%application"]
        ends += ["%primary_group.%user"] * 2 * flexible
        targets += [f"{random.choice([parent, parent.rpartition('.')[2]])}.{end}" for end in random.sample(ends, 3)]
    choose = Chooser(random, site, PREFIX)
    choose(0.3, "queue-mappings-override.enable", "true")
    site.leaves += ["default"] * 2
    if random.random() < 0.5:
        rules = [_json_rule(random, random.choice(targets), listed) for _ in range(random.randint(2, 6))]
        rules.append({"type": "user", "matches": "*", "policy": "custom", "customPlacement": targets[-1]})
        choose(1, "mapping-rule-format", "json")
        choose(1, "mapping-rule-json", json.dumps({"rules": rules}))
        return
    sources = [f"u:{user}" for user in USERS] + [f"g:{group}" for group in GROUPS]
    mappings = [f"{source}:{random.choice(targets)}" for source in random.sample(sources, random.randint(1, 4))]
    choose(1, "queue-mappings", ",".join(mappings + [f"u:%user:{targets[-1]}"] * (random.random() < 0.7)))
    by_name = f"{random.choice(JOB_NAMES)}:{random.choice(targets)}"
    Chooser(random, site, "yarn.scheduler.")(0.5, "queue-placement-rules.app-name", by_name)


def _json_rule(random: Random, target: str, listed: list[str]) -> Json:
    subjects = {"user": [*USERS, "*"], "group": GROUPS, "application": JOB_NAMES}
    kind = random.choice(list(subjects))
    parent, _, variables = target.partition(".%")
    by_variables = {
        "user": "user",
        "primary_group": "primaryGroup",
        "secondary_group": "secondaryGroup",
        "application": "applicationName",
        "primary_group.%user": random.choice(["primaryGroupUser", "secondaryGroupUser"]),
    }
    actions: list[Json] = [
        {"policy": "custom", "customPlacement": target},
        {"policy": "specified"},
        {"policy": random.choice(["defaultQueue", "defaultQueue", "reject"])},
        {"policy": "setDefaultQueue", "value": random.choice(listed or ["root.nowhere"])},
    ]
    actions += [{"policy": by_variables[variables], "parentQueue": parent}] * 4 if variables else []
    rule = {"type": kind, "matches": random.choice(subjects[kind]), **random.choice(actions)}
    if random.random() < 0.3:
        rule["fallbackResult"] = random.choice(["skip", "reject", "placeDefault"])
    return rule | ({"create": False} if random.random() < 0.15 else {})
