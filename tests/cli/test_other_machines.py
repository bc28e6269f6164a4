"""Read-only folders, old consoles, full disks and containers."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import modelsel as ms
from modelsel import limits

MODELSEL = [sys.executable, "-m", "modelsel"]
KERNELS = """
from modelsel.numerics.jit import kernel
from modelsel.numerics.callee import inner

@kernel
def outer():
    return inner()
"""

pytestmark = pytest.mark.slow


def run_kernels(folder, value, cache):
    """Two kernel files beside ours, of which only the callee changes."""
    callee = f"from modelsel.numerics.jit import kernel\n\n@kernel\ndef inner():\n    return {value}\n"
    (folder / "callee.py").write_text(callee)
    if not (folder / "caller.py").exists():
        (folder / "caller.py").write_text(KERNELS)
    script = (
        f"import modelsel.numerics as n; n.__path__.append({str(folder)!r});"
        "from modelsel.numerics.caller import outer; print(outer())"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment)


def test_a_kernel_is_compiled_once_and_again_when_one_that_it_calls_changes(tmp_path):
    runs = [run_kernels(tmp_path, value, tmp_path / "cache") for value in (1, 1, 2)]
    assert [(run.stdout, "Compiling" in run.stderr) for run in runs] == [("1\n", True), ("1\n", False), ("2\n", True)]


def test_kernels_run_with_nowhere_to_cache_them(tmp_path):
    (tmp_path / "__pycache__").write_text("a file, where a folder is needed")
    assert run_kernels(tmp_path, 3, tmp_path / "__pycache__").stdout == "3\n"


@pytest.mark.parametrize("arguments", [["--help"], ["lasso", "--help"], ["ridge", "longley", "-y", "Employed"]])
def test_a_windows_1252_console(arguments, tmp_path):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    run = subprocess.run([*MODELSEL, *arguments], capture_output=True, env=environment, cwd=tmp_path)
    assert (run.returncode, run.stderr) == (0, b"")
    assert b"ridge" in run.stdout or b"--l" in run.stdout


def test_a_full_disk_gets_one_message():
    with Path("/dev/full").open("w") as full:
        run = subprocess.run([*MODELSEL, "inspect", "longley"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (run.returncode, run.stderr) == (2, "Error: the output could not be written: No space left on device.\n")


@pytest.mark.parametrize(("cap", "is_refused"), [("1000000\n", True), ("max\n", False)])
def test_a_containers_memory_counts(cap, is_refused, tmp_path, monkeypatch):
    (tmp_path / "memory.max").write_text(cap)
    monkeypatch.setattr(limits, "_CONTAINER_CAPS", [tmp_path / "memory.max", tmp_path / "absent"])
    assert (limits.usable_memory() == 1_000_000) == is_refused


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    ms.stepwise("longley", "Employed").save("~/m.json")
    assert [path.name for path in tmp_path.iterdir()] == ["m.json"]
    assert ms.load_model("~/m.json").response == "Employed"
