"""Choose a regression model and explain the choice.

Each name loads its module on first use, so that importing modelsel, and `modelsel --help`, cost almost nothing.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from modelsel.design.model import Model as Model
    from modelsel.design.model import load_model as load_model
    from modelsel.errors import InputError as InputError
    from modelsel.evaluation.compare import compare as compare
    from modelsel.evaluation.overview import analyse as analyse
    from modelsel.evaluation.stability import stability as stability
    from modelsel.methods.components import pcr as pcr
    from modelsel.methods.components import pls as pls
    from modelsel.methods.degree.sweep import degree_sweep as degree_sweep
    from modelsel.methods.penalised.elastic_net import elastic_net as elastic_net
    from modelsel.methods.penalised.elastic_net import lasso as lasso
    from modelsel.methods.penalised.elastic_net import ridge as ridge
    from modelsel.methods.penalised.lasso_variants import adaptive_lasso as adaptive_lasso
    from modelsel.methods.penalised.lasso_variants import relaxed_lasso as relaxed_lasso
    from modelsel.methods.stepwise import stepwise as stepwise
    from modelsel.methods.subset import best_subset as best_subset
    from modelsel.report import Report as Report
    from modelsel.resampling.samplers import RSampler as RSampler
    from modelsel.study.result import Result as Result
    from modelsel.tables import load_dataset as load_dataset
    from modelsel.tables import read_table as read_table

__version__ = "0.1.0"

# Imported straight from a checkout, data/ and templates/ lie beside this package and not inside it.
if not (Path(__file__).parent / "data").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

_HOMES = {
    "InputError": "errors",
    "Model": "design.model",
    "RSampler": "resampling.samplers",
    "Report": "report",
    "Result": "study.result",
    "adaptive_lasso": "methods.penalised.lasso_variants",
    "analyse": "evaluation.overview",
    "best_subset": "methods.subset",
    "compare": "evaluation.compare",
    "degree_sweep": "methods.degree.sweep",
    "elastic_net": "methods.penalised.elastic_net",
    "lasso": "methods.penalised.elastic_net",
    "load_dataset": "tables",
    "load_model": "design.model",
    "pcr": "methods.components",
    "pls": "methods.components",
    "read_table": "tables",
    "relaxed_lasso": "methods.penalised.lasso_variants",
    "ridge": "methods.penalised.elastic_net",
    "stability": "evaluation.stability",
    "stepwise": "methods.stepwise",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'modelsel' has no attribute {name!r}")
    return getattr(import_module(f"modelsel.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
