"""The few lines that an analysis prints."""

from typing import TYPE_CHECKING, Any

from modelsel.cli.terminal import say, say_table
from modelsel.phrases import counted, figure

if TYPE_CHECKING:
    from modelsel.study.result import Result

MOST_ROWS = 15


def summarise(result: "Result[Any]", verdict: str) -> None:
    from modelsel.evaluation.compare import Comparison
    from modelsel.evaluation.stability import Stability
    from modelsel.methods.degree.result import DegreeResult
    from modelsel.methods.penalised.procedure import PenalisedResult

    say(result.headline)
    say(verdict)
    study = result.study
    say(f"{counted(study.n_train, 'row')} " + (f"fitted, {study.n_test:,} held out." if study.n_test else "used."))
    if isinstance(result, Stability):
        say()
        table = result.table.sort_values("frequency", ascending=False, kind="stable")
        say_table(table[["column", "frequency", "median", "low", "high"]].head(MOST_ROWS), digits=3)
        return
    if isinstance(result, Comparison):
        say()
        wanted = ["method", "rmse", "rmse_se", "mae", "r2", "size", "tuning_rmse", "test_rmse"]
        table = result.table.filter(wanted)
        say_table(table, table.index[table["method"] == result.recommended].tolist(), digits=3)
    elif isinstance(result, DegreeResult):
        say()
        say_table(result.table.dropna(axis=1, how="all"), [result.choice.chosen], digits=6)
    elif isinstance(result, PenalisedResult):
        say(
            f"lambda_min = {figure(result.lambda_min, 4)}, lambda_1se = {figure(result.lambda_1se, 4)}; "
            f"the tuning score (cross-validated RMSE) is {figure(result.tuning_rmse)}."
        )
    coefficients = result.coefficients[result.coefficients != 0]
    say()
    if len(coefficients) > MOST_ROWS:
        say(f"The report lists the {len(coefficients):,} coefficients.")
    elif len(coefficients):
        say_table(coefficients.rename_axis("term").reset_index(), digits=6)
