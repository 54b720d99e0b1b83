"""Times matrix jobs beside NumPy or SciPy and SystemML's MapReduce, products beside OpenBLAS, and a tight budget."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse
from timing import BUILD, Run, show, timed

FOLDER = BUILD / "matrix"
ROWS = 1_000_000
COLS = {"dense": 100, "sparse": 1000}
RUNS = 3


@dataclass(frozen=True)
class Job:
    name: str
    assignment: str
    peer: Callable[..., Any]  # Takes the inputs in order.
    inputs: str = "X"
    instructions: str = ""  # What Yardage runs instead, where the assignment would need no shuffle.


def column_statistics(x: Any) -> Any:
    if not scipy.sparse.issparse(x):
        return np.vstack([x.mean(0), x.var(0, ddof=1), x.min(0), x.max(0)])
    means, by_column = x.mean(0), x.tocsc()
    variances = (x.power(2).mean(0) - means**2) * ROWS / (ROWS - 1)
    return np.vstack([means, variances, by_column.min(0).toarray(), by_column.max(0).toarray()])


JOBS = [
    Job(
        "Column statistics",
        "o = rbind(rbind(colMeans(X), colVars(X)), rbind(colMins(X), colMaxs(X)))",
        column_statistics,
    ),
    Job("t(X) %*% (X %*% v)", "o = t(X) %*% (X %*% v)", lambda x, v: x.T @ (x @ v), "Xv"),
    Job("t(X) %*% X", "o = t(X) %*% X", lambda x: x.T @ x),
    Job("Broadcast product", "o = X %*% W", lambda x, w: x @ w, "XW"),
    Job(
        "Cell-wise, shuffled", "o = sqrt(X) * Y", lambda x, y: np.sqrt(x) * y, "XY", "mapper sqrt X a\nreducer * a Y o"
    ),
    Job("Quantiles", "o = quantile(rowSums(X), p)", lambda x, p: np.quantile(x.sum(1), p, method="inverted_cdf"), "Xp"),
]


def yardage(*arguments: str) -> Run:
    return timed(BUILD / "bin/yardage", "matrix", *arguments, "--json")


def write_inputs(kind: str) -> None:
    """Each in NumPy's or SciPy's own uncompressed format, and as binary blocks."""
    random = np.random.default_rng(1)
    cols = COLS[kind]
    shapes = {"X": (ROWS, cols), "Y": (ROWS, cols), "v": (cols, 1), "W": (cols, 10), "p": (9, 1)}
    for name, shape in shapes.items():
        if Path(f"{kind}-{name}.mtd").exists():
            continue
        if kind == "sparse" and name in "XY":
            matrix = scipy.sparse.random_array(shape, density=0.01, format="csr", rng=random)
            scipy.sparse.save_npz(f"{kind}-{name}.npz", matrix, compressed=False)
            scipy.io.mmwrite(source := "cells.mtx", matrix)
        else:
            np.save(source := f"{kind}-{name}.npy", random.random(shape))
        yardage("convert", source, f"{kind}-{name}")


def peer_seconds(job: Job, kind: str) -> tuple[float, Any]:
    """From reading the inputs to the result being on disk, as Yardage's is when it ends."""
    Path("peer").unlink(missing_ok=True)
    start = time.perf_counter()
    paths = [Path(f"{kind}-{name}.npy") for name in job.inputs]
    result = job.peer(
        *(np.load(path) if path.exists() else scipy.sparse.load_npz(path.with_suffix(".npz")) for path in paths)
    )
    with Path("peer").open("wb") as file:
        if scipy.sparse.issparse(result):
            scipy.sparse.save_npz(file, result, compressed=False)
        else:
            np.save(file, result)
        file.flush()
        os.fsync(file.fileno())
    return time.perf_counter() - start, result


def own_seconds(job: Job, kind: str, suffix: str) -> float:
    """Without the program's start, as for Python and the JVM."""
    out = Path(f"own{suffix}")
    out.unlink(missing_ok=True)
    ports = [f"--in={name}={kind}-{name}{suffix if kind == 'dense' else ''}" for name in job.inputs]
    run = yardage("run", "-e", job.instructions or job.assignment, *ports, f"--out=o={out}")
    return float(run.output["seconds"])


def _start_seconds() -> float:
    run = yardage("run", "-e", "o = 1")
    return float(run.seconds - run.output["seconds"])


def systemml_seconds(job: Job, kind: str) -> float:
    shutil.rmtree("systemml", ignore_errors=True)
    reads = "".join(f"{name} = read('{kind}-{name}');" for name in job.inputs)
    script = f"{reads}{job.assignment}; write(o, 'systemml/o', format='binary')"
    printed = subprocess.check_output([sys.executable, BUILD.parent / "conformance/systemml.py", script], text=True)
    return float(re.findall(r"Total execution time:\s*([\d.]+)", printed)[0])


def time_job(job: Job, kind: str, with_systemml: bool) -> None:
    suffix = "" if kind == "sparse" and job.instructions else ".npy"
    ours, theirs = float("inf"), float("inf")
    for _ in range(RUNS):
        seconds, expected = peer_seconds(job, kind)
        ours, theirs = min(ours, own_seconds(job, kind, suffix)), min(theirs, seconds)
    total = yardage("run", "-e", "s = sum(X)", f"--in=X=own{suffix}").output["results"][0]["values"][0][0]
    if not np.isclose(total, expected.sum(), rtol=1e-9):
        sys.exit(f"bench: the results of {job.name} differ")
    peer = "NumPy" if kind == "dense" else "SciPy"
    show(job.name, f"{ours:.2f} s, {theirs / ours:.1f} times as fast as {peer}", "1", ours <= theirs)
    if with_systemml:
        ours, theirs = min(own_seconds(job, kind, "") for _ in range(RUNS)), systemml_seconds(job, kind)
        show(
            "  on binary blocks",
            f"{ours:.2f} s, {theirs / ours:.0f} times as fast as SystemML",
            "20",
            20 * ours <= theirs,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without-systemml", action="store_true")
    with_systemml = not parser.parse_args().without_systemml
    FOLDER.mkdir(exist_ok=True)
    os.chdir(FOLDER)
    # A child starts out as large as its parent, so this comes before any array is made.
    if not Path("dense-X.mtd").exists():
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, "dense").result()
    job = ["-e", "mapper sqrt X a\nreducer * a Y o", "--in=X=dense-X.npy", "--in=Y=dense-Y.npy", "--out=o=own"]
    run = yardage("run", *job, "--memory=200000000")
    figure = (
        f"{1000 * run.peak_gb:.0f} MB at most, {run.output['spilled_bytes'] / 1e6:.0f} MB spilled, {run.seconds:.1f} s"
    )
    show("800 MB, shuffled", figure, "200 MB", run.peak_gb <= 0.2)
    print(
        f"Starting the program takes {min(_start_seconds() for _ in range(RUNS)):.3f} s, which no figure below includes"
    )
    products = timed(BUILD / "bench/products").output
    print(f"In memory, beside OpenBLAS's {products.pop('kernel')} kernel")
    for name, (ours, theirs) in products.items():
        show(name, f"{ours:.3f} s, {theirs / ours:.0%} of its speed", "80%", theirs >= 0.8 * ours)
    for kind, cols in COLS.items():
        print(f"{kind.title()}, {ROWS:,} x {cols:,}")
        write_inputs(kind)
        for each in JOBS:
            time_job(each, kind, with_systemml)


if __name__ == "__main__":
    main()
