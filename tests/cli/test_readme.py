"""The README's commands print what it shows."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_each_command_prints_the_lines_shown_after_it(yardage, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    examples = re.findall(r"```sh\n(.*?)```\n\n```text\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    assert len(examples) == 2
    for command, shown in examples:
        _, *arguments = shlex.split(command.replace("\\\n", ""))
        assert shown in yardage(*arguments).stdout


def test_the_pipelines_example_prints_its_table(program):
    folder = ROOT / "examples/pipelines"
    table = subprocess.check_output([sys.executable, folder / "run.py"], env={"YARDAGE_BIN": program}, text=True)
    assert table.count("\n") == 14
    assert table in (folder / "README.md").read_text()
