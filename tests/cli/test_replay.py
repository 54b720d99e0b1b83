"""Histories of Spark, MapReduce and the ResourceManager: reading, merging and replaying them."""

import gzip
import json
import struct

import pyarrow as pa
import pytest
from histories import SECRET, T0, app_id, manager_log, rest_app, spark_log, write_jhist

# Attempts, task-seconds, start and end, as the data's own README gives them.
SPARK = {
    "emr-application_1640227485896_0002.gz": (9074, 96282.813, 1640227647563, 1640231557337),
    "nds_q72_dataproc_2_2.zstd": (13504, 8597.285, 1751493912198, 1751494028927),
    "eventlog_4nodes_8cores_dynamic_alloc.zstd": (235, 222.888, 1727965992605, 1727966197896),
    "multiple_attempts/attempt_1_eventlog.zstd": (107, 272.994, 1724884534755, 1724884577419),
    "multiple_attempts/attempt_2_eventlog.zstd": (107, 267.931, 1724884580522, 1724884622991),
    "multiple_attempts/attempt_3_eventlog.zstd": (107, 273.855, 1724884626143, 1724884670404),
    "multiple_attempts/attempt_4_eventlog.zstd": (107, 269.375, 1724884673574, 1724884717231),
    "multiple_attempts": (428, 1084.155, 1724884534755, 1724884717231),
    "eventlog_v2_local-1623876083964": (2801, 1417.661, 1623876083370, 1623876217227),
    "gpu_oom_eventlog.zstd": (12416, 3356.946, 1741202907930, 1741203043722),
    "linkedin-spark-1.5.gz": (756, 8409.466, 1462329035059, 1462329344535),
}


@pytest.mark.parametrize("name", SPARK)
def test_a_public_spark_log_is_read_whole_and_replays_within_5_percent(ask, shared_data, name):
    attempts, seconds, start, end = SPARK[name]
    read = ask("inspect", shared_data / "spark" / name)
    assert (read["jobs"], read["attempts"], read["task_seconds"], read["first_submit_ms"]) == (
        1,
        attempts,
        seconds,
        start,
    )
    (job,) = ask("validate", shared_data / "spark" / name)["jobs"]
    assert job["simulated_finish_ms"] == pytest.approx(end - start, rel=0.05)
    assert job["simulated_busy_ms"] == pytest.approx(job["observed_busy_ms"], rel=0.05)


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("spark/truncated_eventlog.gz", (1, 21, 14.353)),
        ("jhist/dr-elephant-history", (3, 6, 13.216)),
        ("jhist/binary-wordcount.jhist", (1, 2, 19.121)),
        ("jhist/hraven-unfinished", (1, 1, 0)),
    ],
)
def test_other_public_histories_give_their_figures_and_run(ask, shared_data, name, figures):
    read = ask("inspect", shared_data / name)
    assert (read["jobs"], read["tasks"], read["task_seconds"]) == figures
    assert ask("simulate", shared_data / name)["jobs_finished"] == figures[0]


@pytest.mark.parametrize(
    ("smaller", "larger", "seconds"),
    [
        ("emr6-shortest-path-5-nodes", "emr6-shortest-path-8-nodes", 4565.719),
        ("emr5-cycles-4-nodes", "emr5-cycles-6-nodes", 464.231),
    ],
)
def test_an_emr_job_on_more_nodes_is_predicted_within_15_percent(ask, rows, shared_data, smaller, larger, seconds):
    run = ask("simulate", shared_data / "rm-log" / smaller, "--nodes", shared_data / "rm-log" / larger, "--out", "run")
    assert int(rows("run/jobs.csv")[0]["finish_ms"]) == pytest.approx(1000 * seconds, rel=0.15)
    assert "divisible work" in " ".join(run["assumptions"])


@pytest.mark.parametrize(
    ("name", "jobs", "memory_mb"),
    [("emr6-failed-app", 1, 5 * 11712), ("emr5-unfinished", 1, 4 * 11520), ("hadoop-2.6-mapreduce", 12, 8192)],
)
def test_a_log_alone_gives_jobs_nodes_and_settings(ask, shared_data, name, jobs, memory_mb):
    run = ask("simulate", shared_data / "rm-log" / name)
    assert (run["jobs_finished"], run["cluster"]["total"]["memory-mb"], run["coverage"]) == (jobs, memory_mb, 1)
    assert run["settings"]["yarn.scheduler.minimum-allocation-mb"] == ("32" if "emr" in name else "1024")


def test_saved_replies_give_the_cluster_and_the_queues(ask, shared_data):
    rest = shared_data / "rm-rest"
    assert ask("inspect", rest)["jobs"] == 4
    run = ask(
        "simulate",
        rest / "apps-mapreduce-running.json",
        "--nodes",
        rest / "pai-nodes.json",
        "--conf",
        rest / "pai-scheduler.json",
    )
    assert run["cluster"]["total"] == {"memory-mb": 417792, "vcores": 48}
    assert [run["settings"][f"yarn.scheduler.capacity.root.{queue}.capacity"] for queue in ("default", "test")] == [
        "90",
        "10",
    ]


def test_a_spark_job_speeds_up_and_slows_down_with_its_executors(ask, tmp_path):
    (tmp_path / "log").write_text(spark_log())
    for executors, waves in [(1, 4), (2, 2), (4, 1)]:
        run = ask("validate", "log", "--cluster", "8x16g:8c", "--executors", executors)
        assert run["jobs"][0]["simulated_finish_ms"] == pytest.approx(12_000 + 20_000 * waves, abs=1100)


def test_executors_and_the_master_get_sparks_overhead_and_yarns_rounding(yardage, rows, tmp_path):
    (tmp_path / "log").write_text(spark_log())
    yardage("simulate", "log", "--out", "run")
    assert sorted((row["role"], row["memory_mb"]) for row in rows("run/containers.parquet")) == [
        ("am", 1024),
        ("executor", 4096),
        ("executor", 4096),
    ]
    (tmp_path / "log").write_text(
        spark_log(settings={"spark.executor.memory": "1500m", "spark.executor.memoryOverhead": "8704"})
    )
    refused = yardage(
        "simulate", "log", "--cluster", "2x64g:8c", "-D", "yarn.scheduler.maximum-allocation-mb=8192"
    ).stdout
    assert "1 rejected" in refused and "maximum allocation" in refused


def blocks(data):
    return [data[at : at + 700] for at in range(0, len(data), 700)]


def xxh32(data, seed):
    one, two, three, four, five = 2654435761, 2246822519, 3266489917, 668265263, 374761393

    def turned(value, bits):
        value %= 2**32
        return value << bits | value >> 32 - bits

    words = struct.unpack_from(f"<{len(data) // 4}I", data)
    striped = len(words) // 4 * 4
    lanes = [seed + one + two, seed + two, seed, seed - one]
    for at in range(striped):
        lanes[at % 4] = turned(lanes[at % 4] + words[at] * two, 13) * one
    total = len(data) + (sum(map(turned, lanes, (1, 7, 12, 18))) if striped else seed + five)
    for word in words[striped:]:
        total = turned(total + word * three, 17) * four
    for byte in data[4 * len(words) :]:
        total = turned(total + byte * five, 11) * one
    for shift, factor in [(15, two), (13, three), (16, 1)]:
        total %= 2**32
        total = (total ^ total >> shift) * factor
    return total


def lz4_blocks(data):
    def block(plain):
        packed = pa.compress(plain, "lz4_raw", asbytes=True)
        return (
            b"LZ4Block" + struct.pack("<BiiI", 0x25, len(packed), len(plain), xxh32(plain, 0x9747B28C) % 2**28) + packed
        )

    return b"".join(map(block, blocks(data)))


def snappy_blocks(data):
    packed = [pa.compress(plain, "snappy", asbytes=True) for plain in blocks(data)]
    return b"\x82SNAPPY\0" + struct.pack(">ii", 1, 1) + b"".join(struct.pack(">i", len(one)) + one for one in packed)


def lzf_blocks(data):
    def block(plain):
        literals = b"".join(
            bytes([len(plain[at : at + 32]) - 1]) + plain[at : at + 32] for at in range(0, len(plain), 32)
        )
        return b"ZV\1" + struct.pack(">HH", len(literals), len(plain)) + literals

    return b"".join(map(block, blocks(data)))


def zstd_frames(data):
    return b"".join(pa.compress(plain, "zstd", asbytes=True) for plain in blocks(data))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lz4_blocks, snappy_blocks, lzf_blocks, zstd_frames])
def test_a_log_in_any_codec_is_read_whole_or_as_far_as_it_is_written(ask, tmp_path, pack):
    packed = pack(spark_log(tasks=200).encode())
    (tmp_path / "whole").write_bytes(packed)
    assert ask("inspect", "whole")["tasks"] == 400
    (tmp_path / "cut.inprogress").write_bytes(packed[: len(packed) * 3 // 4])
    cut = ask("inspect", "cut.inprogress")
    assert 150 < cut["tasks"] < 400 and "no end in the log" in cut["warnings"][0]


def rewritten(log, backwards=False, indent=None):
    """With the keys of every object sorted, as by `jq -S`, or in the opposite order."""

    def ordered(pairs):
        return dict(sorted(pairs, reverse=backwards))

    return "".join(
        json.dumps(json.loads(line, object_pairs_hook=ordered), indent=indent) + "\n" for line in log.splitlines()
    )


@pytest.mark.parametrize("how", [{}, {"backwards": True}, {"indent": 2}])
def test_a_log_whose_keys_were_reordered_is_the_same_log(yardage, ask, tmp_path, how):
    # Only the event's own key names it.
    decoys = {"Event": "SparkListenerApplicationEnd", "text": '"}]\\' * 200}
    first = {"Event": "org.apache.spark.Note", "A": decoys, "B": "Event", "Z": [decoys]}
    log = json.dumps(first) + "\n" + spark_log()
    for text, out in [(log, "clean"), (rewritten(log, **how), "reordered")]:
        (tmp_path / "log").write_text(text)
        yardage("simulate", "log", "--out", out)
    assert (tmp_path / "reordered/jobs.csv").read_text() == (tmp_path / "clean/jobs.csv").read_text()
    assert ask("inspect", "log")["task_seconds"] == 160
    (tmp_path / "log").write_text(text[:-20])
    assert "no end in the log" in ask("inspect", "log")["warnings"][0]


@pytest.mark.parametrize("how", [{"backwards": True}, {"indent": 2}])
def test_a_public_log_whose_keys_were_reordered_is_the_same_log(ask, shared_data, tmp_path, how):
    log = gzip.decompress((shared_data / "spark/linkedin-spark-1.5.gz").read_bytes()).decode()
    (tmp_path / "log").write_text(log)
    clean = ask("validate", "log")["jobs"]
    (tmp_path / "log").write_text(rewritten(log, **how))
    assert ask("validate", "log")["jobs"] == clean


def test_rolling_parts_are_read_in_order_of_their_numbers_and_copies_once(ask, tmp_path):
    folder = tmp_path / f"history/eventlog_v2_{app_id(1)}"
    folder.mkdir(parents=True)
    (folder / f"appstatus_{app_id(1)}").touch()
    lines = spark_log().splitlines(keepends=True)
    for part in range(10):
        (folder / f"events_{part + 1}_{app_id(1)}").write_text("".join(lines[3 * part : 3 * part + 3]))
    assert [ask("inspect", "history")[key] for key in ("jobs", "tasks", "warnings")] == [1, 16, []]
    (tmp_path / "history/copy.inprogress").write_text("".join(lines[:12]))
    assert [ask("inspect", "history")[key] for key in ("jobs", "tasks")] == [1, 16]


@pytest.mark.parametrize("indent", [None, 2])
def test_only_the_last_part_of_a_rolling_log_may_end_inside_an_event(yardage, ask, tmp_path, indent):
    folder = tmp_path / f"eventlog_v2_{app_id(1)}"
    folder.mkdir()
    events = [json.dumps(json.loads(line), indent=indent) for line in spark_log().splitlines()]
    first, last = "\n".join(events[:12]), "\n".join(events[12:])
    (folder / f"events_1_{app_id(1)}").write_text(first)
    (folder / f"events_2_{app_id(1)}").write_text(last[:-2])
    assert ask("inspect", folder)["tasks"] == 16
    (folder / f"events_1_{app_id(1)}").write_text(first[:-2])
    assert f"events_1_{app_id(1)}:" in yardage("inspect", folder, status=1).stderr


def test_a_mapreduce_job_takes_its_sizes_from_its_conf_and_its_reduce_waits_only_as_it_must(ask, rows, tmp_path):
    write_jhist(tmp_path / "done")
    assert ask("inspect", "done")["task_seconds"] == 29
    ask("validate", "done", "--cluster", "4x16g:8c", "--out", "run")
    held = [
        (row["task_id"], row["memory_mb"], row["finish_ms"] - row["start_ms"])
        for row in rows("run/containers.parquet")
        if row["task_id"]
    ]
    # A heap of 2,400 MB implies a container of 3,000.
    assert sorted(held) == [("m_000000", 2048, 10_000), ("m_000001", 2048, 10_000), ("r_000000", 3072, 4000)]
    assert rows("run/validation.csv")[0]["observed_finish_ms"] == "20000"


def test_sources_merge_by_application_id_on_one_clock(ask, rows, tmp_path):
    write_jhist(tmp_path / "all", number=2, start=T0 + 60_000)
    (tmp_path / "all/spark").write_text(spark_log(start=T0 - 1000))
    (tmp_path / "all/rm.log").write_text(manager_log(ahead_hours=-7))
    apps = [rest_app(2, T0 + 61_000, 20, queue="moved"), rest_app(3, T0 + 90_000)]
    (tmp_path / "all/apps.json").write_text(json.dumps({"apps": {"app": apps}}))
    run = ask("simulate", "all", "--out", "run")
    jobs = {row["job_id"]: row for row in rows("run/jobs.csv")}
    assert {
        key: (job["queue"], int(job["submit_ms"]) + run["origin_ms"] - T0, job["tasks"]) for key, job in jobs.items()
    } == {
        app_id(1): ("root.etl", 0, "16"),
        app_id(2): ("root.moved", 61_000, "3"),
        app_id(3): ("root.adhoc", 90_000, "3"),
    }
    assert {row["memory_mb"] for row in rows("run/containers.parquet") if row["job_id"] == app_id(1)} == {1024, 6144}
    assert run["coverage"] == 1
    total = 1024 * 49 + 2 * 6144 * 46 + 4096 * 120
    assert ask("inspect", "all", "--queue", "adhoc")["coverage"] == pytest.approx(4096 * 100 / total)


def test_assumed_queues_and_missing_applications_are_counted(ask, tmp_path):
    (tmp_path / "a").write_text(spark_log(1))
    (tmp_path / "b").write_text(spark_log(7, settings={"spark.yarn.queue": "etl"}))
    read = ask("inspect", "a", "b")
    assert "queue for 1 of 2 jobs" in read["assumptions"][0] and "5 applications" in read["warnings"][0]


def test_a_log_with_no_time_zone_is_asked_for_one_only_beside_other_sources(yardage, ask, tmp_path):
    (tmp_path / "rm.log").write_text(manager_log(ahead_hours=1, summary=False))
    (tmp_path / "spark").write_text(spark_log(5))
    assert "taken as UTC" in " ".join(ask("inspect", "rm.log")["assumptions"])
    assert "--time-zone" in yardage("inspect", "rm.log", "spark", status=1).stderr
    assert ask("inspect", "rm.log", "spark", "--time-zone", "Europe/Berlin")["last_submit_ms"] == T0


@pytest.mark.parametrize(
    ("clean", "saved"),
    [
        (" ", "\N{NO-BREAK SPACE}"),
        (" INFO ", " \x1b[32mINFO\x1b[0m "),
        ("container_", "\x1b[01;31m\x1b[Kcontainer_\x1b[m\x1b[K"),
        ("\n", "\n\x1b[0m"),
        ("\n", " \n    "),
    ],
)
def test_a_log_saved_from_a_terminal_or_a_page_keeps_every_container(ask, tmp_path, clean, saved):
    (tmp_path / "rm.log").write_text(manager_log().replace(clean, saved))
    read = ask("inspect", "rm.log")
    assert (read["tasks"], read["task_seconds"], read["warnings"]) == (2, 2 * 46, [])


def test_a_log_line_that_has_lost_its_time_is_named(ask, tmp_path):
    lines = manager_log().splitlines()
    lines[5] = "rm.log:6:" + lines[5]
    (tmp_path / "rm.log").write_text("\n".join(lines))
    assert "1 line on a change of state, first at rm.log:6" in " ".join(ask("inspect", "rm.log")["warnings"])


def test_replies_in_xml_and_of_the_fair_scheduler_are_read(ask, tmp_path):
    fields = "".join(f"<{key}>{value}</{key}>" for key, value in rest_app(1).items())
    (tmp_path / "apps.xml").write_text(f'<?xml version="1.0"?><apps><app>{fields}</app></apps>')
    queues = [
        {"queueName": f"root.{name}", "maxApps": 5, "steadyFairResources": {"memory": mb}}
        for name, mb in [("adhoc", 1024), ("etl", 3072)]
    ]
    info = {"type": "fairScheduler", "rootQueue": {"queueName": "root", "childQueues": {"queue": queues}}}
    (tmp_path / "scheduler.json").write_text(json.dumps({"scheduler": {"schedulerInfo": info}}))
    run = ask("simulate", "apps.xml", "scheduler.json")
    assert (run["scheduler"], run["jobs_finished"], run["settings"]["yardage.fair.root.etl.weight"]) == ("fair", 1, "3")
    assert run["run_time_ms"]["max"] == pytest.approx(100_000, rel=0.05)


def test_a_damaged_file_in_a_folder_is_named_and_the_rest_are_read(yardage, ask, tmp_path):
    write_jhist(tmp_path / "history")
    lines = spark_log(3).splitlines(keepends=True)
    (tmp_path / "history/good").write_text(spark_log(1))
    (tmp_path / "history/bad").write_text("".join([*lines[:9], lines[9][:50] + "\n", *lines[10:]]))
    (tmp_path / "history/notes.txt").write_text("to do")
    read = ask("inspect", "history")
    warnings = " ".join(read["warnings"])
    assert read["jobs"] == 2 and "history/bad:10: the line is not a whole Spark event" in warnings
    assert "Passed over 1 file of no known format: history/notes.txt" in warnings
    assert "history/bad:10" in yardage("inspect", "history/bad", status=1).stderr


def test_every_beginning_of_a_binary_history_is_ordinary_input(ask, shared_data, tmp_path):
    whole = (shared_data / "jhist/binary-wordcount.jhist").read_bytes()
    (tmp_path / "cuts").mkdir()
    for length in range(12, len(whole), 97):
        (tmp_path / f"cuts/{length}.jhist").write_bytes(whole[:length])
    read = ask("inspect", "cuts")
    assert (read["jobs"], read["left_out"]["invalid_records"]) == (1, 0)


def test_no_secret_reaches_an_output(yardage, tmp_path):
    write_jhist(tmp_path / "all")
    (tmp_path / "all/spark").write_text(spark_log())
    (tmp_path / "all/apps.json").write_text(json.dumps({"apps": {"app": [rest_app(3)]}}))
    secrets = [{"name": name, "value": SECRET} for name in ("ssl.password", "yarn.scheduler.capacity.vendor.token")]
    (tmp_path / "all/scheduler-conf.json").write_text(json.dumps({"property": secrets}))
    result = yardage("validate", "all", "--out", "run", "--json")
    assert SECRET not in result.stdout + result.stderr
    assert [file.name for file in (tmp_path / "run").iterdir() if SECRET.encode() in file.read_bytes()] == []
