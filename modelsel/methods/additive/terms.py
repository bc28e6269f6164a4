"""Between a design's terms and the additive model's blocks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from modelsel.design import Design, Encoder, Term, Variable, call
from modelsel.numerics.additive.blocks import Block, Kind, Margin, Predictor
from modelsel.numerics.additive.splines import Spline
from modelsel.numerics.arrays import Indices


def predictors_of(design: Design) -> list[Predictor]:
    """A predictor for each term. One that the user has shaped, such as poly(x, 2) or a:b, is taken as given."""
    encoder = design.encoder
    time = None if design.times_by is None else design.times_by.name
    return [
        Predictor(number, slice(*encoder.starts[number : number + 2]), kind_of(encoder, number), kept, name == time)
        for number, (name, kept) in enumerate(zip(encoder.term_names, design.structure.kept.tolist(), strict=True))
    ]


def kind_of(encoder: Encoder, term: int) -> Kind:
    first, *others = (encoder.variables[k] for k in encoder.terms[term].variables)
    return "given" if others or first.width > 1 else "number" if first.levels is None else "factor"


def with_blocks(encoder: Encoder, blocks: Sequence[Block]) -> tuple[Encoder, list[int]]:
    """The encoder with a term added for each curve and pair, and each block's term."""
    variables, terms, places = list(encoder.variables), list(encoder.terms), []
    made: dict[tuple[int, Spline | None], int] = {}

    added: dict[tuple[int, ...], int] = {}  # the classes of a response share their bases

    def variable_of(margin: Margin, is_curve: bool) -> int:
        member, spline = encoder.terms[margin.predictor.number].variables[0], margin.spline
        if spline is not None and (member, spline) not in made:
            own, made[member, spline] = variables[member], len(variables)
            basis = call("smooth", own.expression, knots=list(spline.knots), degree=spline.degree, held=spline.held)
            variables.append(Variable(f"{'s' if is_curve else 't'}({own.label})", basis, None, spline.width))
        return made.get((member, spline), member)

    for block in blocks:
        if (block.is_pair or block.is_curve) and block.predictors not in added:
            added[block.predictors] = len(terms)
            name = f"s({', '.join(encoder.term_names[k] for k in block.predictors)})"
            every_level = tuple(margin.spline is None for margin in block.margins)
            terms.append(
                Term(name, tuple(variable_of(margin, block.is_curve) for margin in block.margins), every_level)
            )
        places.append(added[block.predictors] if block.is_pair or block.is_curve else block.predictors[0])
    return replace(encoder, variables=variables, terms=terms), places


def columns_of(encoder: Encoder, terms: Sequence[int]) -> Indices:
    return np.array([column for t in terms for column in range(encoder.starts[t], encoder.starts[t + 1])], np.intp)
