"""The error again, without what distorts it: predictors that restate the response, and far responses."""

from dataclasses import replace

import numpy as np

from modelsel.notes import Note
from modelsel.phrases import figure, listed
from modelsel.scoring.nested import nested
from modelsel.structure.leaks import without_columns
from modelsel.study import Candidate, Study


def leak_notes(study: Study, candidate: Candidate, leaks: list[str]) -> list[Note]:
    if not leaks:
        return []
    they, verb = ("them", "restate") if len(leaks) > 1 else ("it", "restates")
    encoder = without_columns(candidate.encoder or study.design.encoder, leaks)
    fair = replace(candidate, encoder=encoder) if encoder.terms else None
    [found] = nested(study, [fair or candidate])
    score = found.score if fair else found.baseline
    text = (
        f"{listed(leaks)} {verb} {study.design.response.label}, which makes any model look better than it is."
        f"{_without(they, found.metric.label, score)} Unless you will know {they} before the response, leave {they} "
        "out with --exclude."
    )
    return [Note("leak", text, columns=leaks, score=score)]


def far_notes(study: Study, candidate: Candidate) -> list[Note]:
    if (far := study.far_responses) is None:
        return []
    found = candidate.run(study.without_responses(far.values)).assessment
    they = "them" if len(far.values) > 1 else "it"
    error = _without(they, found.metric.label, found.score)
    text = f"{far.description} Every row is used.{error} To leave {they} out, give --wild missing."
    return [Note("far-response", text, cells=far.description, error=error, score=found.score)]


def _without(they: str, metric: str, score: float) -> str:
    return f" Without {they}, the {metric} is {figure(score)}." if np.isfinite(score) else ""
