"""Runs the jobs that SystemML prints for a set of scripts, and the scripts themselves, and compares the results."""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
from hadoop import SHORT_RUN, HarnessError, build
from numpy.typing import NDArray
from scenarios import program
from systemml import PROJECT, run_script

type Matrix = NDArray[np.float64]

BLOCK_SIZE = 10
# Every name that a script assigns is a result.
SCRIPTS = [
    "g = t(X) %*% (X %*% v); m = colMeans(X); s = colVars(X); k = colSums(X^2)",
    "a = t(X) %*% (w * (X %*% v)); b = t(X) %*% (X %*% v - w); c = t(X) %*% X",
    "a = log(abs(A) + 1) * B / 3; b = A + 2 * B; c = 1 - A * B; d = A %% 0.7 + A %/% 0.3",
    "a = round(A * 3) + sign(B) + sqrt(abs(B)) + exp(B) + 1 / (1 + exp(-A)); b = min(A, B); c = 2 / A; d = 3 - B",
    "a = rowSums(B); b = rowMins(A); c = colMaxs(B); d = rowIndexMax(B); e = rowMeans(A); f = rowVars(B)",
    "a = rev(A); b = diag(w); c = matrix(B, rows=23, cols=25); d = replace(target=B, pattern=0, replacement=5)",
    "a = A; a[4:13, 8:14] = X[1:10, ]",
    "a = cumsum(A); b = cummax(B)",
    "a = quantile(w, p); b = table(i, j)",
    "a = table(i, j, w, 4, 4)",
    "a = (B / (U %*% t(V))) %*% V; b = as.matrix(var(A)); c = as.matrix(trace(A[1:23, ]))",
]
# These run a second time with next to no memory for tasks, when SystemML compiles shuffles in place of broadcasts.
SCRIPTS_WITH_TWO_PLANS = [
    "a = A - w; b = B * r; c = X / rowSums(X); d = ifelse(B > 0, A, B); e = (A > 0) & !B",
    "a = A %*% C; b = t(X) %*% B; c = t(B)",
    "a = A[3:19, 9:21]; b = cbind(A, w); c = rbind(A, B); d = cbind(X, w); e = cbind(B, A)",
    "a = rowSums(outer(w, r, '<')); b = outer(w, r, '+')",
    "a = B * exp(U %*% t(V)); b = t(U) %*% (B * (U %*% t(V))); c = as.matrix(sum(B * (A - U %*% t(V))^2))",
    "a = B * (1 / (1 + exp(-(U %*% t(V))))); b = as.matrix(sum(B * log(U %*% t(V))))",
]
# Yardage's own language lacks their functions, so only the printed jobs run.
SCRIPTS_FOR_SYSTEMML = ["a = aggregate(target=A, groups=i, fn='sum', ngroups=5); b = table(seq(1, 25), i, 25, 5)"]
LITTLE_MEMORY = {"mapreduce.map.java.opts": "-Xmx1k", "mapreduce.reduce.java.opts": "-Xmx1k"}


def inputs() -> dict[str, Matrix]:
    random = np.random.default_rng(1)
    shapes = {"X": (25, 7), "v": (7, 1), "w": (25, 1), "r": (1, 23), "A": (25, 23), "B": (25, 23), "C": (23, 12)}
    matrices = {name: random.normal(size=shape) for name, shape in shapes.items()}
    # Its blocks are dense, sparse, ultra-sparse and empty.
    matrices["B"] *= (
        random.random((25, 23)) < np.kron([[1, 0.2, 0.2], [0.04, 0, 1], [0.3, 0.1, 0]], np.ones((10, 10)))[:25, :23]
    )
    whole = {name: random.integers(1, 6, size=(25, 1)).astype(float) for name in "ij"}
    return matrices | whole | {"U": random.random((25, 3)), "V": random.random((23, 3)), "p": random.random((6, 1))}


def yardage(folder: Path, *arguments: str) -> Any:
    result = subprocess.run(
        [program(), "matrix", *arguments, "--json"], cwd=folder, capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        raise HarnessError(result.stderr)
    return json.loads(result.stdout)


@dataclass
class Outcome:
    opcodes: Counter[str] = field(default_factory=Counter)
    jobs: int = 0
    differences: list[str] = field(default_factory=list)
    contradictions: int = 0  # Results on which SystemML's two plans disagree.


class Driver:
    """Stands in for SystemML's driver: it keeps track of labels, and hands each printed job to Yardage."""

    def __init__(self, folder: Path, outcome: Outcome) -> None:
        self._outcome = outcome
        self._folder = folder
        self._files: dict[str, str] = {}  # By label.
        self._scalars: dict[str, str] = {}

    def run(self, printed: str) -> None:
        for step in re.findall(r"MR-Job\[.*?replication[^\]]*\]|CP [^\n]*", printed, re.DOTALL):
            if step.startswith("MR-Job"):
                self._job(step)
            else:
                self._instruction([re.sub(r"\.(MATRIX|SCALAR)\..*", "", word) for word in step.split()[1:]])

    def _job(self, text: str) -> None:
        labels, results = (found.split(", ") for found in re.findall(r"put labels *= \[(.*?)\]", text))
        if re.search(r"jobtype *= (SORT|COMBINE)", text):
            self._files[results[0]] = self._files[labels[0]]
            return
        (self._folder / "job.txt").write_text(text)
        ports = [f"--in={label}={self._files[label]}" for label in set(labels)]
        ports += [f"--out={label}={self._files[label]}" for label in results]
        scalars = [f"--scalar={name}={value}" for name, value in self._scalars.items()]
        yardage(self._folder, "run", "job.txt", *ports, *scalars)
        self._outcome.opcodes.update(re.findall(r"MR (\S+)", text))
        self._outcome.jobs += 1

    def _instruction(self, words: list[str]) -> None:
        opcode, *fields = words
        if opcode == "createvar":
            self._files[fields[0]] = fields[1] if fields[0].startswith("pREAD") else f"printed-{Path(fields[1]).name}"
        elif opcode in ("cpvar", "mvvar"):
            self._files[fields[1]] = self._files[fields[0]]
        elif opcode == "castdts":
            report = yardage(self._folder, "run", "-e", "s = X", f"--in=X={self._files[fields[0]]}")
            self._scalars[fields[1]] = repr(report["results"][0]["values"][0][0])
        elif opcode in ("nrow", "ncol"):
            facts = yardage(self._folder, "info", self._files[fields[0]])
            self._scalars[fields[1]] = str(facts["rows" if opcode == "nrow" else "cols"])
        elif opcode == "castdtm":
            self._assign(f"o = {self._scalars[fields[0]]}", fields[1])
        elif opcode.startswith("ucum") or opcode == "r'":
            text = "o = t(X)" if opcode == "r'" else f"reader {opcode} X o"
            self._assign(text, fields[1], f"--in=X={self._files[fields[0]]}")
        elif opcode == "write":
            self._files["written"] = f"printed-{fields[1]}"
            self._assign("o = X", "written", f"--in=X={self._files[fields[0]]}")
        elif opcode not in ("rmvar", "rmfilevar"):
            raise HarnessError(f"the driver has no instruction {' '.join(words)}")

    def _assign(self, text: str, label: str, *options: str) -> None:
        yardage(
            self._folder, "run", "-e", text, f"--out=o={self._files[label]}", f"--block-size={BLOCK_SIZE}", *options
        )


def _agree(one: Matrix, other: Matrix) -> bool:
    return one.shape == other.shape and np.allclose(one, other, rtol=1e-10, atol=1e-12, equal_nan=True)


def _read(folder: Path, file: str) -> Matrix:
    return np.array(yardage(folder, "run", "-e", "o = X", f"--in=X={file}")["results"][0]["values"], float)


def _compare_plan(
    script: str, hadoop: dict[str, str], expected: dict[str, Matrix], folder: Path, outcome: Outcome
) -> None:
    """SystemML reads Yardage's binary blocks. It writes each result as blocks, and as text for SciPy to read."""
    results = sorted(set(re.findall(r"(?:^|; )(\w) =", script)))
    used = {name: values for name, values in inputs().items() if re.search(rf"\b{name}\b", script)}
    for name, values in used.items():
        np.save(folder / f"in{name}.npy", values)
        parts = ["--parts=2"] if name == "A" else []
        yardage(folder, "convert", f"in{name}.npy", f"in{name}", f"--block-size={BLOCK_SIZE}", *parts)
    lines = [f"{name} = read('in{name}')" for name in used] + [script]
    lines += [f"write({name}, 'out{name}', format='binary')" for name in results]
    lines += ["while (FALSE) {}"] + [f"write({name}, 'out{name}.mtx', format='mm')" for name in results]
    printed = run_script("\n".join(lines), folder, BLOCK_SIZE, hadoop, SHORT_RUN)
    Driver(folder, outcome).run(printed.partition("--WHILE")[0])
    kinds = ["printed-out"]
    if script not in SCRIPTS_FOR_SYSTEMML:
        ports = [f"--in={name}=in{name}" for name in used] + [f"--out={name}=own-out{name}" for name in results]
        yardage(folder, "run", "-e", script, *ports)
        kinds.append("own-out")
    for name in results:
        theirs = scipy.io.mmread(folder / f"out{name}.mtx", spmatrix=False).toarray()
        outcome.contradictions += not _agree(theirs, expected.setdefault(name, theirs))
        for kind, wanted in [("out", theirs), *((kind, expected[name]) for kind in kinds)]:
            if not _agree(_read(folder, kind + name), wanted):
                outcome.differences.append(f"{script}\n  {kind}{name} differs from SystemML's")


def compare(script: str) -> Outcome:
    outcome = Outcome()
    expected: dict[str, Matrix] = {}
    for hadoop in [{}, LITTLE_MEMORY] if script in SCRIPTS_WITH_TWO_PLANS else [{}]:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                _compare_plan(script, hadoop, expected, Path(scratch), outcome)
            except HarnessError as error:
                outcome.differences.append(f"{script}\n  {error}")
    return outcome


def main() -> None:
    build(PROJECT)
    with ThreadPoolExecutor(3) as pool:
        outcomes = list(pool.map(compare, SCRIPTS_WITH_TWO_PLANS + SCRIPTS + SCRIPTS_FOR_SYSTEMML))
    opcodes = sorted({opcode for outcome in outcomes for opcode in outcome.opcodes})
    differences = [each for outcome in outcomes for each in outcome.differences]
    contradictions = sum(outcome.contradictions for outcome in outcomes)
    print(
        f"{len(outcomes)} scripts gave {sum(outcome.jobs for outcome in outcomes)} jobs with {len(opcodes)} opcodes:",
        *opcodes,
    )
    print(f"SystemML's two plans disagree on {contradictions} results. Its first counts.")
    print("\n".join(differences) or "No result of Yardage's differs.")
    sys.exit(1 if differences else 0)


if __name__ == "__main__":
    main()
