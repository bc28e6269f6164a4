"""The data sets that ship with the package, and whom to credit for them."""

import hashlib
from functools import cache
from importlib import resources

_POLYNOMIAL_CREDIT = "The rows printed in the polynomial regression exercise."
_FILES_AND_CREDITS = {
    "tecator": (
        "tecator.xlsx",
        "Recorded on a Tecator Infratec Food and Feed Analyzer (850–1050 nm) and made public by the company "
        "Tecator, through StatLib and the R package modeldata.",
    ),
    "longley": ("longley.csv", "Longley (1967), in the units of R's datasets package."),
    "polynomial": ("polynomial-train.csv", _POLYNOMIAL_CREDIT),
    "polynomial-test": ("polynomial-test-head.csv", _POLYNOMIAL_CREDIT),
}

DATASETS = tuple(_FILES_AND_CREDITS)


def bundled_file(name: str) -> tuple[str, bytes]:
    """The file name and contents of a bundled data set."""
    file_name = _FILES_AND_CREDITS[name][0]
    return file_name, resources.files("modelsel.data").joinpath(file_name).read_bytes()


@cache
def credits_by_checksum() -> dict[str, str]:
    """Keyed by SHA-256, so that a copy under another name keeps its credit."""
    return {hashlib.sha256(bundled_file(name)[1]).hexdigest(): _FILES_AND_CREDITS[name][1] for name in DATASETS}
