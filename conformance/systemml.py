"""Runs a script on SystemML 1.2.0, whose MapReduce jobs then run inside its own process."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from hadoop import HERE, HarnessError, build

PROJECT = HERE / "systemml"
# Hadoop's client otherwise asks only every few seconds whether a job has ended.
QUICK_POLLS = {"mapreduce.client.completion.pollinterval": "20", "mapreduce.client.progressmonitor.pollinterval": "20"}


def run_script(
    script: str, folder: Path, block_size: int, hadoop: Mapping[str, str], java_options: Sequence[str]
) -> str:
    """What it prints: its jobs, and then its statistics. Paths in the script are taken from `folder`."""
    settings = {"localtmpdir": folder / "tmp", "scratch": "scratch", "defaultblocksize": block_size, "numreducers": 2}
    elements = "".join(f"<sysml.{key}>{value}</sysml.{key}>" for key, value in settings.items())
    (folder / "systemml.xml").write_text(f"<root>{elements}</root>")
    site = {"hadoop.tmp.dir": str(folder / "tmp"), "mapreduce.jobtracker.staging.root.dir": str(folder / "tmp")}
    pairs = (site | QUICK_POLLS | dict(hadoop)).items()
    elements = "".join(f"<property><name>{key}</name><value>{value}</value></property>" for key, value in pairs)
    (folder / "mapred-site.xml").write_text(f"<configuration>{elements}</configuration>")
    (folder / "script.dml").write_text(script)
    classpath = [str(folder), str(PROJECT / "target/classes"), (PROJECT / "target/classpath").read_text().strip()]
    java = [os.environ["SYSTEMML_JAVA"], *java_options, "-Dfile.encoding=UTF-8", "-cp", os.pathsep.join(classpath)]
    options = ["-f", "script.dml", "-exec", "hadoop", "-explain", "runtime", "-config", "systemml.xml"]
    command = [*java, "org.apache.sysml.api.DMLScript", *options]
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    if result.returncode != 0 or "Exception" in result.stderr:
        causes = [line for line in result.stderr.splitlines() if "Exception" in line]
        raise HarnessError("\n  ".join(["SystemML failed", *causes[:2]]))
    return result.stdout


if __name__ == "__main__":
    build(PROJECT)
    print(run_script(sys.argv[1], Path.cwd(), 1000, {}, ["-Xmx8g", "-XX:+UseParallelGC"]))
