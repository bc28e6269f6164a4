"""Test that each term acts alike at all times, or at all the cuts between classes."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from modelsel.design import columns_of
from modelsel.families.joint import JointFamily
from modelsel.numerics.checks.screening import standard_scores
from modelsel.study import Choice

MOST_TESTED = 12
# Past this many columns, the largest terms are each tested as their fitted sum.
MOST_COLUMNS = 60


def proportionality(choice: Choice) -> pd.DataFrame | None:
    """For the largest terms. With no penalty a term has a degree of freedom for each column, as in R's cox.zph. A
    shrunken term's columns were not fitted freely, so it has one, for its sum."""
    family = choice.distribution
    if not isinstance(family, JointFamily) or family.eta_shape or not choice.slopes.any():
        return None
    design = choice.rows.design
    encoder = design.encoder
    names = [" × ".join(columns_of(*(encoder.variables[k].expression for k in t.variables))) for t in encoder.terms]
    sources = np.repeat(names, np.diff(encoder.starts))
    sums = pd.DataFrame((design.x * choice.slopes).T).groupby(sources).sum()
    tested = sums.std(axis=1).loc[lambda sizes: sizes > 0].nlargest(MOST_TESTED).index
    used = np.flatnonzero(np.isin(sources, tested) & (choice.slopes != 0))
    if choice.estimate and len(used) <= MOST_COLUMNS:
        x = design.x[:, used]
        owners = tested.get_indexer(sources[used])
    else:
        x = sums.loc[tested].to_numpy().T
        owners = np.arange(len(tested))
    found = family.drift(design.outcomes(), choice.linear.eta(design), standard_scores(x).T, owners)
    if found is None or not found[1].any():
        return None
    statistics, freedom = found
    return pd.DataFrame({"term": tested, "statistic": statistics, "df": freedom, "p": chdtrc(freedom, statistics)})
