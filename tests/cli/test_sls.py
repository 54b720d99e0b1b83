"""`yardage slsrun` and `yardage rumen2sls`, used as Hadoop's two scripts are."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path

import pytest

NODES = {"rack": "r1", "nodes": [{"node": "n1", "memory-mb": 4096}, {"node": "n2", "memory-mb": 4096}]}
JOBS = [
    {
        "job.id": "long",
        "job.start.ms": 0,
        "job.end.ms": 99_000,
        "job.queue.name": "etl",
        "job.tasks": [{"count": 3, "container.duration.ms": 60_000}],
    },
    {"job.id": "short", "job.start.ms": 9000, "job.queue.name": "web", "job.tasks": [{"container.duration.ms": 5000}]},
]
NEW_FLAGS = ("--tracetype=SLS", "--tracelocation=jobs.json")
REST = ("--nodes=nodes.json", "--output-dir=out")


def write_objects(path: Path, *objects: object) -> None:
    path.write_text("\n".join(map(json.dumps, objects)))


def objects_in(path: Path) -> Iterator[dict]:
    text = path.read_text()
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        yield value
        text = text[end:]


def rows_of(path: Path) -> list[list[str]]:
    return list(csv.reader(path.read_text().splitlines()))


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.delenv("HADOOP_CONF_DIR", raising=False)
    monkeypatch.delenv("HADOOP_HOME", raising=False)
    write_objects(tmp_path / "jobs.json", *JOBS)
    write_objects(tmp_path / "nodes.json", NODES)


@pytest.mark.parametrize("flags", [NEW_FLAGS, ("--input-sls=jobs.json",)])
def test_job_times_are_listed_as_jobs_end(yardage, tmp_path, flags):
    yardage("slsrun", *flags, *REST)
    header, short, long = rows_of(tmp_path / "out/jobruntime.csv")
    assert header == ["JobID", "real_start_time", "real_end_time", "simulate_start_time", "simulate_end_time"]
    assert short[:4] == ["application_0_0002", "9000", "0", "9000"]
    assert long[:4] == ["application_0_0001", "0", "99000", "0"]
    assert 60_000 < int(long[4]) < 70_000


def test_metrics_show_the_cluster_its_queues_and_tracked_jobs(yardage, tmp_path):
    result = yardage("slsrun", *NEW_FLAGS, *REST, "--track-jobs=long,gone", "--print-simulation")
    assert "gone" in result.stderr
    assert "long\tetl\t60000\t3" in result.stdout

    # After 40 s only the long job is left, with its master and three tasks.
    sample = next(
        sample for sample in json.loads((tmp_path / "out/realtimetrack.json").read_text()) if sample["time"] == 40_000
    )
    assert (sample["running.applications"], sample["running.containers"]) == (1, 4)
    assert (sample["cluster.allocated.memory"], sample["cluster.available.memory"]) == (4, 4)
    assert (sample["queue.root.etl.allocated.memory"], sample["queue.root.web.allocated.memory"]) == (4, 0)
    assert sum(count for key, count in sample.items() if key.startswith("nodes.memory.")) == 2
    metrics = tmp_path / "out/metrics"
    assert dict(rows_of(metrics / "counter.queue.root.etl.allocated.memory.csv"))["40"] == "4096"
    tracked = dict(rows_of(metrics / "variable.app.long.live.containers.csv"))
    assert (tracked["t"], tracked["40"]) == ("value", "4")
    assert not list(metrics.glob("variable.app.short.*"))


def test_a_bad_job_is_logged_and_skipped(yardage, tmp_path):
    write_objects(tmp_path / "jobs.json", JOBS[0], {"job.id": "empty", "job.tasks": []}, JOBS[1])
    assert "empty" in yardage("slsrun", *NEW_FLAGS, *REST).stderr
    assert len(rows_of(tmp_path / "out/jobruntime.csv")) == 3


def test_a_sites_own_master_names_come_from_hadoop_conf_dir(yardage, tmp_path, monkeypatch):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/sls-runner.xml").write_text(
        "<configuration><property><name>yarn.sls.am.type.flink</name>"
        "<value>org.apache.hadoop.yarn.sls.appmaster.StreamAMSimulator</value></property></configuration>"
    )
    monkeypatch.setenv("HADOOP_CONF_DIR", "conf")
    write_objects(tmp_path / "jobs.json", JOBS[1] | {"am.type": "flink", "job.end.ms": 109_000})
    yardage("slsrun", *NEW_FLAGS, *REST)
    assert int(rows_of(tmp_path / "out/jobruntime.csv")[1][4]) >= 109_000


def test_other_files_in_the_output_folder_are_never_lost(yardage, tmp_path):
    yardage("slsrun", *NEW_FLAGS, "--output-dir=.")
    yardage("slsrun", *NEW_FLAGS, "--output-dir=.")
    (tmp_path / "metrics/notes.txt").write_text("mine")
    assert "notes.txt" in yardage("slsrun", *NEW_FLAGS, "--output-dir=.", status=1).stderr
    assert (tmp_path / "metrics/notes.txt").read_text() == "mine"


def test_a_trace_must_be_given_in_one_way(yardage):
    assert "--tracelocation" in yardage("slsrun", "--output-dir=out", status=2).stderr
    yardage("slsrun", "--input-sls=jobs.json", "--input-rumen=jobs.json", "--output-dir=out", status=2)


def test_rumen_becomes_hadoops_two_files_and_replaces_neither(yardage, tmp_path):
    def task(start_ms, finish_ms, host):
        return {"attempts": [{"startTime": start_ms, "finishTime": finish_ms, "hostName": host}]}

    job = {"jobID": "job_1", "user": "ana", "queue": "etl", "submitTime": 5000, "finishTime": 9000}
    job |= {"mapTasks": [task(6000, 7000, "/r2/b"), task(-1, -1, None)], "reduceTasks": [task(7000, 8500, "/r1/a")]}
    write_objects(tmp_path / "rumen.json", job)
    assert "1 attempt" in yardage("rumen2sls", "--rumen-file=rumen.json", "--output-dir=sls").stderr

    [written] = objects_in(tmp_path / "sls/sls-jobs.json")
    assert [list(task.values()) for task in written.pop("job.tasks")] == [
        ["/r2/b", 1000, 2000, 20, "map"],
        ["/r1/a", 2000, 3500, 10, "reduce"],
    ]
    assert list(written.values()) == ["mapreduce", 0, 4000, "etl", "job_1", "ana"]
    assert list(objects_in(tmp_path / "sls/sls-nodes.json")) == [
        {"rack": "r1", "nodes": [{"node": "a"}]},
        {"rack": "r2", "nodes": [{"node": "b"}]},
    ]
    yardage("slsrun", "--input-sls=sls/sls-jobs.json", "--nodes=sls/sls-nodes.json", "--output-dir=sls")
    assert "exists" in yardage("rumen2sls", "--rumen-file=rumen.json", "--output-dir=sls", status=1).stderr
    yardage("rumen2sls", "--rumen-file=rumen.json", "--output-dir=sls", "--output-prefix=again")
    assert (tmp_path / "sls/again-jobs.json").exists()
