"""`yardage matrix` as a user runs it."""

import json
import resource
import signal
import subprocess

import numpy as np
import pytest
import scipy.io
import scipy.sparse

PRINTED = """
------CP createvar _mVar1 scratch/temp1 true MATRIX binaryblock 7 1 10 10 -1 copy
------MR-Job[
----------  jobtype        = GMR
----------  input labels   = [X, v]
----------  recReader inst =
----------  rand inst      =
----------  mapper inst    = MR mapmm 0.MATRIX.DOUBLE 1.MATRIX.DOUBLE 2.MATRIX.DOUBLE RIGHT true, MR°uack+°0·MATRIX·DOUBLE°3·MATRIX·DOUBLE°false
----------  shuffle inst   =
----------  agg inst       = MR ak+ 3.MATRIX.DOUBLE 200.MATRIX.DOUBLE true LASTROW
----------  other inst     = MR / 200.MATRIX.DOUBLE ¶s¶.SCALAR.DOUBLE.false 5.MATRIX.DOUBLE
----------  output labels  = [a, b, again, copy]
----------  result indices = ,2,5,5,1
----------  num reducers   = 0
----------  replication    = 3 ]
"""  # noqa: E501


@pytest.fixture
def x(tmp_path):
    values = np.random.default_rng(1).normal(size=(25, 7))
    np.save(tmp_path / "x.npy", values)
    np.save(tmp_path / "v.npy", values[0])
    return values


def run(yardage, *arguments):
    return json.loads(yardage("matrix", "run", *arguments, "--json").stdout)


def test_a_printed_job_runs_with_its_labels_bound_and_never_scans_a_broadcast(yardage, tmp_path, x):
    (tmp_path / "job.txt").write_text(PRINTED)
    report = run(yardage, "job.txt", "--in=X=x.npy", "--in=v=v.npy", "--scalar=s=4", "--out=a=a.csv", "--block-size=10")
    np.testing.assert_allclose(np.loadtxt(tmp_path / "a.csv"), x @ x[0])
    for result, expected in zip(report["results"][1:], [x.sum(0) / 4, x.sum(0) / 4, x[0]], strict=True):
        np.testing.assert_allclose(np.ravel(result["values"]), expected)
    assert [(each["blocks_scanned"], each["broadcast"]) for each in report["inputs"]] == [(3, False), (0, True)]
    assert (report["jobs"], report["reduce_tasks"]) == (1, 1)


def test_no_list_of_a_printed_job_is_passed_over(yardage, tmp_path, x):
    arguments = ("job.txt", "--in=X=x.npy", "--in=v=v.npy", "--scalar=s=4")
    (tmp_path / "job.txt").write_text(PRINTED.replace(" ", "\N{NO-BREAK SPACE}"))
    np.testing.assert_allclose(np.ravel(run(yardage, *arguments)["results"][0]["values"]), x @ x[0])
    (tmp_path / "job.txt").write_text(PRINTED.replace("mapper inst", "maper inst"))
    assert 'job.txt:8: "maper inst" is no list' in yardage("matrix", "run", *arguments, status=1).stderr


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_job_file_may_have_any_line_ending(yardage, tmp_path, x, ending):
    (tmp_path / "a.job").write_text("# Totals\ninput X = x.npy\ns = sum(X) # all\nd = 2 * s\n", newline=ending)
    (result,) = run(yardage, "a.job", "--memory=1.5g")["results"]
    np.testing.assert_allclose(np.ravel(result["values"]), 2 * x.sum())


def test_a_job_reads_an_input_once_for_its_mappers_and_reducers(yardage, tmp_path, x):
    (tmp_path / "a.job").write_text(
        "Input X = x.npy  # twice\ninput Y = x.npy\nmapper: abs X a, uak+ Y s\nreducer * a X b\n"
        "reducers 4\nreplication 2\njvm-reuse true\noutput b = b.npy\noutput s\n"
    )
    report = run(yardage, "a.job", "--block-size=2")
    np.testing.assert_array_equal(np.load(tmp_path / "b.npy"), abs(x) * x)
    assert (report["inputs"][0]["blocks_scanned"], report["reduce_tasks"]) == (13 * 4, 4)


def test_explain_shows_the_jobs_and_writes_nothing(yardage, tmp_path, x):
    text = "g = t(X) %*% (X %*% v); m = colMeans(X)"
    shown = yardage(
        "matrix", "run", "-e", text, "--in=X=x.npy", "--in=v=v.npy", "--out=g=g.csv", "--block-size=10", "--explain"
    ).stdout
    assert shown.count("Job") == 1
    assert "broadcasts v" in shown and "uacmean X" in shown and "gives      g, m" in shown
    assert not list(tmp_path.glob("*g.csv*"))


def test_the_bytes_do_not_depend_on_threads(yardage, tmp_path, x):
    for threads in (1, 3):
        run(
            yardage,
            "-e",
            "g = t(X) %*% X + var(X)",
            "--in=X=x.npy",
            f"--out=g={threads}.bin",
            "--block-size=2",
            f"--threads={threads}",
        )
    assert (tmp_path / "1.bin").read_bytes() == (tmp_path / "3.bin").read_bytes()


@pytest.mark.parametrize("dtype", ["<f4", ">f8", "f2", "i1", ">i4", "u8", "?"])
def test_numpys_types_and_orders_are_read(yardage, tmp_path, x, dtype):
    values = np.asfortranarray((x * 9 % 5).astype(dtype))
    np.save(tmp_path / "a.npy", values)
    yardage("matrix", "convert", "a.npy", "b.npy", "--block-size=4")
    np.testing.assert_array_equal(np.load(tmp_path / "b.npy"), values.astype(float))


def test_scipy_and_yardage_read_each_others_matrixmarket(yardage, tmp_path, x):
    for values in (x, x.T @ x, scipy.sparse.coo_array(x.T @ x * np.eye(7)[::-1])):
        scipy.io.mmwrite(tmp_path / "a.mtx", values)
        yardage("matrix", "convert", "a.mtx", "b.mtx", "--block-size=3")
        dense = scipy.sparse.coo_array(values).toarray()
        np.testing.assert_array_equal(scipy.io.mmread(tmp_path / "b.mtx", spmatrix=False).toarray(), dense)
        assert json.loads(yardage("matrix", "info", "b.mtx", "--json").stdout)["nnz"] == np.count_nonzero(dense)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mapper abs X a\nmapper uacman X o", '-e:2, "uacman X o": uacman is not an opcode. Try uacmean'),
        ("mapper abs 7.MATRIX.DOUBLE o", "index 7 is not defined"),
        ("mapper abs X", "abs does not take 1 field. Write abs x o"),
        ("mapper uamean X t\naggregate amax t o", "amax cannot fold these partials. Write amean"),
        ("mapper ak+ X o", "Move it to the aggregate list"),
        ("mapper / X ¶s¶ o", "s is not defined"),
        ("o = X %*% X", '-e:1:7, "%*%": the shapes 25 x 7 and 25 x 7 do not fit'),
        ("o = X[1:26, ]", "26 is out of range"),
        ("o = table(X, X, rows=3)", "rows and cols come together"),
        ("o = outer(X[, 1], X[, 2], '*')", "Give a column and a row"),
        ("o = colMean(X)", "Try colMeans"),
        ("o = (X + 1", 'Write ")" there'),
        ("o = table(X, X)", "which is no position in the result"),
        ("o = sum(table(X, X))", "is known only once it is written"),
        ("o = quantile(X[, 1], 2)", "a probability is 2"),
        ("o = matrix(1, 1e9, 1e9)", "passes the limit"),
        ("o = " + "(" * 300 + "X", "nested more than 200 deep"),
        ("p = X", "the result o is not defined"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_names_its_instruction_and_leaves_the_output(yardage, tmp_path, x, text, message):
    (tmp_path / "o.csv").write_text("earlier")
    assert message in yardage("matrix", "run", "-e", text, "--in=X=x.npy", "--out=o=o.csv", status=1).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["o.csv", "v.npy", "x.npy"]
    assert (tmp_path / "o.csv").read_text() == "earlier"


def test_an_output_may_not_be_an_input(yardage, x):
    assert (
        "would change the input X"
        in yardage("matrix", "run", "-e", "o = X + 1", "--in=X=x.npy", "--out=o=./x.npy", status=1).stderr
    )


def test_the_trace_may_not_be_an_output_and_a_private_output_stays_so(yardage, tmp_path):
    job = ["matrix", "run", "-e", "o = 1", "--out=o=o.csv"]
    assert "would change the output o" in yardage(*job, "--trace=o.csv", status=1).stderr
    (tmp_path / "o.csv").touch(mode=0o600)
    yardage(*job)
    assert (tmp_path / "o.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("options", [["--out=o=o.csv"], ["--out=o=o.npy"], ["--memory=1m", "--block-size=50"]])
def test_a_full_disk_is_named_and_replaces_no_output(program, tmp_path, options):
    def little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    (tmp_path / "s.csv").write_text("earlier")
    command = [program, "matrix", "run", "-e", "o = sqrt(seq(1, 200000)); s = sum(o); p = o", "--out=s=s.csv", *options]
    result = subprocess.run(command, cwd=tmp_path, preexec_fn=little_room, capture_output=True, text=True)
    assert result.returncode == 1 and "cannot be written" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_shuffle_beyond_the_budget_spills_and_is_still_right(yardage, tmp_path):
    values = np.random.default_rng(2).random((700, 700))
    np.save(tmp_path / "a.npy", values)
    report = run(yardage, "-e", "o = t(A) + A", "--in=A=a.npy", "--out=o=o.npy", "--memory=1m", "--block-size=64")
    assert report["spilled_bytes"] > 3_000_000
    np.testing.assert_array_equal(np.load(tmp_path / "o.npy"), values.T + values)


def test_traces_go_from_matrix_job_to_estimate_to_simulation(yardage, x):
    for day in "12":
        report = run(
            yardage,
            "-e",
            "c = X - colMeans(X)",
            "--in=X=x.npy",
            "--block-size=5",
            f"--trace={day}.trace",
            "--name=stats",
        )
    yardage("history", "add", "1.trace", "2.trace")
    yardage("estimate", "stats", "--reservation=stats.json")
    summary = json.loads(
        yardage("simulate", "2.trace", "--cluster=4x64g:16c", "--reservation=stats.json", "--json").stdout
    )
    assert (summary["jobs_finished"], summary["reservations_accepted"]) == (1, 1)
    assert summary["tasks"] >= report["map_tasks"] + report["reduce_tasks"] > 20
    assert "not an earlier trace" in yardage("matrix", "run", "-e", "s = 1", "--trace=x.npy", status=1).stderr
