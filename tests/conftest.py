from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public():
    """The folder of other people's files, which may not be copied into the project."""
    folder = ROOT.parent / "shared" / "public"
    if not folder.is_dir():
        pytest.skip("the third-party files in ../shared/public are absent")
    return folder
