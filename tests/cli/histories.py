"""Writes small histories of Spark, MapReduce and a ResourceManager, in their real forms."""

import json
from datetime import UTC, datetime

T0 = 1_700_000_000_000
CLUSTER = 1_699_999_000_000
SECRET = "hunter2-do-not-leak"


def app_id(number):
    return f"application_{CLUSTER}_{number:04}"


def spark_log(number=1, start=T0, executors=2, tasks=8, settings=None):
    """Executors of two slots are up after 5 s. A job runs from 6 s, and a second 3 s after that. Tasks take 10 s."""

    def event(name, **fields):
        return {"Event": f"SparkListener{name}"} | {key.replace("_", " "): value for key, value in fields.items()}

    properties = {
        "spark.master": "yarn",
        "spark.executor.instances": str(executors),
        "spark.executor.memory": "3g",
        "spark.hadoop.fs.s3a.secret.key": SECRET,
    }
    events = [
        event("LogStart", Spark_Version="3.5.1"),
        event("BlockManagerAdded", Timestamp=start + 2000),
        event("EnvironmentUpdate", Spark_Properties=properties | (settings or {})),
        event("ApplicationStart", App_Name="nightly", App_ID=app_id(number), Timestamp=start, User="ana"),
    ]
    for one in range(executors):
        info = {"Host": f"worker{one}", "Total Cores": 2}
        events.append(event("ExecutorAdded", Timestamp=start + 5000, Executor_ID=str(one), Executor_Info=info))
    now = start + 6000
    for job in (0, 1):
        events.append(event("JobStart", Job_ID=job, Submission_Time=now, Stage_IDs=[job]))
        events.append(event("StageSubmitted", Stage_Info={"Stage ID": job, "Submission Time": now, "Parent IDs": []}))
        for task in range(tasks):
            launch = now + 10_000 * (task // (2 * executors))
            info = {"Index": task, "Launch Time": launch, "Finish Time": launch + 10_000}
            events.append(event("TaskEnd", Stage_ID=job, Task_End_Reason={"Reason": "Success"}, Task_Info=info))
        events.append(event("JobEnd", Job_ID=job, Completion_Time=launch + 10_000))
        now = launch + 13_000
    events.append(event("ApplicationEnd", Timestamp=now))
    return "".join(json.dumps(one, separators=(",", ":")) + "\n" for one in events)


def write_jhist(folder, number=2, start=T0, maps=2, task_mb=2048, settings=None):
    """Maps run from 5 s to 15 s. The reduce starts at 10 s, and ends 4 s after them."""
    job = app_id(number).replace("application", "job")

    def event(kind, **fields):
        return json.dumps({"type": kind, "event": {"org.apache.hadoop.mapreduce.jobhistory.Record": fields}})

    def attempt(kind, index, begin, end):
        task = f"task_{CLUSTER}_{number:04}_{kind[0].lower()}_{index:06}"
        ids = {"taskid": task, "attemptId": task.replace("task", "attempt") + "_0"}
        yield event(f"{kind}_ATTEMPT_STARTED", **ids, startTime=start + begin, trackerName="worker0")
        yield event(f"{kind}_ATTEMPT_FINISHED", **ids, finishTime=start + end)

    lines = [
        "Avro-Json",
        "{}",
        event("AM_STARTED", startTime=start + 2000, nodeManagerHost="worker0"),
        event("JOB_SUBMITTED", jobid=job, jobName="sort", userName="bo", submitTime=start, jobQueueName="etl"),
        event("JOB_INITED", launchTime=start + 3000, totalMaps=maps, totalReduces=1, uberized=False),
        *(line for index in range(maps) for line in attempt("MAP", index, 5000, 15_000)),
        *attempt("REDUCE", 0, 10_000, 19_000),
        event("JOB_FINISHED", finishTime=start + 20_000),
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{job}-1-bo-sort.jhist").write_text("\n".join(lines) + "\n")
    values = {"mapreduce.map.memory.mb": task_mb, "mapreduce.reduce.java.opts": "-Xmx2400m", "db.password": SECRET}
    values |= {"mapreduce.job.heap.memory-mb.ratio": 0.8} | (settings or {})
    properties = "".join(f"<property><name>{k}</name><value>{v}</value></property>" for k, v in values.items())
    (folder / f"{job}_conf.xml").write_text(f"<configuration>{properties}</configuration>")


def rest_app(number, start=T0, seconds=100, memory_mb=4096, **fields):
    return {
        "id": app_id(number),
        "name": f"app{number}",
        "user": "cy",
        "queue": "adhoc",
        "state": "FINISHED",
        "startedTime": start,
        "finishedTime": start + 1000 * seconds,
        "memorySeconds": memory_mb * seconds,
        "vcoreSeconds": memory_mb // 1024 * seconds,
        "diagnostics": f"--password {SECRET}",
    } | fields


def manager_log(number=1, start=T0, ahead_hours=0, summary=True):
    """An application in queue etl. Its master has 1 GB from 1 s, and two containers 6 GB each from 4 s to 50 s."""
    app = app_id(number)
    container = app.replace("application", "container") + "_01_00000"
    entries = [
        (0, f"{app} State change from NEW to NEW_SAVING"),
        (0, f"Accepted application {app} from user: ana, in queue: etl"),
    ]
    for index, (at, size) in enumerate([(1, 1024), (4, 6144), (4, 6144)], 1):
        entries.append(
            (
                at,
                f"Assigned container {container}{index} of capacity <memory:{size}, vCores:1> on host worker0:8041, "
                f"which has 1 containers, <memory:{size}, vCores:1> used "
                f"and <memory:{16384 - size}, vCores:7> available",
            )
        )
    entries += [(50, f"{container}{index} Container Transitioned from RUNNING to COMPLETED") for index in (2, 3, 1)]
    entries.append((50, f"{app} State change from FINISHING to FINISHED"))
    if summary:
        entries.append(
            (
                50,
                f"appId={app},name=nightly,user=ana,queue=etl,state=FINISHED,"
                f"startTime={start},finishTime={start + 50_000}",
            )
        )
    logger = "org.apache.hadoop.yarn.server.resourcemanager.RMAppManager"
    clock = start / 1000 + 3600 * ahead_hours
    return "".join(
        f"{datetime.fromtimestamp(clock + at, UTC):%Y-%m-%d %H:%M:%S},000 INFO {logger}: {text}\n"
        for at, text in entries
    )
