# Written by modelsel.methods.signatures, from the fields that declare the options.
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from numpy.typing import ArrayLike

from modelsel.evaluation.compare import Comparison
from modelsel.evaluation.stability import Stability
from modelsel.methods.additive.result import AdditiveResult
from modelsel.methods.components import ComponentsResult, PartialLeastSquaresResult
from modelsel.methods.degree.result import DegreeResult
from modelsel.methods.penalised.procedure import PenalisedResult
from modelsel.methods.robust import RobustResult
from modelsel.methods.spectral.result import SpectralResult
from modelsel.methods.stated.confirm import ConfirmResult
from modelsel.methods.stated.effect import EffectResult
from modelsel.methods.stated.fit import FitResult
from modelsel.methods.stepwise import StepwiseResult
from modelsel.methods.subset import SubsetResult
from modelsel.results.presented import Presented

def analyse(
    data: Any,
    response: Any = None,
    *,
    methods: str | Sequence[Any] | Mapping[str, Any] | None = None,
    models: str | Sequence[Any] | Mapping[str, Any] | None = None,
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> list[Presented]:
    """The comparison first, then the methods that won, were asked for or are always shown, and then the stability of
    the
    best method that selects.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    methods : str or Sequence[Any] or Mapping[str, Any], optional
        Default: all that suit the table. Also NAME-log and NAME-tweedie.
    models : str or Sequence[Any] or Mapping[str, Any], optional
        A formula of your own to compare.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    list[Presented]
    """

def compare(
    data: Any,
    response: Any = None,
    *,
    methods: str | Sequence[Any] | Mapping[str, Any] | None = None,
    models: str | Sequence[Any] | Mapping[str, Any] | None = None,
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> Comparison:
    """Rerun each whole procedure, tuning included, inside the same outer folds, and recommend one.

    `methods` holds names, earlier results (with their settings and terms) and scikit-learn estimators. `models` holds
    formulas, or results of `fit` or statsmodels that were made from one. Either is a list, or a dict by label.
    The intercept-only model always takes part, and so does the full model unless there are `models`.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    methods : str or Sequence[Any] or Mapping[str, Any], optional
        Default: all that suit the table. Also NAME-log and NAME-tweedie.
    models : str or Sequence[Any] or Mapping[str, Any], optional
        A formula of your own to compare.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    Comparison
    """

def fit(
    data: Any,
    response: Any = None,
    *,
    se: Literal["classic", "robust", "cluster", "hac"] | None = None,
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> FitResult:
    """Fit one model, with every term as it is given, by least squares or maximum likelihood.

    The result has `inference` (coefficients with intervals), `anova` (tests of whole terms), `vif`, `aic` and `bic`.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    se : {'classic', 'robust', 'cluster', 'hac'}, optional
        Default: classic; cluster with --group; hac with --time. robust is HC3.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    FitResult
    """

def effect(
    data: Any,
    response: Any = None,
    *,
    of: str | None = None,
    se: Literal["classic", "robust", "cluster", "hac"] | None = None,
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> EffectResult:
    """The coefficient of one term, with controls chosen by double selection from all the other terms.

    The result has `estimate`, `se`, the 95% interval from `low` to `high`, `p` and `controls`.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    of : str, optional
        The treatment: a number, or a factor of two levels.
    se : {'classic', 'robust', 'cluster', 'hac'}, optional
        Default: robust (HC3); cluster with --group; hac with --time.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    EffectResult
    """

def confirm(
    data: Any,
    response: Any = None,
    *,
    fdr: float = 0.1,
    se: Literal["classic", "robust", "cluster", "hac"] | None = None,
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> ConfirmResult:
    """The terms that predict the response beyond all the others, with at most a share `fdr` of them false on average.

    The result has the confirmed terms in `selected`, and a `table` of `term, estimate, low, high, p, q`.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    fdr : float, default 0.1
        The false discovery rate. Default: 0.1.
    se : {'classic', 'robust', 'cluster', 'hac'}, optional
        Default: robust (HC3); cluster with --group; hac with --time.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    ConfirmResult
    """

def degree_sweep(
    data: Any,
    response: Any = None,
    *,
    degrees: str | int | Sequence[int] | None = None,
    sigma2: str | float | None = None,
    adjust: str | Sequence[str] | None = None,
    pick: Literal["min", "1se", "paired"] | None = None,
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> DegreeResult:
    """Fit polynomials in the first predictor, adjusting linearly for the others.

    Held-out rows choose the degree with the least error. Without them, cross-validation chooses the lowest degree
    that is within one standard error of the least, and does not lose to it fold after fold.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    degrees : str or int or Sequence[int], optional
        A range, a list or one. Default: 0-8, as far as the rows allow.
    sigma2 : str or float, optional
        Add the AIC with this fixed variance, or with RSS/n of that fit.
    adjust : str or Sequence[str], optional
        Predictors to adjust for.
    pick : {'min', '1se', 'paired'}, optional
        The least error; the lowest degree within one SE of it; or that, unless it loses fold after fold.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    DegreeResult
    """

def stepwise(
    data: Any,
    response: Any = None,
    *,
    direction: Literal["both", "backward", "forward"] = "both",
    start: Literal["full", "empty"] | None = None,
    criterion: Literal["aic", "aicc", "bic", "cv", "p"] | float = "aic",
    size: int | None = None,
    enter: float | None = None,
    remove: float | None = None,
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> StepwiseResult:
    """Add or drop one term at a time, taking the move that lowers the criterion most, as R's stepAIC does.

    By `p`, terms enter and leave by F tests, or likelihood ratios outside the gaussian family. With a `size`, or by
    `cv`, each step is the one that leaves the closest fit. These start from the empty model by default.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    direction : {'both', 'backward', 'forward'}, default 'both'
        Which moves are allowed.
    start : {'full', 'empty'}, optional
        Default: full, if the rows and the direction allow.
    criterion : Literal['aic', 'aicc', 'bic', 'cv', 'p'] or float, default 'aic'
        What to choose by; K is a penalty for each coefficient.
    size : int, optional
        Choose the model of this many terms.
    enter : float, optional
        By p: a term enters below this. Default: 0.05.
    remove : float, optional
        By p: a term leaves above this. Default: 0.10.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    StepwiseResult
    """

def best_subset(
    data: Any,
    response: Any = None,
    *,
    criterion: Literal["aic", "aicc", "bic", "cv", "cp", "adj-r2"] | float = "aic",
    size: int | None = None,
    max_size: int | None = None,
    effort: float = 1.0,
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> SubsetResult:
    """The best-fitting model of each size, and the best of those by the criterion.

    Up to about 40 terms the answer is proven, or 25 for a yes/no or count response. Beyond that it comes from a
    seeded local search that is never worse than stepwise.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    criterion : Literal['aic', 'aicc', 'bic', 'cv', 'cp', 'adj-r2'] or float, default 'aic'
        What to choose by; K is a penalty for each coefficient.
    size : int, optional
        Choose the model of this many terms.
    max_size : int, optional
        The most terms in a model.
    effort : float, default 1.0
        Multiply the search's work budget.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    SubsetResult
    """

def ridge(
    data: Any,
    response: Any = None,
    *,
    lambdas: str | float | ArrayLike | None = None,
    pick: Literal["min", "1se"] = "min",
    scale: Literal["mean", "sum"] = "mean",
    standardize: bool = True,
    solver: Literal["exact", "glmnet", "statsmodels"] = "exact",
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> PenalisedResult:
    """Minimise RSS/(2n) + λ·‖β‖²/2 or, on the sum scale, RSS + λ·‖β‖², and choose λ by cross-validation.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    lambdas : str or float or ArrayLike, optional
        Solve these. Default: a grid that grows until it no longer decides.
    pick : {'min', '1se'}, default 'min'
        The least error, or the simplest within one SE of it.
    scale : {'mean', 'sum'}, default 'mean'
        The penalty is set against RSS/2n, or RSS (deviance, if not gaussian).
    standardize : bool, default True
        Divide each predictor by its population standard deviation.
    solver : {'exact', 'glmnet', 'statsmodels'}, default 'exact'
        The exact solution, or that of R's glmnet or of statsmodels.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    PenalisedResult
    """

def lasso(
    data: Any,
    response: Any = None,
    *,
    lambdas: str | float | ArrayLike | None = None,
    pick: Literal["min", "1se"] = "min",
    scale: Literal["mean", "sum"] = "mean",
    standardize: bool = True,
    solver: Literal["exact", "glmnet", "statsmodels"] = "exact",
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> PenalisedResult:
    """Minimise RSS/(2n) + λ·‖β‖₁ or, on the sum scale, RSS + λ·‖β‖₁, and choose λ by cross-validation.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    lambdas : str or float or ArrayLike, optional
        Solve these. Default: a grid that grows until it no longer decides.
    pick : {'min', '1se'}, default 'min'
        The least error, or the simplest within one SE of it.
    scale : {'mean', 'sum'}, default 'mean'
        The penalty is set against RSS/2n, or RSS (deviance, if not gaussian).
    standardize : bool, default True
        Divide each predictor by its population standard deviation.
    solver : {'exact', 'glmnet', 'statsmodels'}, default 'exact'
        The exact solution, or that of R's glmnet or of statsmodels.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    PenalisedResult
    """

def elastic_net(
    data: Any,
    response: Any = None,
    *,
    lambdas: str | float | ArrayLike | None = None,
    pick: Literal["min", "1se"] = "min",
    scale: Literal["mean", "sum"] = "mean",
    standardize: bool = True,
    solver: Literal["exact", "glmnet", "statsmodels"] = "exact",
    l1_ratio: float = 0.5,
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> PenalisedResult:
    """Minimise RSS/(2n) + λ·[α‖β‖₁ + (1 − α)‖β‖²/2] or, on the sum scale, RSS + λ·[α‖β‖₁ + (1 − α)‖β‖²], where α is
    the L1 ratio, and choose λ by cross-validation.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    lambdas : str or float or ArrayLike, optional
        Solve these. Default: a grid that grows until it no longer decides.
    pick : {'min', '1se'}, default 'min'
        The least error, or the simplest within one SE of it.
    scale : {'mean', 'sum'}, default 'mean'
        The penalty is set against RSS/2n, or RSS (deviance, if not gaussian).
    standardize : bool, default True
        Divide each predictor by its population standard deviation.
    solver : {'exact', 'glmnet', 'statsmodels'}, default 'exact'
        The exact solution, or that of R's glmnet or of statsmodels.
    l1_ratio : float, default 0.5
        1 is the LASSO, 0 ridge. Default: 0.5.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    PenalisedResult
    """

def relaxed_lasso(
    data: Any,
    response: Any = None,
    *,
    lambdas: str | float | ArrayLike | None = None,
    pick: Literal["min", "1se"] = "min",
    scale: Literal["mean", "sum"] = "mean",
    standardize: bool = True,
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> PenalisedResult:
    """γ times the LASSO plus 1 − γ times the unpenalised fit to the LASSO's columns; λ and γ by cross-validation.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    lambdas : str or float or ArrayLike, optional
        Solve these. Default: a grid that grows until it no longer decides.
    pick : {'min', '1se'}, default 'min'
        The least error, or the simplest within one SE of it.
    scale : {'mean', 'sum'}, default 'mean'
        The penalty is set against RSS/2n, or RSS (deviance, if not gaussian).
    standardize : bool, default True
        Divide each predictor by its population standard deviation.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    PenalisedResult
    """

def adaptive_lasso(
    data: Any,
    response: Any = None,
    *,
    lambdas: str | float | ArrayLike | None = None,
    pick: Literal["min", "1se"] = "min",
    scale: Literal["mean", "sum"] = "mean",
    standardize: bool = True,
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> PenalisedResult:
    """The LASSO with the penalty λ·Σ|βⱼ|·max|b|/|bⱼ|, where b is a ridge pilot fitted inside each training fold.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    lambdas : str or float or ArrayLike, optional
        Solve these. Default: a grid that grows until it no longer decides.
    pick : {'min', '1se'}, default 'min'
        The least error, or the simplest within one SE of it.
    scale : {'mean', 'sum'}, default 'mean'
        The penalty is set against RSS/2n, or RSS (deviance, if not gaussian).
    standardize : bool, default True
        Divide each predictor by its population standard deviation.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    PenalisedResult
    """

def robust(
    data: Any,
    response: Any = None,
    *,
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> RobustResult:
    """An MM-estimate, as R's lmrob: a fit to every term that gross outliers cannot pull, in the response or in x.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    RobustResult
    """

def pls(
    data: Any,
    response: Any = None,
    *,
    components: int | None = None,
    max_components: int | None = None,
    pick: Literal["min", "1se"] = "min",
    standardize: bool = True,
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> PartialLeastSquaresResult:
    """Regress on the combinations of predictors that covary most with the response.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    components : int, optional
        Keep this many. Default: by cross-validation.
    max_components : int, optional
        Try no more components than this.
    pick : {'min', '1se'}, default 'min'
        The least error, or the simplest within one SE of it.
    standardize : bool, default True
        Divide each predictor by its standard deviation.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    PartialLeastSquaresResult
    """

def pcr(
    data: Any,
    response: Any = None,
    *,
    components: int | None = None,
    max_components: int | None = None,
    pick: Literal["min", "1se"] = "min",
    standardize: bool = True,
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> ComponentsResult:
    """Regress on the predictors' leading principal components.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    components : int, optional
        Keep this many. Default: by cross-validation.
    max_components : int, optional
        Try no more components than this.
    pick : {'min', '1se'}, default 'min'
        The least error, or the simplest within one SE of it.
    standardize : bool, default True
        Divide each predictor by its standard deviation.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    ComponentsResult
    """

def additive(
    data: Any,
    response: Any = None,
    *,
    pairs: int | str = "auto",
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> AdditiveResult:
    """A smooth curve for each numeric predictor, factors as they are, and the few pairs that earn their place.

    Restricted likelihood (REML) sets each term's smoothness, and can shrink it to a line or to nothing.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    pairs : int or str, default 'auto'
        The most pairs to take. Default: those that chance would not give.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    AdditiveResult
    """

def spectral(
    data: Any,
    response: Any = None,
    *,
    max_components: int | None = None,
    quadratic: bool = True,
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> SpectralResult:
    """For ordered channels: tune the preprocessing, the number of principal components, and their curvature.

    A straight line is ridge regression on the treated channels. A curve adds the components' squares and products.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    max_components : int, optional
        Try no more components than this.
    quadratic : bool, default True
        Try the components' squares and products.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    SpectralResult
    """

def stability(
    data: Any,
    response: Any = None,
    *,
    method: Any = "lasso",
    resamples: int = 100,
    predictors: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    formula: str | None = None,
    keep: str | Sequence[str] | None = None,
    weights: Any = None,
    frequency: Any = None,
    factor: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    calendar: str | None = None,
    missing: Literal["auto", "fill", "drop"] = "auto",
    wild: Literal["auto", "find", "missing", "keep"] = "auto",
    preprocess: Any = None,
    as_given: bool = False,
    family: Literal[
        "auto", "gaussian", "multinomial", "binomial", "poisson", "negbin", "gamma", "tweedie", "ordinal", "cox"
    ] = "auto",
    event: Any = None,
    threshold: float | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    status: str | None = None,
    levels: str | Sequence[str] | None = None,
    power: float | None = None,
    limits: Literal["auto", "learnt", "none"] = "auto",
    folds: int | Any = None,
    fold_column: str | None = None,
    group: Any = None,
    time: Any = None,
    horizon: int | None = None,
    copies: Literal["auto", "runs", "near", "exact", "none"] = "auto",
    repeats: int = 1,
    train_fraction: float | None = None,
    test: Any = None,
    seed: int = 1,
    fold_seed: int | None = None,
    rng: Literal["numpy", "r", "r-3.5"] = "numpy",
    jobs: int | None = None,
    out_of_core: bool = False,
) -> Stability:
    """Rerun a method, tuning included, on bootstrap resamples.
    It is a name, a result whose settings are reused, or a scikit-learn estimator that has coefficients.

    Parameters
    ----------
    data : DataFrame, array, path or str
        A table, a file, or the name of a bundled table.
    response : str or vector, optional
        A column, a formula, or a value for each row.
    method : Any, default 'lasso'
        The selector to rerun. Default: lasso.
    resamples : int, default 100
        How many resamples. Default: 100.
    predictors : str or Sequence[str], optional
        A name, glob or range a..b. Default: the rest.
    exclude : str or Sequence[str], optional
        Columns to leave out.
    formula : str, optional
        'y ~ a * b + log(c)', in place of a response and predictors.
    keep : str or Sequence[str], optional
        A term never dropped or penalised.
    weights : Any, optional
        How much each row counts. Their scale does not matter.
    frequency : Any, optional
        How many cases each row stands for.
    factor : str or Sequence[str], optional
        Columns whose numbers are codes for levels.
    numeric : str or Sequence[str], optional
        Columns whose labelled or coded values are amounts.
    calendar : str, optional
        The date that gives a trend and seasons. Default: found.
    missing : {'auto', 'fill', 'drop'}, default 'auto'
        Missing predictors. Default: fill where the aim is prediction.
    wild : {'auto', 'find', 'missing', 'keep'}, default 'auto'
        A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.
    preprocess : Any, optional
        For spectra: a list of snv, msc, detrend, smooth, d1, d2.
    as_given : bool, default False
        Make no guess: use each column by its type, and take the rows as independent.
    family : str, default 'auto'
        Default: by the response: its classes, or else gaussian. One of 'auto', 'gaussian', 'multinomial',
        'binomial', 'poisson', 'negbin', 'gamma', 'tweedie', 'ordinal', 'cox'.
    event : Any, optional
        The class to predict, or the status that ends a time.
    threshold : float, optional
        The chance above which a row is classed as the event. Default: 0.5.
    exposure : str, optional
        What a count was observed over, such as years at risk.
    trials : str, optional
        The number of trials, of which -y counts the successes.
    status : str, optional
        Whether each time in -y ended in the event, or was censored.
    levels : str or Sequence[str], optional
        An ordinal response's values, lowest first.
    power : float, optional
        Tweedie's, between 1 and 2. Default: estimated.
    limits : {'auto', 'learnt', 'none'}, default 'auto'
        A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.
    folds : int or Any, optional
        How many folds. Default: 10.
    fold_column : str, optional
        Each row's fold.
    group : Any, optional
        Rows that belong together. Default: those that the table shows to.
    time : Any, optional
        Predict each fold from earlier rows. Default: a series' dates.
    horizon : int, optional
        How many time points ahead a forecast is judged. Default: the span of any held-out rows.
    copies : {'auto', 'runs', 'near', 'exact', 'none'}, default 'auto'
        Which copies of a row stay in its fold. Default: any that are found.
    repeats : int, default 1
        Draw the folds this many times.
    train_fraction : float, optional
        Hold out the rest of the rows.
    test : Any, optional
        Held-out rows; several files are set side by side.
    seed : int, default 1
        The seed of the random folds. Default: 1.
    fold_seed : int, optional
        Set this seed after the holdout is drawn, before the folds.
    rng : {'numpy', 'r', 'r-3.5'}, default 'numpy'
        Whose random numbers.
    jobs : int, optional
        Cores to use. Default: all.
    out_of_core : bool, default False
        Stream the rows through Dask.

    Returns
    -------
    Stability
    """
