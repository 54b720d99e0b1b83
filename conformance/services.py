"""Starts servers on loopback, and calls them."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from hadoop import HERE, SHORT_RUN, HarnessError, Json, build, java_command
from scenarios import program

ESTIMATOR = HERE / "estimator"
WEB_SERVER = ["--add-opens=java.base/java.lang=ALL-UNNAMED", f"-Djava.util.logging.config.file={os.devnull}"]


class Server:
    def __init__(self, port: int) -> None:
        self._port = port

    def call(self, method: str, path: str, body: Json | None = None, timeout_s: float = 60) -> tuple[int, Any]:
        """The status, and the reply as JSON if it is that."""
        connection = HTTPConnection("127.0.0.1", self._port, timeout=timeout_s)
        try:
            headers = {"Content-Type": "application/json", "Accept": "application/json"}
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            reply = connection.getresponse()
            text = reply.read().decode()
        finally:
            connection.close()
        return reply.status, json.loads(text) if text[:1] in ("{", "[", "n") else text


@contextmanager
def _started(command: Sequence[str], folder: Path, first_line: str = "") -> Iterator[Server]:
    """For a program whose first line of output ends with its port."""
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdin is not None and process.stdout is not None
        try:
            print(first_line, file=process.stdin, flush=True)
            port = process.stdout.readline().strip().rstrip("/").rpartition(":")[2]
            if not port.isdigit():
                raise HarnessError(f"{command[-1]} did not start")
            yield Server(int(port))
        finally:
            process.kill()


@contextmanager
def resource_manager(properties: Mapping[str, str], nodes: Sequence[tuple[int, int]]) -> Iterator[Server]:
    build()
    with tempfile.TemporaryDirectory() as scratch:
        options = [*SHORT_RUN, *WEB_SERVER, f"-Djava.io.tmpdir={scratch}"]
        site = json.dumps({"properties": properties, "nodes": nodes})
        with _started(java_command(HERE, options, "yardage.conformance.LiveManager"), Path(scratch), site) as server:
            while server.call("GET", "/ws/v1/cluster/metrics")[1]["clusterMetrics"]["activeNodes"] < len(nodes):
                time.sleep(0.1)
            time.sleep(2.5)  # A plan learns its size when the follower next runs.
            yield server


@contextmanager
def hadoops_estimator(folder: Path, options: Sequence[str] = SHORT_RUN) -> Iterator[Server]:
    """It reads logs from `folder`, and any resourceestimator-config.xml there."""
    build(ESTIMATOR)
    command = java_command(
        ESTIMATOR, [*options, *WEB_SERVER, f"-Djava.io.tmpdir={folder}"], "yardage.estimator.Launcher"
    )
    command = [f"{word}{os.pathsep}{folder}" if word.startswith("--class-path=") else word for word in command]
    with _started(command, folder) as server:
        yield server


@contextmanager
def yardages_estimator(folder: Path) -> Iterator[Server]:
    conf = ["--conf", "."] if (folder / "resourceestimator-config.xml").exists() else []
    with _started(
        [program(), "serve", "--port", "0", "--store", "store.db", "--log-root", ".", *conf], folder
    ) as server:
        yield server
