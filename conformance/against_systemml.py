"""Runs the jobs that SystemML prints for a set of scripts, and the scripts themselves, and compares the results."""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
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
# Every name that a script assigns is a result. Yardage's own language lacks some functions of those marked False.
SCRIPTS = [
    ("g = t(X) %*% (X %*% v); m = colMeans(X); s = colVars(X); k = colSums(X^2)", True),
    ("a = t(X) %*% (w * (X %*% v)); b = t(X) %*% (X %*% v - w); c = t(X) %*% X", True),
    ("a = log(abs(A) + 1) * B / 3; b = A + 2 * B; c = 1 - A * B; d = A %% 0.7 + A %/% 0.3", True),
    ("a = A - w; b = B * r; c = X / rowSums(X); d = ifelse(B > 0, A, B); e = (A > 0) & !B", True),
    ("a = rowSums(B); b = rowMins(A); c = colMaxs(B); d = rowIndexMax(B); e = rowMeans(A); f = rowVars(B)", True),
    ("a = A %*% C; b = t(X) %*% B; c = t(B)", True),
    ("a = A[3:19, 9:21]; b = cbind(A, w); c = rbind(A, B); d = cbind(X, w); e = cbind(B, A)", True),
    ("a = rev(A); b = diag(w); c = matrix(B, rows=23, cols=25); d = replace(target=B, pattern=0, replacement=5)", True),
    ("a = A; a[4:13, 8:14] = X[1:10, ]", True),
    ("a = cumsum(A); b = cummax(B); c = cumprod(X)", True),
    ("a = quantile(w, p); b = table(i, j); c = table(i, j, w, 4, 4)", True),
    (
        "a = round(A * 3) + sign(B) + sqrt(abs(B)) + exp(B) + 1 / (1 + exp(-A)); b = min(A, B); c = 2 / A; d = 3 - B",
        True,
    ),
    ("a = as.matrix(sum(B * (A - U %*% t(V))^2)); b = (B / (U %*% t(V))) %*% V", True),
    ("a = B * exp(U %*% t(V)); b = t(U) %*% (B * (U %*% t(V)))", True),
    (
        "a = B * (1 / (1 + exp(-(U %*% t(V))))); b = as.matrix(sum(B * log(U %*% t(V))))",
        True,
    ),
    (
        "a = rowSums(outer(w, r, '<')); b = outer(w, r, '+'); c = as.matrix(var(A)); d = as.matrix(trace(A[1:23, ]))",
        True,
    ),
    ("a = aggregate(target=A, groups=i, fn='sum', ngroups=5); b = table(seq(1, 25), i, 25, 5)", False),
]
# With next to no memory for tasks, SystemML compiles shuffles in place of broadcasts.
SITES = {"broadcasts": {}, "shuffles": {"mapreduce.map.java.opts": "-Xmx1k", "mapreduce.reduce.java.opts": "-Xmx1k"}}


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


class Driver:
    """Stands in for SystemML's driver: it keeps track of labels, and hands each printed job to Yardage."""

    def __init__(self, folder: Path) -> None:
        self.opcodes: Counter[str] = Counter()
        self.jobs = 0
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
        self.opcodes.update(re.findall(r"MR (\S+)", text))
        self.jobs += 1

    def _instruction(self, words: list[str]) -> None:
        opcode, *fields = words
        if opcode == "createvar":
            self._files[fields[0]] = fields[1] if fields[0].startswith("pREAD") else f"printed-{Path(fields[1]).name}"
        elif opcode in ("cpvar", "mvvar"):
            self._files[fields[1]] = self._files[fields[0]]
        elif opcode == "castdts":
            report = yardage(self._folder, "run", "-e", "s = X", f"--in=X={self._files[fields[0]]}")
            self._scalars[fields[1]] = repr(report["results"][0]["values"][0][0])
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


def _differences(folder: Path, result: str, files: list[str]) -> list[str]:
    expected = scipy.io.mmread(folder / f"{result}.mtx", spmatrix=False).toarray()
    differences = []
    for file in files:
        found = np.array(yardage(folder, "run", "-e", "o = X", f"--in=X={file}")["results"][0]["values"], float)
        if found.shape != expected.shape or not np.allclose(found, expected, rtol=1e-10, atol=1e-12, equal_nan=True):
            differences.append(f"{file} differs from SystemML's")
    return differences


def compare(script: str, is_shared: bool, site: str) -> tuple[Driver, list[str]]:
    """SystemML reads Yardage's binary blocks. It writes each result as blocks, and as text for SciPy to read."""
    results = sorted(set(re.findall(r"(?:^|; )(\w) =", script)))
    used = {
        name: values
        for name, values in inputs().items()
        if re.search(rf"\b{name}\b(?! =)", script) and name not in results
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, values in used.items():
            np.save(folder / f"in{name}.npy", values)
            yardage(
                folder,
                "convert",
                f"in{name}.npy",
                f"in{name}",
                f"--block-size={BLOCK_SIZE}",
                *(["--parts=2"] if name == "A" else []),
            )
        reads = "".join(f"{name} = read('in{name}')\n" for name in used)
        writes = "".join(f"\nwrite({name}, 'out{name}', format='binary')" for name in results)
        # The loop ends the block that is compared.
        as_text = "".join(f"\nwrite({name}, 'out{name}.mtx', format='mm')" for name in results)
        printed = run_script(
            f"{reads}{script}{writes}\nwhile (FALSE) {{}}{as_text}", folder, BLOCK_SIZE, SITES[site], SHORT_RUN
        )
        driver = Driver(folder)
        kinds = ["out", "printed-out"]
        try:
            driver.run(printed.partition("--WHILE")[0])
            if is_shared:
                ports = [f"--in={name}=in{name}" for name in used] + [f"--out={name}=own-out{name}" for name in results]
                yardage(folder, "run", "-e", script, *ports)
                kinds.append("own-out")
            differences = [
                each for name in results for each in _differences(folder, f"out{name}", [kind + name for kind in kinds])
            ]
        except HarnessError as error:
            differences = [str(error)]
        return driver, [f"With {site}, {script}\n  {difference}" for difference in differences]


def main() -> None:
    build(PROJECT)
    cases = [(script, is_shared, site) for site in SITES for script, is_shared in SCRIPTS]
    with ThreadPoolExecutor(3) as pool:
        outcomes = list(pool.map(lambda case: compare(*case), cases))
    opcodes = sorted({opcode for driver, _ in outcomes for opcode in driver.opcodes})
    differences = [each for _, found in outcomes for each in found]
    jobs = sum(driver.jobs for driver, _ in outcomes)
    print(f"{len(SCRIPTS)} scripts gave {jobs} jobs with {len(opcodes)} opcodes: {' '.join(opcodes)}")
    print("\n".join(differences) or "No result differs.")
    sys.exit(1 if differences else 0)


if __name__ == "__main__":
    main()
