"""Every analysis, a line each. Its command, function, place in `--methods` and contract tests follow from that line.

Nothing here imports a numerical library, so that `modelsel --help` is quick.
"""

from importlib import import_module
from typing import Any, NamedTuple


class Entry(NamedTuple):
    command: str
    function: str
    home: str
    summary: str

    def load(self) -> Any:
        """The `Analysis` class, whose fields are the command's flags and the function's keywords."""
        module, _, name = self.home.rpartition(".")
        return getattr(import_module(f"modelsel.{module}"), name)


# Among methods that are equally good and equally large, the earlier is the plainer.
CATALOGUE = [
    Entry("report", "analyse", "evaluation.overview.Overview", "Every analysis that suits the table, on one page."),
    Entry("compare", "compare", "evaluation.compare.Compare", "Which method or formula predicts best on new rows."),
    Entry("fit", "fit", "methods.stated.fit.Fit", "One model, fixed in advance, with intervals and tests."),
    Entry("effect", "effect", "methods.stated.effect.Effect", "One coefficient, valid after choosing its controls."),
    Entry("confirm", "confirm", "methods.stated.confirm.Confirm", "Which terms matter, valid after selection."),
    Entry("degree", "degree_sweep", "methods.degree.sweep.DegreeSweep", "The degree of a polynomial in the first -x."),
    Entry("stepwise", "stepwise", "methods.stepwise.Stepwise", "Add and drop terms one at a time, as stepAIC does."),
    Entry("subset", "best_subset", "methods.subset.BestSubset", "The best model of each size."),
    Entry("ridge", "ridge", "methods.penalised.variants.Ridge", "The ridge path, with a cross-validated penalty."),
    Entry("lasso", "lasso", "methods.penalised.variants.Lasso", "The exact LASSO path, likewise."),
    Entry("enet", "elastic_net", "methods.penalised.variants.ElasticNet", "The exact elastic-net path, likewise."),
    Entry("relaxed", "relaxed_lasso", "methods.penalised.variants.RelaxedLasso", "The relaxed LASSO."),
    Entry("adaptive", "adaptive_lasso", "methods.penalised.variants.AdaptiveLasso", "The adaptive LASSO."),
    Entry("robust", "robust", "methods.robust.Robust", "An MM-estimate, which outliers cannot pull."),
    Entry("pls", "pls", "methods.components.PartialLeastSquares", "Partial least squares."),
    Entry("pcr", "pcr", "methods.components.PrincipalComponents", "Principal-component regression."),
    Entry("additive", "additive", "methods.additive.selector.Additive", "A curve for each predictor, and a few pairs."),
    Entry("spectral", "spectral", "methods.spectral.selector.Spectral", "Calibrate on spectra, with their form tuned."),
    Entry("stability", "stability", "evaluation.stability.Bootstrap", "How often each term is chosen on resamples."),
]
BY_COMMAND = {entry.command: entry for entry in CATALOGUE}
BY_FUNCTION = {entry.function: entry for entry in CATALOGUE}
