"""What Spark's executors are given to do, without Spark. tests/spark has the real thing."""

from pathlib import Path

import numpy as np
import pytest
import yardage as yd
from plain_farm import PlainFarm

DAY = Path(__file__).resolve().parents[2] / "examples/busy-day"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "command",
    [
        ["sweep", "--vary", "load=1,1.3", "--vary", "scheduler=capacity,fair", "--event", "5h fail 10% for 1h"],
        ["sweep", "--conf", DAY / "conf", "--vary", "root.ml.capacity=10,junk", "--since", "6h"],
        ["sweep", "--move", "ml=odd name", "--vary", "seed=1,2"],
        ["size", "--conf", DAY / "conf", "--goal", "adhoc: p95 wait < 1m"],
        ["tune", "--conf", DAY / "conf", "--goal", "reports: p95 wait < 10m", "--budget", 10],
    ],
)
def test_a_search_gives_the_same_bytes_and_sends_each_workload_once(yardage, tmp_path, command):
    arguments = [*command, DAY / "jobs.json", "--cluster", "20x128g:32c"]
    farm = PlainFarm()
    farm.ask(*arguments, "--out", "farmed", "--threads", 1)
    yardage(*arguments, "--out", "local")
    local, farmed = (
        {path.name: path.read_bytes() for path in (tmp_path / name).rglob("*.*")} for name in ("local", "farmed")
    )
    assert len(local) >= 2
    assert farmed == local
    assert len(farm.shares) == (2 if command[0] == "tune" else 1)


@pytest.mark.parametrize("output", ["z.npy", "z.mtx", "z.csv", "z.ijv", "z.bin"])
def test_large_matrices_never_reach_the_driver(tmp_path, output):
    random = np.random.default_rng(2)
    x, y = random.normal(size=(130, 110)), random.normal(size=(110, 120))
    np.savetxt("x.csv", x, delimiter=",")
    np.save("y.npy", y)
    parts = [] if output in ("z.npy", "z.mtx") else ["--meta", "Z.parts=3"]
    parts += ["--meta", "Z.header=true"] if output == "z.csv" else []
    farm = PlainFarm()
    # With so little memory, anything over 50 kB is too large to broadcast.
    job = ["-e", "Z = (X - colMeans(X)) %*% exp(Y)", "--in", "X=x.csv", "--in", "Y=y.npy", "--memory", "1m"]
    answer = farm.ask("matrix", "run", *job, "--out", f"Z={output}", *parts, "--block-size", 25)
    np.testing.assert_allclose(yd.run_matrix("W = Z", {"Z": output})["W"], (x - x.mean(axis=0)) @ np.exp(y), atol=1e-10)
    assert answer["results"][0]["nnz"] == 130 * 120
    assert farm.to_driver + sum(map(len, farm.shares)) < y.nbytes / 10
    assert len(list(tmp_path.glob(f"{output}/part-*"))) == (3 if parts else 0)
    assert not list(tmp_path.glob(".*"))


def test_bad_input_in_a_task_is_told_from_a_failure_of_the_farm(tmp_path):
    (tmp_path / "x.csv").write_text("1,2\n3,4\n5,oops\n")
    job = ["matrix", "run", "-e", "Y = X + 1", "--in", "X=x.csv"]
    with pytest.raises(yd.InputError, match=r"x\.csv:3"):
        PlainFarm().ask(*job)
    broken = PlainFarm()
    broken.share = lambda _: 1 / 0
    with pytest.raises(yd.SparkError, match="division by zero"):
        broken.ask(*job)
