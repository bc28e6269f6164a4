"""Open a saved model. Older formats are migrated, and every file is checked."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import FUNCTIONS, BackTransform, Cloud, Domain, Encoder, Term, Variable, expressions, inverse_of
from modelsel.design.calendar import LEVELS
from modelsel.design.groups import Groups, Seasons
from modelsel.design.intervals import Calibration, Intervals, NormalTheory, RateError, Spread
from modelsel.design.response import Tail
from modelsel.design.steps import STEPS
from modelsel.design.training import Profile, Training
from modelsel.errors import InputError
from modelsel.export.model import FORMAT, VERSION, Document, Model
from modelsel.families import Bounds, Family, kind_named
from modelsel.limits import MAX_LEVELS
from modelsel.tables import Column, Plan


def _from_version_1(document: Document) -> Document:
    """Gaussian models, with no steps, intervals or training ranges. Of a reading plan they knew only the factors."""
    has_na = any("NA" in (variable["levels"] or ()) for variable in document["variables"])
    columns = dict.fromkeys(document["layouts"][0], Column("unknown"))
    columns |= dict.fromkeys(_texts(document["text_columns"]), Column("text", literal=("NA",) if has_na else ()))
    return document | {
        "version": 2,
        "variables": [variable | {"unseen": []} for variable in document["variables"]],
        "plan": Plan(columns).to_document(),
        "steps": [],
        "offsets": [],
        "family": {"name": "gaussian", "levels": []},
        "back": None,
        "predicts_back": False,
        "intervals": None,
        "domain": None,
    }


def _from_version_2(document: Document) -> Document:
    """No possible range. An error's size followed the prediction alone, and counts were on Anscombe's scale."""
    intervals, domain = document["intervals"], document["domain"]
    if intervals is not None and intervals["kind"] == "calibrated":
        roots = [3 / 8, 3 / 8] if intervals.pop("counts") else None
        shifts = [0.0] * len(intervals["knots"])
        intervals |= {"shifts": shifts, "roots": roots, "spreads": [], "gaps": {}, "piles": [None, None]}
    if domain is not None:
        del domain["floor"], domain["ceiling"]
        domain["response"] = [None, None]
    return document | {"version": 3, "bounds": [None, None], "limits": [None, None], "groups": None}


def _from_version_3(document: Document) -> Document:
    """No tail, no record of the training rows, and no error in a count's rate. Dates were moved to UTC."""
    for column in document["plan"]["columns"].values():
        if column.get("kind") in ("date", "unknown"):
            column["in_utc"] = True
    return document | {"version": 4, "tail": None, "training": None}


_MIGRATIONS = {1: _from_version_1, 2: _from_version_2, 3: _from_version_3}


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open a model that `--save` or `result.save` wrote, in this release or an earlier one.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    Model
    """
    try:
        document = json.loads(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a saved model: it is not JSON. Write one with --save.") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not a saved model. Write one with --save; the output of --json is not one.")
    if document.get("version") not in (*_MIGRATIONS, VERSION):
        raise InputError(
            f"{path} has model format version {document.get('version')!r}, and this modelsel reads up to version "
            f"{VERSION}. Upgrade modelsel to open it."
        )
    try:
        while document["version"] != VERSION:
            document = _MIGRATIONS[document["version"]](document)
        return _tried(_model_of(document))
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        raise InputError(f"The model file {path} is damaged ({error}).") from error


def _model_of(document: Document) -> Model:
    encoder = _encoder_of(document)
    slopes = _numbers([value for term in document["terms"] for value in term["coefficients"]])
    family = _family_of(document["family"])
    intercepts = np.atleast_1d(_numbers(document["intercept"] or 0.0))
    intercept, slopes = family.from_outputs(intercepts, slopes.reshape(-1, family.outputs))
    if (
        intercepts.shape != (family.outputs,)
        or len(slopes) != encoder.starts[-1]
        or len(encoder.column_names) != len(slopes)
    ):
        raise ValueError("its coefficients do not match its terms")
    layouts = [_texts(layout) for layout in document["layouts"]]
    back, intervals, domain = document["back"], document["intervals"], document["domain"]
    if document["predicts_back"] and not back:
        raise ValueError("it lacks the response's transform")
    return Model(
        str(document["method"]),
        str(document["response"]),
        encoder,
        intercept,
        slopes,
        layouts,
        Plan.from_document(document["plan"]),
        family,
        None if back is None else BackTransform(_checked(back["expression"]), _numbers(back["shifts"]).tolist()),
        bool(document["predicts_back"]),
        _bounds_of(document["bounds"]),
        None if intervals is None else _intervals_of(intervals),
        None if domain is None else _domain_of(domain),
        _bounds_of(document["limits"]),
        document["groups"] and _groups_of(**document["groups"]),
        None if document["tail"] is None else Tail(**_numeric_fields(document["tail"])),
        document["training"] and _training_of(document["training"], len(slopes), encoder.inputs),
    )


def _training_of(fields: Document, width: int, inputs: list[str]) -> Training:
    profiles = {
        name: Profile(
            _numbers(own["cuts"]).tolist(),
            _texts(own["levels"]),
            _numbers(own["shares"]).tolist(),
            float(own["missing"]),
        )
        for name, own in fields["profiles"].items()
    }
    is_whole = all(len(own.shares) == len(own.cuts) + len(own.levels) for own in profiles.values())
    if len(fields["centre"]) != width or not is_whole or not profiles.keys() <= set(inputs) or fields["units"] < 1:
        raise ValueError("its record of the training rows does not match its terms")
    return Training(
        _checked(fields["response"]),
        Plan.from_document(fields["plan"]),
        fields["weights"] and str(fields["weights"]),
        int(fields["units"]),
        bool(fields["is_independent"]),
        _numbers(fields["centre"]),
        {name: [float(value), float(error)] for name, (value, error) in fields["promised"].items()},
        profiles,
        bool(fields["counts_cases"]),
    )


def _groups_of(
    keys: Document,
    intercepts: Any,
    intervals: Document | None,
    slopes: Document | None = None,
    inner: Any = None,
    seasons: Any = None,
) -> Groups:
    own = {str(name): _numbers(values) for name, values in (slopes or {}).items()}
    if {len(values) for values in (*keys.values(), *own.values())} != {len(intercepts)}:
        raise ValueError("its groups do not match their intercepts")
    names = {name: _texts(values) for name, values in keys.items()}
    calibration = None if intervals is None else _calibration_of(intervals)
    seasons = seasons and Seasons(str(seasons["column"]), seasons["cycle"], _numbers(seasons["effects"]))
    if seasons and seasons.effects.shape != (len(intercepts), len(LEVELS[seasons.cycle])):
        raise ValueError("its groups do not match their seasons")
    return Groups(names, _numbers(intercepts), calibration, own, inner and _groups_of(**inner), seasons)


def _family_of(fields: Document) -> Family:
    kind, levels = kind_named(fields.pop("name")), tuple(_texts(fields.pop("levels")))
    own = {
        name: value if isinstance(value, str) else _numbers(value).tolist()
        for name, value in fields.items()
        if name != "statuses"
    }
    own |= {"statuses": _texts(fields["statuses"])} if "statuses" in fields else {}
    return kind(levels, **{name: tuple(value) if isinstance(value, list) else value for name, value in own.items()})


def _encoder_of(document: Document) -> Encoder:
    variables = []
    for v in document["variables"]:
        if not 1 <= v["width"] <= MAX_LEVELS:
            raise ValueError(f"{v['label']!r} is not a variable")
        levels = None if v["levels"] is None else tuple(_texts(v["levels"]))
        unseen = tuple(_texts(v["unseen"]))
        variables.append(Variable(str(v["label"]), _checked(v["expression"]), levels, int(v["width"]), None, unseen))
    terms = [_term_of(term, len(variables)) for term in document["terms"]]
    steps = [STEPS[step.pop("kind")](**step) for step in document["steps"]]
    return Encoder(variables, terms, document["intercept"] is not None, steps, list(map(_checked, document["offsets"])))


def _term_of(fields: Document, variables: int) -> Term:
    term = Term(str(fields["name"]), tuple(fields["variables"]), tuple(fields["every_level"]))
    are_places = all(type(member) is int and 0 <= member < variables for member in term.variables)
    if not (are_places and all(type(every) is bool for every in term.every_level)):
        raise ValueError(f"{term.name!r} is not a term")
    return term


def _bounds_of(ends: list[float | None]) -> Bounds:
    """JSON has no infinity, so an open end is null."""
    low, high = (none if end is None else float(end) for end, none in zip(ends, (-np.inf, np.inf), strict=True))
    if not low <= high:
        raise ValueError("a range ends before it starts")
    return low, high


def _intervals_of(fields: Document) -> Intervals:
    if (kind := fields.pop("kind")) == NormalTheory.kind:
        return NormalTheory(**_numeric_fields(fields))
    if kind != Calibration.kind:
        raise ValueError("its intervals are of an unknown kind")
    return _calibration_of(fields)


def _calibration_of(fields: Document) -> Calibration:
    roots, gaps = fields.pop("roots"), {name: float(_numbers(v)) for name, v in fields.pop("gaps").items()}
    spreads = [
        Spread(str(spread.pop("column")), levels=_texts(spread.pop("levels")), **_numeric_fields(spread))
        for spread in fields.pop("spreads")
    ]
    roots, piles = None if roots is None else tuple(_numbers(roots)), _bounds_of(fields.pop("piles"))
    rate = fields.pop("rate", None)
    rate = rate and RateError(np.array(rate.pop("columns"), dtype=np.intp), **_numeric_fields(rate))
    return Calibration(roots=roots, spreads=spreads, gaps=gaps, piles=piles, rate=rate, **_numeric_fields(fields))


def _domain_of(fields: Document) -> Domain:
    columns, response, cloud = _texts(fields.pop("columns")), _bounds_of(fields.pop("response")), fields.pop("cloud")
    cloud = None if cloud is None else Cloud(**_numeric_fields(cloud))
    return Domain(columns, response=response, cloud=cloud, **_numeric_fields(fields))


def _checked(expression: expressions.Expression) -> expressions.Expression:
    for part in expressions.parts(expression):
        if "value" not in part and not isinstance(part.get("column"), str) and part["call"] not in FUNCTIONS:
            raise ValueError(f"it calls {part['call']!r}, which is not a listed function")
    if not expressions.columns_of(expression):
        raise ValueError("an expression reads no column")
    return expression


def _numbers(values: Any) -> Any:
    array = np.array(values, dtype=np.float64)
    if not np.isfinite(array).all():
        raise ValueError("a value that should be a number is not")
    return array


def _numeric_fields(fields: Document) -> Document:
    return {name: value if isinstance(value, int) else _numbers(value)[()] for name, value in fields.items()}


def _texts(values: Any) -> list[str]:
    if not isinstance(values, list):
        raise TypeError("a list of names is not a list")
    return [str(value) for value in values]


def _tried(model: Model) -> Model:
    """Run every part once on made-up rows, so that a damaged file is refused now and not in mid-prediction."""
    names = model.inputs
    if not model.layouts or not all(set(model.encoder.inputs) <= set(layout) for layout in model.layouts):
        raise ValueError("its layouts lack a predictor")
    text = {name for name in names if model.plan[name].kind == "text"}
    columns = {name: pd.Categorical(["1", None]) if name in text else [1.0, np.nan] for name in names}
    table = pd.DataFrame(columns, range(2))
    with np.errstate(all="ignore"):
        x = model.encoder.encode(table)
        model.fitted(table)
        if model.groups and model.groups.intervals:
            model.groups.intervals.bounds(np.ones(2), x, table, 0.5)
        model.family.columns(model.family.at_one_eta(9.0, 2))
        if model.intervals is not None:
            model.intervals.bounds(x @ model.slopes, x, table, 0.5)
            model.intervals.caveat(0.5)
        if model.domain is not None:
            model.domain.outside(table)
        if model.back is not None and (inverse_of(model.back.expression, np.ones(2)) is None or not model.back.shifts):
            raise ValueError("the response's transform cannot be undone")
        if model.back is not None:
            model.back.mean(np.ones(2))
    return model
