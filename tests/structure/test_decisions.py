"""Every guess is a decision that can be seen, undone and replayed."""

import html
import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest

import modelsel as ms


def plain_table(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"x": rng.normal(size=rows), "z": rng.normal(size=rows)})
    return table.assign(y=2 * table.x + rng.normal(size=rows)), rng


def with_ids():
    table, _ = plain_table()
    return table.assign(id=np.arange(120), name=[f"row {chr(97 + k % 26)}{k}" for k in range(120)])


def grouped():
    table, rng = plain_table()
    return table.assign(subject=np.arange(120) // 6, y=table.y + 3 * rng.normal(size=20).repeat(6))


def series():
    table, rng = plain_table()
    days = pd.date_range("2010-01-01", periods=120, freq="MS")
    return table.assign(
        day=days.strftime("%Y-%m-%d"), y=table.y + 5 * np.sin(days.month) + rng.normal(size=120).cumsum()
    )


def by_periods():
    table, rng = plain_table()
    return table.assign(
        year=2000 + np.arange(120) // 12, month=1 + np.arange(120) % 12, y=rng.normal(size=120).cumsum()
    )


def panel():
    return grouped().assign(year=2000 + np.arange(120) % 6)


def copied():
    table, _ = plain_table()
    return pd.concat([table, table[:30]], ignore_index=True)


def with_a_wild_cell():
    table, _ = plain_table()
    table.loc[7, "x"] = 1e6
    return table


def with_gaps():
    table, rng = plain_table()
    return table.assign(pool=rng.choice(["small", "large", None], 120))


def floored():
    table, _ = plain_table()
    return table.assign(y=table.y.clip(lower=0))


def yes_no():
    table, _ = plain_table()
    return table.assign(y=(table.y > 0) * 1)


GUESSED = {
    with_ids: "--numeric id",
    grouped: "--group none",
    series: "--time none",
    by_periods: "--time none",
    panel: "--time none",
    copied: "--copies none",
    with_a_wild_cell: "--wild keep",
    with_gaps: "--missing drop",
    floored: "--limits none",
    yes_no: "--family gaussian",
}


def printed(cli, *words):
    outcome = cli(*words, "--json")
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


@pytest.mark.parametrize("make", GUESSED, ids=lambda make: make.__name__)
def test_a_guess_is_listed_undone_by_its_flag_and_replayed_by_the_settled_flags(cli, make):
    make().to_csv("table.csv", index=False)
    command = ("compare", "table.csv", "-y", "y", "--methods", "ridge", "--folds", "3")
    found = printed(cli, *command)
    flags = [decision["flag"] for decision in found["decisions"]]
    assert GUESSED[make] in flags
    assert all(list(each) == ["columns", "decision", "evidence", "flag"] for each in found["decisions"])

    undone = printed(cli, *command, *shlex.split(GUESSED[make]))
    assert GUESSED[make] not in [decision["flag"] for decision in undone["decisions"]]

    replayed = printed(cli, *command, "--as-given", *found["settled"])
    for key in ("table", "coefficients", "n", "group", "time", "family"):
        assert replayed[key] == found[key]

    inspected = printed(cli, "inspect", "table.csv", "-y", "y", "--folds", "3")
    assert (inspected["decisions"], inspected["settled"]) == (found["decisions"], found["settled"])


@pytest.mark.parametrize("make", GUESSED, ids=lambda make: make.__name__)
def test_as_given_makes_no_guess(make):
    table = make()
    result = ms.ridge(table, "y", as_given=True, lambdas=[1.0])
    assert result.decisions == []
    assert set(result.summary.data.sample.table) == set(table) - {"y"}
    assert result.summary.data.units.tolist() == list(range(len(table)))
    assert result.predictor.bounds == (-np.inf, np.inf)


def test_factor_gives_the_fit_of_a_formula_with_a_factor_and_survives_saving(tmp_path):
    table, rng = plain_table()
    table["diet"] = rng.choice([1, 2, 10], 120)
    result = ms.fit(table, "y", factor="diet")
    written = ms.fit(table, "y ~ x + z + factor(diet)")
    assert result.coefficients.index[-2:].tolist() == ["diet[T.2]", "diet[T.10]"]
    assert result.coefficients.to_numpy() == pytest.approx(written.coefficients.to_numpy())
    saved = ms.load_model(result.save(tmp_path / "model.json"))
    assert saved.predict(table).to_numpy() == pytest.approx(written.predict(table).to_numpy())


def test_numeric_reads_value_labels_as_their_codes(tmp_path):
    import pyreadstat

    table, rng = plain_table()
    table["mood"] = rng.choice([1.0, 2.0, 5.0], 120)
    labels = {"mood": {1: "low", 2: "middling", 5: "high"}}
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(table, str(path), variable_value_labels=labels, variable_measure={"mood": "nominal"})
    assert "mood[T.high]" in ms.fit(path, "y").coefficients
    result = ms.fit(path, "y", numeric="mood")
    plain = ms.fit(table, "y")
    assert result.coefficients.to_dict() == pytest.approx(plain.coefficients.to_dict())
    saved = ms.load_model(result.save(tmp_path / "model.json"))
    for rows in (path, table):
        assert saved.predict(rows).to_numpy() == pytest.approx(plain.predict(table).to_numpy())


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"factor": "x", "numeric": "x"}, "one or the other"),
        ({"numeric": "name"}, "plain text"),
        ({"calendar": "x"}, "needs a column of dates"),
        ({"factor": "absent"}, "absent"),
    ],
)
def test_a_flag_that_cannot_be_obeyed_is_refused(keywords, message):
    with pytest.raises(ms.InputError, match=message):
        ms.lasso(with_ids(), "y", **keywords)


def test_the_page_has_the_decisions_and_its_command_and_call_make_the_same_result(cli, tmp_path):
    table = grouped().assign(diet=np.arange(120) % 3)
    table.to_csv("table.csv", index=False)
    command = ("lasso", "table.csv", "-y", "y", "--factor", "diet", "--folds", "4", "--no-standardize")
    assert cli(*command, "-o", "page.html").status == 0
    page = html.unescape((tmp_path / "page.html").read_text(encoding="utf-8"))
    assert "How the table was read" in page
    assert "--group none" in page
    found = printed(cli, *command)
    assert printed(cli, *shlex.split(re.search(r"modelsel (lasso [^<]*)", page)[1])) == found
    again = eval(re.search(r"ms\.lasso\([^<\n]*", page)[0], {"ms": ms, "data": "table.csv"})
    assert again.to_dict() == found
