"""The driver's side: src/base/farm.h, in RDDs."""

from __future__ import annotations

import re
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from yardage import _core
from yardage._errors import Error, InputError, SparkError
from yardage.spark.task import Job, Record, run_task

if TYPE_CHECKING:
    from pyspark import SparkContext

DRIVER = -1


def _taken_by(stage: int, records: Iterable[Record]) -> Iterator[tuple[int, bytes]]:
    return ((task, record) for taker, task, record in records if taker == stage)


def _cause(error: Exception) -> Error:
    """What an executor raised, or else the first word of Java. Only a traceback's text comes back through the JVM."""
    text = str(error)
    if refusal := re.search(rf"^{InputError.__module__}\.{InputError.__name__}: (.*)", text, re.MULTILINE):
        return InputError(refusal[1])
    if "No module named 'yardage'" in text:
        return SparkError("Spark's executors lack the package yardage. docs/spark.md shows how to ship it.")
    lines = (
        re.findall(r"^(?:: )?([\w.]*(?:Error|Exception): .+)", text, re.MULTILINE) or text.splitlines() or [repr(error)]
    )
    return SparkError(f"Spark failed: {lines[0]}")


class Farm:
    """One command's use of a SparkContext, which `start` gives when it is first needed."""

    def __init__(self, start: Callable[[], SparkContext]) -> None:
        self._start = start
        self._started: SparkContext | None = None
        self._lock = threading.Lock()
        self._name = f"yardage-{uuid.uuid4()}"
        self._shares: list[Any] = []
        self._stages: dict[int, Any] = {}
        self._cancelled = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        for stage in list(self._stages):
            self.release(stage)
        for share in self._shares:
            share.destroy()

    @property
    def _context(self) -> SparkContext:
        with self._lock:
            self._started = self._started or self._start()
            return self._started

    def width(self) -> int:
        """Executors may have yet to come, so the settings count as well as those that have."""
        setting = self._context.getConf().get
        dynamic = setting("spark.dynamicAllocation.enabled", "").lower() == "true"
        executors = setting("spark.dynamicAllocation.maxExecutors" if dynamic else "spark.executor.instances", "0")
        return max(int(self._context.defaultParallelism), int(executors) * int(setting("spark.executor.cores", "1")))

    def share(self, data: bytes) -> int:
        broadcast = self._context.broadcast(data)
        with self._lock:
            self._shares.append(broadcast)
            return len(self._shares) - 1

    def run(
        self, job: int, request: bytes, tasks: int, number: int | None, sources: Sequence[int], shares: Sequence[int]
    ) -> list[bytes]:
        from pyspark import StorageLevel

        context = self._context
        if self._cancelled:
            raise SparkError("cancelled")
        context.setJobGroup(self._name, "Yardage", interruptOnCancel=True)
        if sources and number is not None:
            parts = [self._stages[source].mapPartitions(partial(_taken_by, number)) for source in sources]
            taken = context.union(parts).partitionBy(tasks, int)
        else:
            taken = context.parallelize([], tasks)
        own_job = Job(f"{self._name}-{job}", self._shares[job])
        made = taken.mapPartitionsWithIndex(
            partial(run_task, _core.version, own_job, request, [self._shares[share] for share in shares])
        )
        if number is not None:
            self._stages[number] = made.persist(StorageLevel.DISK_ONLY)
        try:
            return [record for _, record in made.mapPartitions(partial(_taken_by, DRIVER)).collect()]
        except Exception as error:
            raise _cause(error) from error

    def release(self, stage: int) -> None:
        self._stages.pop(stage).unpersist()

    def cancel(self) -> None:
        self._cancelled = True
        if self._started:
            with suppress(Exception):  # A context that has gone has nothing left to cancel.
                self._started.cancelJobGroup(self._name)
