"""Shows that the comparison can fail, by altering logs that passed."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from hadoop import Hadoop, Json
from outcomes import Report

# Alters a call in place, if it is of the right kind, and says whether it did.
type Alteration = Callable[[Json], bool]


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
    "a victim": _change_decision("warn", "number", lambda _: 0),
    "a kill": _change_decision("kill", "number", lambda _: 0),
    "a placement": _change_answer("place", "leaf", None),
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
    report.unshown(unshown, demand_all)


def _write_altered(log: Path, alteration: Alteration, copy: Path) -> bool:
    header, *lines = log.read_text().splitlines()
    for index, line in enumerate(lines):
        call = json.loads(line)
        if alteration(call):
            lines[index : index + 1] = [json.dumps(call)] if call else []
            copy.write_text("\n".join([header, *lines]) + "\n")
            return True
    return False
