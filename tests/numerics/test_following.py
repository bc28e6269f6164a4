"""Whatever its solver returns, a path keeps only the points that equal scikit-learn's LASSO."""

import numpy as np
from sklearn.linear_model import lasso_path

from modelsel.numerics.paths.following import Stage, follow, is_screened
from tests.support import simulate


def lasso(x, y, l1s):
    return lasso_path(x, y, alphas=l1s / len(y), tol=1e-13, max_iter=100_000)[1].T


def followed(x, y, l1s, spoil=lambda slopes, l1s: slopes):
    def solve(columns, points, start):
        slopes = spoil(lasso(x[:, columns], y, l1s[points]), l1s[points])
        return slopes, slopes

    def judge(columns, slopes):
        return (y - slopes @ x[:, columns].T) @ x, slopes

    stage, path = Stage(np.ones(x.shape[1]), l1s, 0 * l1s), []
    for piece in follow(solve, judge, stage, 1e-6 * l1s, np.zeros(x.shape[1]), len(y)):
        path.append(np.zeros((len(piece.slopes), x.shape[1])))
        path[-1][:, piece.columns] = piece.slopes
    return np.vstack(path)


def test_the_path_ends_before_a_point_that_the_solver_gets_wrong():
    (x, y), l1s = simulate(0, 30, 5), np.geomspace(20, 1, 8)
    found = followed(x, y, l1s, lambda slopes, own: slopes * np.where(own == l1s[5], 1.001, 1)[:, None])
    np.testing.assert_allclose(found, lasso(x, y, l1s[:5]), atol=1e-8)


def test_a_column_that_screening_left_out_still_enters():
    (x, y), l1s = simulate(0, 15, 450), np.geomspace(15, 1, 8)
    expected, promising = lasso(x, y, l1s), np.argsort(-np.abs(y @ x))[:30]
    assert is_screened(450, 15)
    assert np.delete(expected, promising, axis=1).any()
    np.testing.assert_allclose(followed(x, y, l1s), expected, atol=1e-6)
