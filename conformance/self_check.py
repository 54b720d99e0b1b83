"""Shows that the comparison can fail, by altering logs that passed.

Taking a setting out of a log's header gives Hadoop its default while the answers stay Yardage's. If that is caught,
the setting decided something in that scenario.
"""

import json
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from hadoop import Hadoop, Json, read_header
from outcomes import Report
from sites import PREFIX

# Alters a call in place, if it is of the right kind, and says whether it did.
type Alteration = Callable[[Json], bool]

# Patterns for "key=value", after the prefix.
SETTINGS = [
    "root.*.maximum-capacity=*",
    "root.*.minimum-user-limit-percent=*",
    "root.*.user-limit-factor=*",
    "root.*user-settings.*.weight=*",
    "root.*.maximum-am-resource-percent=*",
    "root.*.maximum-applications=*",
    "root.*.max-parallel-apps=*",
    "root.*.maximum-allocation*",
    "root.*.state=STOPPED",
    "root.*.priority=*",
    "root.*.ordering-policy=fair",
    "root.*.enable-size-based-weight=true",
    "maximum-applications=*",
    "global-queue-max-application=*",
    "user.*max-parallel-apps=*",
    "resource-calculator=*",
    "node-locality-delay=*",
    "rack-locality-additional-delay=*",
    "rack-locality-full-reset=false",
    "reservations-continue-look-all-nodes=false",
    "per-node-heartbeat.multiple-assignments-enabled=false",
    "per-node-heartbeat.maximum-container-assignments=*",
    "per-node-heartbeat.maximum-offswitch-assignments=*",
]


def _change_decision(kind: str, field: str, change: Callable[[object], object]) -> Alteration:
    def alter(call: Json) -> bool:
        found = next((decision for decision in call.get("decisions", []) if decision["kind"] == kind), None)
        if found is not None:
            found[field] = change(found[field])
        return found is not None

    return alter


def _change_answer(name: str, field: str, value: object) -> Alteration:
    def alter(call: Json) -> bool:
        if call["call"] != name or call.get(field, value) == value:
            return False
        call[field] = value
        return True

    return alter


def _leave_out_heartbeat(call: Json) -> bool:
    # A master's container is number 1. Without its grant, the log would be broken before any answer differed.
    numbers = [decision.get("number") for decision in call.get("decisions", [])]
    if call["call"] != "heartbeat" or call["finished"] or not numbers or 1 in numbers:
        return False
    call.clear()
    return True


ALTERATIONS: dict[str, Alteration] = {
    "a grant's locality": _change_decision("grant", "locality", lambda was: "rack" if was == "any" else "any"),
    "a grant's offer count": _change_decision("grant", "offers", lambda _: -1),
    "a reservation's number": _change_decision("reserve", "number", lambda _: 0),
    "a dropped reservation's node": _change_decision("unreserve", "node", lambda _: -1),
    "an activation": _change_decision("activate", "app", lambda _: 0),
    "an acceptance": _change_answer("submit", "accepted", False),
    "an AM limit": _change_answer("finish", "master_limit", None),
    "a rounded size": _change_answer("size", "size", None),
    "a heartbeat left out": _leave_out_heartbeat,
}


def run_self_check(hadoop: Hadoop, logs: Sequence[Path], scratch: Path, report: Report, demand_all: bool) -> None:
    """A small run may hold no log that some alteration bears on, which is a failure only with `demand_all`."""
    unshown = []
    for name, alteration in ALTERATIONS.items():
        if not any(_write_altered(log, alteration, scratch) for log in logs):
            unshown.append(name)
        else:
            report.check(f"self-check: {name}", None if hadoop.replay(scratch).differs else "it was not caught")
    for pattern in SETTINGS:
        if any(_write_without(log, pattern, scratch) and hadoop.replay(scratch).differs for log in logs):
            report.check(f"self-check: {pattern}", None)
        else:
            unshown.append(pattern)
    if demand_all:
        for name in unshown:
            report.check(f"self-check: {name}", "it decided nothing in any scenario that passed")
    elif unshown:
        print(f"Decided nothing in so few scenarios: {', '.join(unshown)}")


def _write_altered(log: Path, alteration: Alteration, copy: Path) -> bool:
    header, *lines = log.read_text().splitlines()
    for index, line in enumerate(lines):
        call = json.loads(line)
        if alteration(call):
            lines[index : index + 1] = [json.dumps(call)] if call else []
            copy.write_text("\n".join([header, *lines]) + "\n")
            return True
    return False


def _write_without(log: Path, pattern: str, copy: Path) -> bool:
    header = read_header(log)
    properties = header["properties"]
    kept = {key: value for key, value in properties.items() if not fnmatchcase(f"{key}={value}", PREFIX + pattern)}
    if kept == properties:
        return False
    copy.write_text(json.dumps(header | {"properties": kept}) + "\n" + log.read_text().partition("\n")[2])
    return True
