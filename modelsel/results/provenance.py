"""The Python call that lets a reader make a result again."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from modelsel.options import keywords_of
from modelsel.study import Study
from modelsel.tables import origin
from modelsel.tables.partitioned import TableSource


def changed_fields(settings: Any) -> dict[str, Any]:
    """A dataclass's fields that differ from their defaults."""
    values = {field.name: (getattr(settings, field.name), field.default) for field in keywords_of(settings)}
    return {name: v for name, (v, default) in values.items() if type(v) is not type(default) or v != default}


def python_call(function: str, study: Study, keywords: dict[str, Any]) -> str:
    arguments = ["data"]
    if study.options.formula is None and not (study.request.pools_rivals and study.response is None):
        arguments.append("y" if study.response is None else repr(study.response))
    shared = {name: value for name, value in changed_fields(study.options).items() if name != "jobs"}
    arguments += [f"{name}={_written(name, value)}" for name, value in (shared | keywords).items()]
    return f"ms.{function}({', '.join(arguments)})"


def _written(name: str, value: Any) -> str:
    """A literal where one is short and safe to show; else the name of the variable that held the value."""
    if name == "test":
        file = Path(value).name if isinstance(value, str | os.PathLike) else None
        file = ", ".join(Path(path).name for path in value.paths) if isinstance(value, TableSource) else file
        file = origin(value).name if isinstance(value, pd.DataFrame) else file
        return repr(file) if file else name
    if name == "method" and not isinstance(value, str):
        return str(getattr(value, "call", name))
    if isinstance(value, np.generic):
        return repr(value.item())
    if isinstance(value, str | int | float):
        return repr(value)
    if isinstance(value, dict) and all(isinstance(item, str) for item in (*value, *value.values())):
        return repr(value)
    study_roles = ("weights", "frequency", "group", "time")
    literal = isinstance(value, list | tuple) and all(isinstance(item, str | int | float) for item in value)
    return repr(list(value)) if literal and len(value) <= 120 and name not in study_roles else name
