"""Help, bad usage, completions, and --spark with no Spark."""

import re
import subprocess

import pytest


def commands_of(yardage, *path):
    listed = yardage(*path, "--help").stdout.partition("SUBCOMMANDS:")[2].partition("EXAMPLES:")[0]
    for name in re.findall(r"^  (\w+)", listed, re.MULTILINE):
        yield (*path, name)
        yield from commands_of(yardage, *path, name)


def test_every_command_has_an_example_of_itself(yardage):
    commands = list(commands_of(yardage))
    assert {("sweep",), ("matrix", "run"), ("history", "add")} < set(commands)
    for command in commands:
        assert " ".join(["yardage", *command]) in yardage(*command, "--help").stdout.partition("EXAMPLES:")[2]


def test_help_may_be_asked_for_as_a_command(yardage):
    assert yardage("help").stdout == yardage("--help").stdout
    assert yardage("help", "matrix", "run").stdout == yardage("matrix", "run", "--help").stdout


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("tune jobs --goal g --budget 1", '--budget: "1" is not a whole number from 5 to 100000'),
        ("serve --port http", '--port: "http" is not a whole number from 0 to 65535'),
        ("matrix convert a b --parts 0", '--parts: "0" is not a whole number from 1 to 10000'),
        ("matrix info x --memory 512", '--memory: "512" is not a size with its unit'),
        ("simulate jobs --scheduler Fiar", '--scheduler: "Fiar" is not a choice. Try fair'),
        ("convert jobs --out x --to parquet", "Try one of sls, workload and wtf"),
        ("tune jobs --gaol=g", "--gaol is not an option of tune. Try --goal"),
        ("simulate jobs --conf", "--conf needs a value"),
        ("simulate jobs --out a --out b", "--out may be given only once"),
        ("compare run", "RUN needs at least 2 values"),
        ("explain run my queue", '"queue" is an argument too many'),
        ("history --store=x list", '"--store=x" stands before the command'),
        ("--json simulate jobs", '"--json" stands before the command'),
    ],
)
def test_bad_usage_is_told_in_the_users_terms(yardage, typed, said):
    assert said in yardage(*typed.split(), status=2).stderr


@pytest.mark.parametrize(
    ("typed", "remedy"),
    [
        ("inspect hdfs:///spark-history", "hdfs dfs -get"),
        ("inspect http://127.0.0.1:1/ws/v1/cluster/apps", "yardage capture"),
        ("simulate jobs --nodes 20", "--cluster 20x"),
    ],
)
def test_what_is_no_file_gets_the_remedy_that_was_meant(yardage, typed, remedy):
    assert remedy in yardage(*typed.split(), status=1).stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("si", "simulate size"),
        ("matrix r", "run"),
        ("matrix run x.job --sp", "--spark"),
        ("tune history --bu", "--budget"),
        ("size ex", ""),
    ],
)
def test_bash_completes_commands_and_their_options(yardage, typed, offered):
    words = typed.split()
    call = f"COMP_WORDS=(yardage {typed}) COMP_CWORD={len(words)}; _yardage yardage {words[-1]}; echo ${{COMPREPLY[*]}}"
    assert (
        subprocess.check_output(["bash", "-c", yardage("completions", "bash").stdout + call], text=True).strip()
        == offered
    )


@pytest.mark.parametrize("has_python", [True, False])
def test_spark_that_is_not_there_gets_a_remedy_in_one_line(yardage, monkeypatch, tmp_path, has_python):
    (tmp_path / "packages").mkdir()
    (tmp_path / "packages/pyspark.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "packages"))
    monkeypatch.setenv("YARDAGE_PYTHON", "python3" if has_python else "no-such-python")
    (line,) = yardage("sweep", "jobs.json", "--vary", "seed=1,2", "--spark", "local", status=1).stderr.splitlines()
    assert "needs the Python packages yardage and pyspark" in line
