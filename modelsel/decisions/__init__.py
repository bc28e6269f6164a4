"""Every guess about a table, as a decision that the user can see and undo. `detectors.py` lists them in order."""

# ruff: noqa: F401
from modelsel.decisions.decision import Decision
from modelsel.decisions.detectors import OF_COLUMNS, OF_THE_RESPONSE, OF_TIES, decided
from modelsel.decisions.understanding import Designed, Understanding
