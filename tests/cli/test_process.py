"""What only a real process shows: imports, standard input, a terminal and Ctrl-C."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from modelsel.files import write_atomically
from tests.support import TESTS

MODELSEL = [sys.executable, "-m", "modelsel"]

pytestmark = pytest.mark.slow


def test_help_loads_no_numerical_library():
    run = subprocess.run([sys.executable, "-X", "importtime", *MODELSEL[1:], "--help"], capture_output=True, text=True)
    assert "stepwise" in run.stdout
    assert not {"numpy", "pandas", "matplotlib"} & {line.split("|")[-1].strip() for line in run.stderr.splitlines()}


def test_standard_input():
    content = (TESTS / "fixtures" / "mtcars.csv").read_bytes()
    run = subprocess.run([*MODELSEL, "stepwise", "-", "-y", "mpg", "--json"], input=content, capture_output=True)
    assert json.loads(run.stdout)["selected"] == ["wt", "qsec", "am"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_long_work_shows_progress_and_ctrl_c_stops_it_cleanly(tmp_path):
    (tmp_path / "page.html").write_text("earlier")
    ours, theirs = os.openpty()
    command = "stability tecator -y Fat -x Channel* --method ridge --resamples 100000 -o page.html"
    process = subprocess.Popen(
        [*MODELSEL, *command.split()],
        stderr=theirs,
        cwd=tmp_path,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "120"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(theirs)
    shown = b""
    try:
        while not re.search(rb"Resampling \(\d+/100000\), about [^\n]* left", shown):
            shown += os.read(ours, 4096)
        process.send_signal(signal.SIGINT)
        with contextlib.suppress(OSError):
            while more := os.read(ours, 4096):
                shown += more
        assert process.wait() == 130
    finally:
        process.kill()
        os.close(ours)
    assert b"Traceback" not in shown
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_an_interrupted_write_leaves_the_earlier_file(tmp_path, monkeypatch):
    def half_written(path, content):
        path.write_text("half")
        raise KeyboardInterrupt

    (tmp_path / "page.html").write_text("earlier")
    monkeypatch.setattr(Path, "write_bytes", half_written)
    with pytest.raises(KeyboardInterrupt):
        write_atomically(tmp_path / "page.html", b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_checkout_finds_its_data_and_templates_without_being_installed():
    script = """
import sys
sys.meta_path[:] = [finder for finder in sys.meta_path if "editable" not in getattr(finder, "__module__", "")]
import modelsel as ms
print(ms.stepwise("longley", "Employed").to_html().count("<h1"))
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=TESTS.parent, capture_output=True).stdout.strip() == b"1"
