"""Questions that take many runs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Unpack

import pyarrow as pa

from yardage import _core
from yardage._commands import File, Json, Report, Scenario, Value, call, json_of, word, words
from yardage._runs import Run
from yardage._workloads import Traces, call_on

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

type Goals = str | Sequence[str]


class Answer(Report):
    """What a question came to. `answer["nodes"]` and the like give the keys of answer.json."""

    def __init__(self, output: _core.Output) -> None:
        super().__init__(output)
        self.data: Json = json_of(output)
        """The contents of answer.json."""

    def __getitem__(self, key: str) -> Any:
        return self.data[key]

    def __contains__(self, key: str) -> bool:
        return key in self.data

    def __repr__(self) -> str:
        return "\n".join(self.data["findings"])

    @property
    def table(self) -> pa.Table:
        """A sweep's rows, as in sweep.csv."""
        table = pa.Table.from_struct_array(pa.array(self.data["rows"]))
        return pa.table([_as_numbers(column) for column in table.columns], table.column_names)


def _as_numbers(column: Any) -> Any:
    """Varied values come back as they were typed."""
    for kind in (pa.int64(), pa.float64()) if pa.types.is_string(column.type) else ():
        with suppress(pa.ArrowInvalid):
            return column.cast(kind)
    return column


def _ask_of_runs(command: str, runs: Mapping[str, Run | File], more: list[str], options: dict[str, object]) -> Answer:
    held = {name: run._held for name, run in runs.items() if isinstance(run, Run)}
    operands = [name if name in held else word(run) for name, run in runs.items()]
    return Answer(call(command, operands + more, {**options, "json": True}, runs=held))


def explain(run: Run | File, subject: str | None = None, *, out: File | None = None) -> Answer:
    """Says why a job, a queue or the whole of a run or run folder waited, and tries the likely changes."""
    return _ask_of_runs("explain", {"the run": run}, [] if subject is None else [subject], {"out": out})


def compare(
    runs: Mapping[str, Run] | Sequence[Run | File], *, seeds: int | None = None, out: File | None = None
) -> Answer:
    """Sets runs beside the first, and says who wins and loses beyond the spread between seeds."""
    named = runs if isinstance(runs, Mapping) else {f"run {number}": run for number, run in enumerate(runs, 1)}
    return _ask_of_runs("compare", named, [], {"seeds": seeds, "out": out})


def sweep(
    traces: Traces,
    vary: Mapping[str, Iterable[Value | File]],
    goals: Goals = (),
    *,
    threads: int | None = None,
    spark: SparkSession | None = None,
    **options: Unpack[Scenario],
) -> Answer:
    """Runs every combination of `vary`'s values: of properties, seed, load, executors, scheduler, nodes or cluster.

    With `out`, an interrupted sweep goes on from where it was. With `spark`, scenarios run in its executors.
    """
    # On the command line a comma parts values, and a plus the groups of one cluster.
    axes = {
        key: ",".join(one.replace(",", "+" if key == "cluster" else r"\,") for one in words(values))
        for key, values in vary.items()
    }
    return Answer(
        call_on(
            "sweep", traces, {**options, "vary": axes, "goal": goals, "threads": threads, "json": True}, spark=spark
        )
    )


def size(
    traces: Traces,
    goals: Goals,
    shapes: str | Sequence[str] = (),
    *,
    add: bool = False,
    max_nodes: int | None = None,
    threads: int | None = None,
    spark: SparkSession | None = None,
    **options: Unpack[Scenario],
) -> Answer:
    """Finds the cheapest cluster that meets goals such as "root.etl: p95 wait < 5m", of shapes like "128g:32c@1.54"."""
    own = {"goal": goals, "shape": shapes, "add": add, "max_nodes": max_nodes, "threads": threads, "json": True}
    return Answer(call_on("size", traces, {**options, **own}, spark=spark))


def tune(
    traces: Traces,
    goals: Goals,
    *,
    budget: int | None = None,
    threads: int | None = None,
    spark: SparkSession | None = None,
    **options: Unpack[Scenario],
) -> Answer:
    """Finds the smallest change of queue settings that meets the goals. With `out`, it writes the changed XML."""
    own = {"goal": goals, "budget": budget, "threads": threads, "json": True}
    return Answer(call_on("tune", traces, {**options, **own}, spark=spark))
