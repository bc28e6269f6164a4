"""The checksum and the Python call that let a reader make a result again."""

import hashlib
import os
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from modelsel.study.study import Study
from modelsel.tables import origin


def checksum(study: Study) -> str:
    """SHA-256 of the file or, for data from memory, of the values that were modelled."""
    if study.origin.sha256:
        return study.origin.sha256
    digest = hashlib.sha256(np.ascontiguousarray(study.design.y).data)
    digest.update(np.ascontiguousarray(study.design.x).data)
    return digest.hexdigest()


def changed_fields(settings: Any) -> dict[str, Any]:
    """A dataclass's fields that differ from their defaults."""
    values = {field.name: (getattr(settings, field.name), field.default) for field in fields(settings) if field.repr}
    return {name: v for name, (v, default) in values.items() if type(v) is not type(default) or v != default}


def python_call(function: str, study: Study, keywords: dict[str, Any]) -> str:
    arguments = ["data"]
    if study.options.formula is None:
        arguments.append("y" if study.response is None else repr(study.response))
    shared = {name: value for name, value in changed_fields(study.options).items() if name != "jobs"}
    arguments += [f"{name}={_written(name, value)}" for name, value in (shared | keywords).items()]
    return f"ms.{function}({', '.join(arguments)})"


def _written(name: str, value: Any) -> str:
    """A literal where one is short and safe to show; else the name of the variable that held the value."""
    if name == "test":
        file = Path(value).name if isinstance(value, str | os.PathLike) else None
        file = origin(value).name if isinstance(value, pd.DataFrame) else file
        return repr(file) if file else name
    if name == "method" and not isinstance(value, str):
        return str(value.call)
    if isinstance(value, np.generic):
        return repr(value.item())
    if isinstance(value, str | int | float):
        return repr(value)
    literal = isinstance(value, list | tuple) and all(isinstance(item, str | int | float) for item in value)
    return repr(list(value)) if literal and len(value) <= 120 and name not in ("weights", "group", "time") else name
