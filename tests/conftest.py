import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from modelsel.cli import main

ROOT = Path(__file__).parent.parent
NO_PUBLIC_FILES = "the third-party files in ../shared/public are absent"

UNTIMED = {"deadline": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("seeded", derandomize=True, max_examples=40, database=None, **UNTIMED)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything that a test can need, so there a skip is a failure, unless the public files are absent."""
    report = yield
    if report.skipped and os.environ.get("MODELSEL_FORBID_SKIPS") and NO_PUBLIC_FILES not in str(report.longrepr):
        report.outcome = "failed"
    return report


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the first case of each test that is not marked slow")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        quick = [item for item in items if not (item.get_closest_marker("slow") or item.get_closest_marker("long"))]
        firsts = {(item.path, item.originalname): item for item in reversed(quick)}
        items[:] = list(firsts.values())[::-1]
    items.sort(key=lambda item: not item.get_closest_marker("long"))  # so that parallel workers end together


@pytest.fixture(scope="session")
def public():
    """The folder of other people's files, which may not be copied into the project."""
    folder = ROOT.parent / "shared" / "public"
    if not folder.is_dir():
        pytest.skip(NO_PUBLIC_FILES)
    return folder


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not strict JSON")

        assert self.status in (0, 1), self.err
        return json.loads(self.out, parse_constant=refuse)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs the command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run
