"""Counts checks as they pass or fail, and sums up what was compared."""

from collections import Counter

from hadoop import Replayed


class Report:
    def __init__(self) -> None:
        self.passed = 0
        self.failed = 0
        self._logs = 0
        self._counts: Counter[str] = Counter()

    def check(self, name: str, failure: str | None) -> bool:
        if failure is None:
            self.passed += 1
        else:
            self.failed += 1
            print(f"FAILED {name}\n{failure}\n", flush=True)
        return failure is None

    def replayed(self, name: str, result: Replayed) -> bool:
        self._logs += 1
        self._counts += result.counts
        return self.check(name, result.failure)

    def unshown(self, names: list[str], demand_all: bool) -> None:
        """A small run may hold no scenario that some check bears on."""
        if demand_all:
            for name in names:
                self.check(f"self-check: {name}", "it decided nothing in any scenario that passed")
        elif names:
            print(f"Decided nothing in so few scenarios: {', '.join(names)}")

    def print_totals(self) -> None:
        if self._logs == 0:
            return
        counts = self._counts
        logged = sum(count for name, count in counts.items() if name.startswith("call "))
        rows = {
            "logs replayed": self._logs,
            "logged calls": logged,
            "node heartbeats": counts["call heartbeat"] + counts["rebuilt heartbeat"],
            "  of which rebuilt": counts["rebuilt heartbeat"],
            "empty allocates rebuilt": counts["rebuilt allocate"],
        }
        rows |= {name: counts[name] for name in sorted(counts) if not name.startswith(("call ", "rebuilt "))}
        print("Agreed with Hadoop:")
        for name, count in rows.items():
            print(f"  {name:<26}{count:>12,}")
