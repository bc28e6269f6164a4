"""Whether one part of a fitted model is needed once the others may make up for it."""

import numpy as np
from scipy.special import fdtrc

from modelsel.numerics.arrays import Floats, Indices


def chance_of_no_part(
    part: Floats,
    controls: Floats,
    slopes: Floats,
    information: Floats,
    clusters: Indices,
    freedom: int,
    has_dispersion: bool,
) -> float:
    """The p-value of `part` in one weighted step from the fit, where `slopes` and `information` are the rows' first and
    second derivatives. Of the classic and the clustered variance it takes the larger. The part was fitted to these
    rows, at a cost of `freedom` degrees."""
    roots = np.sqrt(np.maximum(information, 1e-12 * information.max()))
    basis = np.column_stack([np.ones(len(part)), controls - controls.mean(axis=0)]) * roots[:, None]
    basis /= np.linalg.norm(basis, axis=0) + 1e-300
    both = np.column_stack([roots * part, roots * part + slopes / roots])
    solution, _, rank, _ = np.linalg.lstsq(basis, both, rcond=1e-9)
    own, response = (both - basis @ solution).T
    spare, count = len(part) - rank - freedom, len(np.unique(clusters))
    if min(spare, count - 1, freedom) < 1 or own @ own <= 1e-12 * np.var(part) * (roots @ roots) or own @ response <= 0:
        return 1.0
    errors = response - own * (own @ response) / (own @ own)
    clustered = np.sum(np.bincount(clusters, own * errors) ** 2) * count / (count - 1) * len(part) / spare
    variance = max(clustered, own @ own * (errors @ errors / spare if has_dispersion else 1), 1e-300)
    return float(fdtrc(freedom, min(spare, count - 1), (own @ response) ** 2 / variance / freedom))
