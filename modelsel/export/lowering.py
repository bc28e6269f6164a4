"""Lower a model to arithmetic, conditions and piecewise polynomials. Every printer starts from this."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from itertools import pairwise
from operator import mul
from typing import Any, cast

import numpy as np
import pandas as pd

from modelsel.design import Calibration, Expression, Fill, Maths, Predictor, Spread, call, indicator_of, inverse_of
from modelsel.design.groups import Groups
from modelsel.design.parts import terms_by_part
from modelsel.errors import InputError
from modelsel.export.nodes import (
    NOTHING,
    Node,
    apply,
    clip,
    column,
    constant,
    interpolated,
    least,
    lookup,
    most,
    pieces,
    total,
)
from modelsel.export.terms import Terms
from modelsel.families import UNBOUNDED
from modelsel.numerics.arrays import Floats
from modelsel.numerics.glm.likelihoods import LARGEST_LOG_MEAN
from modelsel.tables.columns.plan import GAP_LEVEL, Column

_MEANS: dict[str, Callable[[Node], Node]] = {
    "identity": lambda eta: eta,
    "log": lambda eta: apply("exp", clip(eta, -LARGEST_LOG_MEAN, LARGEST_LOG_MEAN)),
    "logit": lambda eta: 1 / (1 + apply("exp", 0 - clip(eta, -LARGEST_LOG_MEAN, LARGEST_LOG_MEAN))),
}
_MEANS["hazard"] = _MEANS["log"]


def _greatest(values: list[Node], labels: Sequence[str]) -> tuple[Node, Node]:
    """The greatest value, and the label of the first that has it. Halving keeps the expressions shallow."""
    if len(values) == 1:
        return values[0], constant(labels[0])
    half = len(values) // 2
    first, first_label = _greatest(values[:half], labels[:half])
    second, second_label = _greatest(values[half:], labels[half:])
    return most(first, second), apply("if", first >= second, first_label, second_label)


def _softmax(family: Any, etas: list[Node]) -> list[Node]:
    top = _greatest(etas, family.levels)[0]
    whole = total(odds := [_MEANS["log"](eta - top) for eta in etas])
    return [own / whole for own in odds]


def _between_cuts(family: Any, etas: list[Node]) -> list[Node]:
    below = [_MEANS["logit"](cut - etas[0]) for cut in family.cuts]
    return [below[0], *(upper - lower for lower, upper in pairwise(below)), 1 - below[-1]]


def _median(family: Any, risk: Node) -> dict[str, Node]:
    """Minus the hazard that halves survival, so that a value on a break belongs to that break's time."""
    known, hazards = family.coarse
    times = np.array([0.0, *known[::-1]])
    time = pieces(needed := -np.log(2) / risk, np.negative(hazards[::-1]), 0 * times, times[:, None])
    chances = {
        name: apply("exp", clip(risk * -hazard, -LARGEST_LOG_MEAN, 0)) for name, hazard in family.hazards_at.items()
    }
    return {"median": apply("if", needed >= -max(hazards, default=0.0), time, NOTHING), **chances}


def _with_class(levels: Sequence[str], chances: list[Node]) -> dict[str, Node]:
    likeliest = _greatest(chances, levels)[1]
    return {"class": likeliest} | {f"p_{level}": chance for level, chance in zip(levels, chances, strict=True)}


_CHANCES = {"softmax": _softmax, "cumulative": _between_cuts}
_FURTHER: dict[str, Callable[[Any, Node], dict[str, Node]]] = {
    "logit": lambda family, chance: {"class": apply("if", chance > family.threshold, *family.levels[::-1])},
    "hazard": _median,
}


def with_numbered_groups(model: Predictor) -> Predictor:
    """Labels that are all short whole numbers are read as numbers, so that 001 finds the group 1 in any program."""
    keys = model.groups.keys if model.groups else {}
    numbered = {
        name: Column()
        for name, labels in keys.items()
        if name not in model.encoder.inputs
        and all(re.fullmatch(r"[0-9]{1,15}", label) for label in labels)
        and len(set(map(int, labels))) == len(set(labels))
    }
    return replace(model, plan=replace(model.plan, columns={**model.plan.columns, **numbered}))


class Lowered:
    """The twin of `Predictor.predict_interval`."""

    def __init__(self, model: Predictor) -> None:
        if any(step.kind != "fill" for step in model.encoder.steps):
            raise InputError(
                "This model treats or compresses whole spectra, which only modelsel predict can do. A LASSO or PLS "
                "model with no preprocessing can be exported."
            )
        self.model, fill = model, model.encoder.fill
        self.texts = {name for name in model.inputs if model.plan[name].kind == "text"}
        self.given = {name: column(name) for name in model.inputs}
        for name in model.inputs:
            for code in model.plan[name].missing:
                self.given[name] = apply("if", apply("==", self.given[name], code), NOTHING, self.given[name])
        self.known = {
            name: _or_else(x, GAP_LEVEL) if model.plan[name].has_gap_level else x for name, x in self.given.items()
        }
        for name, ends in fill.fences.items() if fill else ():
            self.known[name] = apply("if", apply("==", x := self.known[name], clip(x, *ends)), x, NOTHING)
        self.terms = Terms(model.encoder, self.known | (self._filled(fill) if fill else {}), self.texts)

    def _filled(self, fill: Fill) -> dict[str, Node]:
        filled = {name: _or_else(self.known[name], guess) for name, guess in (fill.means | fill.modes).items()}
        for name, regression in fill.regressions.items():
            donors, table = [self.known[donor] for donor in regression["donors"]], np.array(regression["coefficients"])
            for place, donor in enumerate(regression["donors"]):
                for code in fill.codes.get(donor, ()):
                    donors[place] = apply("if", apply("==", donors[place], code), NOTHING, donors[place])
            pattern = total([apply("missing", x) for x in donors], -(2.0 ** np.arange(len(donors))), len(table) - 1)
            start, *slopes = (lookup(pattern, range(len(table)), values) for values in table.T)
            guess = total([start, *(slope * _or_else(x, 0) for slope, x in zip(slopes, donors, strict=True))])
            filled[name] = _or_else(self.known[name], clip(guess, *fill.limits.get(name, (None, None))))
        return filled | {indicator_of(n): apply("missing", self.known[n]) * on for n, on in fill.indicators.items()}

    @cached_property
    def etas(self) -> list[Node]:
        """The linear predictors, of which only a multinomial model has several."""
        model, etas, count = self.model, [], self.model.family.outputs
        for output, intercept in enumerate(np.ravel(model.intercept)):
            linear = clip(self.terms.summed(intercept, model.slopes.reshape(-1, count)[:, output]), *model.limits)
            if tail := model.tail:
                beyond = clip(linear - tail.start, 0, None)
                linear = clip(linear, None, tail.start) + apply("ln", 1 + tail.slope * beyond)
            parts = [linear, *map(self.terms.value, model.encoder.offsets)]
            parts += self._of_groups(model.groups, output) if model.groups else []
            etas.append(total(parts) if len(parts) > 1 else parts[0])
        return etas

    @cached_property
    def fitted(self) -> Node:
        """The mean, on the scale that was fitted."""
        return clip(_MEANS[self.model.family.link_name](self.etas[0]), *self.model.fitted_bounds)

    def _of_groups(self, groups: Groups, output: int) -> list[Node]:
        place = self.group if groups is self.model.groups else self._place_among(groups)
        intercepts = groups.intercepts.reshape(len(groups.intercepts), -1)[:, output]
        parts = [lookup(place, range(len(intercepts)), intercepts, 0.0)]
        for name, slopes in groups.slopes.items():
            parts.append(lookup(place, range(len(slopes)), slopes, 0.0) * self.terms.value({"column": name}))
        if seasons := groups.seasons:
            season = self.terms.value(call(seasons.cycle, {"column": seasons.column}))
            cell = place * seasons.effects.shape[1] + season
            parts.append(lookup(cell, range(seasons.effects.size), seasons.effects.ravel(), 0.0))
        return parts + (self._of_groups(groups.inner, output) if groups.inner else [])

    @cached_property
    def group(self) -> Node:
        return self._place_among(cast(Groups, self.model.groups))

    def _place_among(self, groups: Groups) -> Node:
        """The place of the row's group, or −1 for a new one. Each column narrows down the places that are left."""
        place, known = None, np.zeros(len(groups.intercepts), dtype=np.intp)
        for name, (codes, values) in zip(groups.keys, groups.coded, strict=True):
            keys = values if name in self.texts else map(float, values)
            own = _or_else(lookup(self.given[name], keys, range(len(values)), -1.0), -1)
            known, pairs = pd.factorize(known * (len(values) + 1) + codes)
            place = (
                own
                if place is None
                else lookup(place * (len(values) + 1) + own, pairs.tolist(), range(len(pairs)), -1.0)
            )
        return cast(Node, place)

    def outputs(self, level: float | None) -> dict[str, Node]:
        """Under the names of `predict`'s columns."""
        model, back = self.model, self.model.back
        link = model.family.link_name
        if link in _CHANCES:
            return _with_class(model.family.levels, _CHANCES[link](model.family, self.etas))
        if link in _FURTHER:
            return {"prediction": self.fitted} | _FURTHER[link](model.family, self.fitted)
        own = fitted = {"prediction": self.fitted} | (self._interval(level) if level and model.intervals else {})
        if back is not None:
            means = [_undone(back.expression, self.fitted + shift) for shift in back.shifts]
            own = {"prediction": total(means, [1 / len(means)] * len(means))}
            own |= _span(back.expression, fitted["lower"], fitted["upper"]) if "lower" in fitted else {}
        own = {name: clip(value, *model.bounds) for name, value in own.items()}
        if back is None or model.predicts_back:
            return own
        return fitted | {f"original_{name}".removesuffix("_prediction"): value for name, value in own.items()}

    def parts(self) -> dict[str, Node]:
        """The terms' and the groups' parts, under the names of `explain`'s columns."""
        model = self.model
        family = model.family
        owners = model.encoder.structure().term_of_column
        found = {}
        for output, slopes in enumerate(model.slopes.reshape(-1, family.outputs).T):
            for name, terms in terms_by_part(model.encoder).items():
                own = np.isin(owners, terms)
                part = self.terms.summed(float(-model.centre[own] @ slopes[own]), slopes, terms)
                found[family.of_output(f"effect_{name}", output)] = part
            if model.groups:
                name = family.of_output(f"effect_{':'.join(model.groups.keys)}", output)
                found[name] = total([*self._of_groups(model.groups, output), *filter(None, [found.get(name)])])
        return found

    def survival(self, time: Node) -> Node:
        """At any time that the rows were followed to."""
        family = cast(Any, self.model.family)
        hazards = np.array([0.0, *family.hazards])
        chance = apply("exp", 0 - self.fitted * pieces(time, family.times, 0 * hazards, hazards[:, None]))
        return apply("if", (time >= 0) & (time <= family.follow_up), chance, NOTHING)

    def is_unusual(self) -> Node | None:
        """Whether the row lies far from the cloud of training rows."""
        if (domain := self.model.domain) is None or (cloud := domain.cloud) is None:
            return None
        scaled = [(self.given[n] - c) / s for n, c, s in zip(domain.columns, cloud.centre, cloud.scales, strict=True)]
        scores = [total(scaled, component) ** 2 for component in cloud.components]
        off = clip(total([x**2 for x in scaled]) - total(scores), 0, None)
        return total([*scores, off], np.append(cloud.spreads, cloud.rest) ** -2) > domain.radius**2

    def _interval(self, level: float) -> dict[str, Node]:
        ends, groups = self._of_a_new_group(level), self.model.groups
        if groups and groups.intervals:
            known = self._calibrated(groups.intervals, level)
            ends = apply("if", self.group < 0, ends[0], known[0]), apply("if", self.group < 0, ends[1], known[1])
        return dict(zip(("lower", "upper"), ends, strict=True))

    def _of_a_new_group(self, level: float) -> tuple[Node, Node]:
        intervals, fitted = self.model.intervals, self.fitted
        if isinstance(intervals, Calibration):
            return self._calibrated(intervals, level)
        assert intervals is not None
        variance = intervals.sigma**2 + _squared_error(self.terms.matrix(), intervals.centre, intervals.factor)
        margin = apply("sqrt", variance) * intervals.multiples(level)[1]
        return fitted - margin, fitted + margin

    def _calibrated(self, found: Calibration, level: float) -> tuple[Node, Node]:
        fitted, roots = self.fitted, found.roots
        centre = fitted if roots is None else apply("sqrt", fitted + roots[0])
        size = reduce(mul, map(self._spread, found.spreads), interpolated(centre, found.knots, found.scales))
        middle = centre + interpolated(centre, found.knots, found.shifts)
        filling = total([apply("missing", self.known[name]) for name in found.gaps], found.gaps.values())
        (lower, upper), (only_lower, only_upper) = (
            (
                least(middle - apply("sqrt", total([size**2, filling], [low**2, normal**2])), centre),
                most(middle + apply("sqrt", total([size**2, filling], [high**2, normal**2])), centre),
            )
            for low, high, normal in found.multiples(level)
        )
        if rate := found.rate:
            x = self.terms.matrix()
            variance = _squared_error([x[column] for column in rate.columns], rate.centre, rate.factor)
            margin = apply("sqrt", rate.dispersion + fitted * variance) * (found.multiples(level)[0][2] / 2)
            lower = least(lower, centre - margin)
            upper = most(upper, centre + margin)
        if roots is not None:
            lower, upper = apply("ceil", clip(lower, 0, None) ** 2 - roots[1]), apply("floor", upper**2 - roots[1])
            return least(lower, apply("floor", fitted)), most(upper, apply("ceil", fitted))
        if found.piles == UNBOUNDED:
            return lower, upper
        at_floor, at_ceiling = lower <= max(found.piles[0], -1e300), upper >= min(found.piles[1], 1e300)
        lower = apply("if", at_ceiling > at_floor, only_lower, lower)
        return lower, apply("if", at_floor > at_ceiling, only_upper, upper)

    def _spread(self, spread: Spread) -> Node:
        x = self.known[spread.column]
        curve, places = (lookup, spread.levels) if spread.levels else (interpolated, spread.knots)
        return _or_else(curve(x, places, spread.factors), spread.otherwise)


def _squared_error(x: list[Node], centre: Floats, factor: Floats) -> Node:
    """‖factor · [1, x − centre]‖²."""
    return total([total(x, row[1:], row[0] - row[1:] @ centre) ** 2 for row in factor if row.any()])


def _or_else(x: Node, otherwise: object) -> Node:
    return apply("if", apply("missing", x), otherwise, x)


def _undone(expression: Expression, value: Node) -> Node:
    maths = Maths(partial(apply, "exp"), partial(apply, "ln"), lambda x: clip(x, 0, None))
    return cast(Node, inverse_of(expression, value, maths))


def _span(expression: Expression, lower: Node, upper: Node) -> dict[str, Node]:
    """As `BackTransform.span`."""
    first, middle, last = (_undone(expression, value) for value in (lower, (lower + upper) / 2, upper))
    low, high = least(first, last), most(first, last)
    is_broken = (middle < low) | (middle > high)
    return {"lower": apply("if", is_broken, high, low), "upper": apply("if", is_broken, NOTHING, high)}
