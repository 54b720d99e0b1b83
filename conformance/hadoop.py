"""Builds the Java harness and puts questions to it."""

import json
import os
import subprocess
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

HERE = Path(__file__).resolve().parent
# Where Debian and Red Hat keep the certificates that the machine trusts. A JDK from conda has only its own, which
# lack those of a company's proxy.
TRUST_STORES = [Path("/etc/ssl/certs/java/cacerts"), Path("/etc/pki/java/cacerts")]

SHORT_RUN = ["-XX:TieredStopAtLevel=1"]  # Too short to repay the optimising compiler.
# Sets of objects with no hash of their own keep their order.
FIXED_ORDER = ["-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2"]

type Json = dict[str, Any]


class HarnessError(Exception):
    """The comparison could not be made at all."""


@dataclass(frozen=True)
class Replayed:
    failure: str | None
    differs: bool  # The failure is an answer that differs, and not a broken log.
    counts: Counter[str]
    seconds: float  # Spent inside Hadoop's scheduler.


def build(project: Path = HERE) -> None:
    stamp = project / "target/built"
    sources = [project / "pom.xml", *(project / "src").rglob("*")]
    if stamp.exists() and all(source.stat().st_mtime < stamp.stat().st_mtime for source in sources):
        return
    trust = [f"-Djavax.net.ssl.trustStore={store}" for store in TRUST_STORES if store.exists()][:1]
    options = " ".join([*trust, os.environ.get("MAVEN_OPTS", "")])
    command = [_from_java_environment("../../bin/mvn"), "--quiet", "--batch-mode", "compile"]
    if subprocess.run(command, cwd=project, env=os.environ | {"MAVEN_OPTS": options}, check=False).returncode != 0:
        raise HarnessError("Maven could not build the harness")
    stamp.touch()


def _from_java_environment(program: str) -> str:
    """Prefers the program that ./dev installed to one that comes earlier on PATH."""
    path = Path(os.environ.get("JAVA_HOME", "/nonexistent")) / program
    return str(path) if path.exists() else path.name


def read_header(log: Path) -> Json:
    """Empty if the file is no log, which the harness then reports."""
    try:
        with log.open(encoding="utf-8") as lines:
            header = json.loads(lines.readline())
    except (OSError, ValueError):
        return {}
    return header if isinstance(header, dict) else {}


class Hadoop:
    """Keeps one JVM for each set of resource types, since Hadoop builds them into constants."""

    def __init__(self, options: Sequence[str] = (*SHORT_RUN, *FIXED_ORDER)) -> None:
        self._options = options
        self._jvms: dict[str, subprocess.Popen[str]] = {}

    def __enter__(self) -> Self:
        build()
        return self

    def __exit__(self, *_: object) -> None:
        for jvm in self._jvms.values():
            jvm.kill()
            jvm.wait()

    def replay(self, log: Path, allocations: Path | None = None) -> Replayed:
        """With no allocation file, the harness writes one from the log's properties."""
        request = {"replay": str(log), "allocations": allocations and str(allocations.resolve())}
        answer = self._ask(_types(read_header(log).get("properties", {})), request)
        return Replayed(
            answer.get("failure"),
            answer.get("differs", False),
            Counter(answer.get("counts", {})),
            answer.get("seconds", 0),
        )

    def load_properties(self, properties: Mapping[str, str], scheduler: str = "capacity") -> Json:
        """Either "refused", with the cause, or the limits of all "queues"."""
        return self._ask(_types(properties), {"scheduler": scheduler, "properties": properties})

    def load_files(self, files: Sequence[Path], allocations: Path | None = None) -> Json:
        """The same from XML. Only Hadoop knows which resource types that declares, so it gets a JVM of its own."""
        with Hadoop() as alone:
            kind = {"scheduler": "fair", "allocations": str(allocations.resolve())} if allocations else {}
            return alone._ask("", {"scheduler": "capacity", "files": [str(file) for file in files]} | kind)

    def _ask(self, types: str, request: Json) -> Json:
        if types not in self._jvms:
            self._jvms[types] = _start_jvm(self._options)
        jvm = self._jvms[types]
        assert jvm.stdin is not None and jvm.stdout is not None
        print(json.dumps(request), file=jvm.stdin, flush=True)
        line = jvm.stdout.readline()
        if not line:
            raise HarnessError(f"the harness ended with status {jvm.wait()}")
        answer: Json = json.loads(line)
        return answer


def _types(properties: Mapping[str, str]) -> str:
    return properties.get("yarn.resource-types", "")


def java_command(project: Path, options: Sequence[str], main: str) -> list[str]:
    classpath = os.pathsep.join([str(project / "target/classes"), (project / "target/classpath").read_text().strip()])
    common = ["-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", f"--class-path={classpath}"]
    return [_from_java_environment("bin/java"), *common, *options, main]


def _start_jvm(options: Sequence[str]) -> subprocess.Popen[str]:
    # No name server is ever asked about a log's made-up hosts.
    command = java_command(HERE, [*options, f"-Djdk.net.hosts.file={os.devnull}"], "yardage.conformance.Main")
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
