"""Counts how often each feature decides something, and shows that a scheduler without it would be caught."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from features import FEATURES, Feature
from hadoop import Hadoop
from outcomes import Report
from scenarios import Simulated, random_scenario


def report_coverage(
    hadoop: Hadoop, scheduler: str, passed: Mapping[int, Simulated], tries: int, work: Path, report: Report
) -> list[str]:
    """Each feature is taken out of the first `tries` scenarios that have it, and of more until it has decided once.

    Returns the features that never did.
    """
    features = FEATURES[scheduler]

    def measure(number: int, feature: Feature) -> tuple[int, int, Simulated | None]:
        tried, decided, altered = 0, 0, None
        for seed, run in passed.items():
            if tried >= tries and decided:
                break
            scenario = random_scenario(scheduler, seed)
            site = feature(scenario.site)
            if site == scenario.site:
                continue
            without = replace(scenario, site=site).run(work / f"{scheduler}-without-{number}")
            tried += without.status == 0
            if without.status != 0 or _calls(without.log) == _calls(run.log):
                continue
            decided += 1
            if altered is None:
                altered = replace(run, log=work / f"{scheduler}-without-{number}.jsonl")
                altered.log.write_text(_set_up(run.log) + _calls(without.log))
        return tried, decided, altered

    unshown = []
    with ThreadPoolExecutor(2) as pool:
        results = pool.map(measure, range(len(features)), features.values())
        for name, (tried, decided, altered) in zip(features, results, strict=True):
            print(f"  {name:<38}decided in {decided:>3} of {tried:>3}", flush=True)
            if altered is None:
                unshown.append(f"{scheduler}: {name}")
            else:
                caught = hadoop.replay(altered.log, altered.allocations).failure is not None
                report.check(f"self-check: {scheduler}: {name}", None if caught else "Hadoop agrees without it")
    return unshown


def _set_up(log: Path) -> str:
    text = log.read_text()
    return text[: text.rindex("\n", 0, text.index('"call":"place"')) + 1]


def _calls(log: Path) -> str:
    return log.read_text().removeprefix(_set_up(log))
