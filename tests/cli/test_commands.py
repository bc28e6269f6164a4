import html
import io
import re
import shlex
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import modelsel as ms
from tests.support import TESTS, table

CARS = TESTS / "fixtures" / "mtcars.csv"
PENALISED = "lambda lambda_min lambda_1se path", "lambda nonzero cv_mse cv_se"
KEYS = {
    "degree": ("degree", "degree train_mse validation_mse cv_mse cv_se aic bic aic_fixed"),
    "stepwise": ("selected rss aic step_aic steps", "step"),
    **dict.fromkeys(["ridge", "lasso", "enet", "relaxed", "adaptive"], PENALISED),
    **dict.fromkeys(["pls", "pcr"], ("components", "components cv_mse")),
    "subset": ("selected rss step_aic proven", "size terms rss"),
    "compare": ("recommended", "method rmse rmse_se"),
    "stability": ("resamples", "term frequency"),
    "report": ("recommended analyses", "method rmse rmse_se"),
}


@pytest.mark.parametrize("command", KEYS)
def test_each_analysis_prints_json_alone_or_a_summary_and_a_report(cli, command):
    arguments = (command, CARS, "-y", "mpg", "-x", "wt", "-x", "disp..hp", "--folds", 4)
    document = cli(*arguments, "--json").json
    assert {"n", "notes", "coefficients", *KEYS[command][0].split()} <= set(document)
    assert set(KEYS[command][1].split()) <= set(document["table"][0])
    assert (document["n"], next(iter(document["coefficients"]))) == (32, "Intercept")
    assert not list(Path().iterdir())

    outcome = cli(*arguments, "--xlsx", "tables.xlsx", "--save", "model.json")
    assert outcome.status == 0
    assert "It predicts mpg with an RMSE" in outcome.out
    assert Path("reports", f"mtcars-{command}.html").read_text(encoding="utf-8").count("<svg") >= 2
    assert len(openpyxl.load_workbook("tables.xlsx").sheetnames) >= 2
    assert ms.load_model("model.json").predict(CARS).notna().all()


def test_a_failed_diagnostic_is_mentioned(cli):
    assert "The diagnostics find a curve in the residuals" in cli("stepwise", CARS, "--formula", "mpg ~ hp").out


def test_flags_reach_the_analysis(cli):
    flags = (
        "--lambdas 1,30,5 --l1-ratio 0.3 --pick 1se --scale sum --no-standardize --folds loo --weights carb --keep wt"
    )
    document = cli("enet", CARS, "--formula", "mpg ~ .", "--exclude", "d*", *flags.split(), "--json").json
    options = {"l1_ratio": 0.3, "pick": "1se", "scale": "sum", "standardize": False, "folds": "loo", "weights": "carb"}
    assert document == ms.elastic_net(CARS, "mpg ~ .", exclude="d*", lambdas=[1, 5, 30], keep="wt", **options).to_dict()
    assert [row["lambda"] for row in document["table"]] == [30, 5, 1]


@pytest.mark.slow
def test_the_recorded_command_makes_the_same_bytes(cli):
    Path("my cars.csv").write_bytes(CARS.read_bytes())
    cli(
        "lasso", Path("my cars.csv").resolve(), "-y", "mpg", "-x", "d*", "--seed", 0, "--no-standardize", "-o", "a.html"
    )
    page = Path("a.html").read_text(encoding="utf-8")
    assert str(Path.cwd()) not in page
    recorded = html.unescape(re.search(r">modelsel (lasso[^<]*)<", page)[1])
    assert cli(*shlex.split(recorded), "-o", "b.html").status == 0
    assert Path("b.html").read_text(encoding="utf-8") == page


def test_files_without_names_sit_side_by_side_and_match_by_position(cli, public):
    xtr, ytr, xte, yte = (public / "polynomial-course" / f"{name}.dat" for name in ("xtr", "ytr", "xte", "yte"))
    document = cli("degree", xtr, ytr, "-y", "ytr", "--degrees", "1-4", "--test", xte, "--test", yte, "--json").json
    assert (document["n"], document["degree"]) == (40, 3)
    assert document["table"][2]["validation_mse"] == pytest.approx(2.483334, abs=5e-7)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("stepwise absent.csv -y y", "absent.csv"),
        ("stepwise longley -y Employd", "Employed"),
        ("stepwise longley", "-y"),
        ("stepwise text.csv -y y --family gaussian", "is text"),
        ("stepwise text.csv -y x", "at least 4"),
        ("stepwise longley -y Employed --criterion best", "aic, aicc, bic"),
        ("lasso longley -y Employed --lambdas 1,a", "--lambdas"),
        ("lasso longley -y Employed --lambdas nan", "--lambdas"),
        ("enet longley -y Employed --l1-ratio 2", "--l1-ratio"),
        ("ridge longley -y Employed --folds 17", "at most 16"),
        ("ridge longley -y Employed --repeats 0", "--repeats"),
        ("degree longley -y Employed -x Year --sigma2 0", "--sigma2"),
        ("compare longley -y Employed --methods forest", "stepwise"),
        ("ridge text.csv -y x -o ./text.csv", "also an input"),
        ("ridge longley -y Employed -o same --save same", "Two outputs"),
        ("ridge longley -y Employed -o text.csv/page.html", "not a folder"),
        ("ridge longley -y Employed -o .", "is a folder"),
        ("ridge longley -y Employed -o text.csv", "should end in .html"),
        ("ridge longley -y Employed -o /proc/page.html", "Cannot write"),
        ("predict text.csv text.csv", "not JSON"),
        ("reproduce iris", "polynomial, longley, tecator"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(cli, arguments, message):
    content = "x,y\n1,a\n2,b\n3,a\n4,\n" if arguments.endswith("-y x") else "x,y\n1,a\n2,b\n3,a\n4,b\n"
    Path("text.csv").write_text(content)
    outcome = cli(*arguments.split())
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err
    assert [path.read_text() for path in Path().iterdir()] == [content]


def test_predict_keeps_every_row_and_cell_and_writes_no_formula(cli):
    cli("stepwise", CARS, "--formula", "mpg ~ wt + hp", "--save", "model.json", "--json")
    Path("new.csv").write_text("code,=note,HP,wt\n007,=1+1,110,2.50\n008,@home,,3\n,,,\n010,-x,-5,1\n")
    outcome = cli("predict", "model.json", "new.csv")
    written = pd.read_csv(io.StringIO(outcome.out), dtype=str, keep_default_na=False)
    assert written.columns[-4:].tolist() == ["prediction", "lower", "upper", "note"]
    assert written[["code", "wt", "HP"]].iloc[[0, 3]].to_numpy().tolist() == [
        ["007", "2.50", "110"],
        ["010", "1", "-5"],
    ]
    assert not any(cell.startswith(("=", "@", "-")) for cell in [written.columns[1], *written.iloc[:, 1]])
    expected = ms.stepwise(table("mtcars"), "mpg ~ wt + hp").predict(pd.DataFrame({"hp": [110, -5], "wt": [2.5, 1]}))
    assert written["prediction"][1:3].tolist() == ["", ""]
    np.testing.assert_allclose(written["prediction"][[0, 3]].astype(float), expected, rtol=1e-13)
    assert "2 rows" in outcome.err


@pytest.mark.parametrize(
    ("file", "response", "rows"),
    [
        ("as-saved/Dataset_ozone.txt", "maxO3", 112),
        ("textbook/Credit.csv", "Balance", 400),
        ("as-saved/Home Market Value.xlsx", "Market Value", 42),
    ],
)
@pytest.mark.slow
def test_from_a_colleagues_file_to_predictions(cli, public, file, response, rows):
    assert cli("report", public / file, "-y", response, "--save", "model.json").status == 0
    assert cli("predict", "model.json", public / file, "-o", "out.csv").status == 0
    predictions = pd.read_csv("out.csv")["prediction"]
    assert len(predictions) == rows
    assert np.corrcoef(predictions, ms.read_table(public / file)[response])[0, 1] > 0.7


def test_inspect(cli):
    Path("sales.csv").write_text("Sales of May\n\nid;price;shop\n1;1,5;a\n2;;b\n3;2,5;a\n")
    document = cli("inspect", "sales.csv", "--json").json
    assert document["rows"] == 3
    assert document["columns"][1] == {"name": "price", "kind": "numeric", "missing": 1, "mean": 2.0}
    assert "Sales of May" in cli("inspect", "sales.csv").out


def test_names_cannot_steer_the_terminal(cli):
    table("mtcars").rename(columns={"wt": "[red]w\x1b[2Jt"}).to_parquet("cars.parquet")
    outcome = cli("stepwise", "cars.parquet", "-y", "mpg")
    assert "\x1b" not in outcome.out + outcome.err
    assert "[red]w" in outcome.out


def test_an_empty_line_in_one_column_is_a_row_and_the_scale_is_said(cli):
    cli("stepwise", CARS, "--formula", "log(mpg) ~ wt", "--save", "model.json", "--json")
    Path("new.csv").write_text("wt\n2\n\n3\n")
    outcome = cli("predict", "model.json", "new.csv")
    assert [line.partition(",")[0] for line in outcome.out.splitlines()] == ["wt", "2", "", "3"]
    assert "of log(mpg)" in outcome.err
