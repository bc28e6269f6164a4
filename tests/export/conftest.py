import getpass
import os
import pwd
import shutil
import sqlite3
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pymysql
import pytest

import modelsel as ms
from tests.report.conftest import PRINTED, UNPRINTED, _mixed_table
from tests.support import RESPONSES, table, with_response

NAME = 'a"b`] \\ $&_%; DROP TABLE data; -- {0} §'
LEVELS = ["x'); DROP TABLE data; --", "=1+1", "Ab", "a*", "\\", '"q" & <b>_$%#~^|']
QUICK = {"folds": 3, "jobs": 1}


def _awkward_rows():
    """Beyond the training range, with gaps, with a level never seen, and where a logarithm fails."""
    rows = _mixed_table(14, 1)
    rows.loc[5, ["a", "b", "hours"]] = 14.0, -4.0, 0.7
    rows.loc[[0, 3], "a"], rows.loc[1, "b"], rows.loc[2, "kind"], rows.loc[3, "hours"] = np.nan, np.nan, None, np.nan
    rows.loc[4, "kind"], rows.loc[6, "a"], rows.loc[7, "opened"], rows.loc[8, "cyl"] = "tram", -1.0, pd.NaT, 5.0
    return rows


def _hostile():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({NAME: rng.choice(LEVELS, 90), "=x+1": rng.normal(size=90), "b": rng.random(90) < 0.5})
    data["y"] = np.where(rng.random(90) < 0.5, *LEVELS[:2])
    return ms.fit(data, "y", threshold=0.4, **QUICK), data[:30].assign(**{NAME: [*data[NAME][:29], "aB"]})


def _groups():
    rng, shop = np.random.default_rng(0), np.arange(240) % 30
    data = pd.DataFrame({"shop": shop, "x": rng.normal(size=240)})
    data["y"] = data["x"] + rng.normal(size=30)[shop] + rng.normal(0, 0.3, 240)
    return ms.lasso(data, "y", group="shop", **QUICK), data[:9].assign(shop=[*range(7), 99, np.nan])


def _calendar():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"at": pd.Timestamp("2019-06-01") + pd.to_timedelta(rng.integers(0, 20_000, 400), "h")})
    formula = "y ~ at + year(at) + month(at) + weekday(at) + hour(at)"
    return ms.fit(data.assign(y=rng.normal(size=400)), formula, time="none", **QUICK), data[:40]


def _rates():
    claims = table("insurance")
    return ms.lasso(claims, "Claims", exposure="Holders", **QUICK), claims[:9].assign(Holders=30_000.0)


def _of_kind(kind):
    data = with_response(kind)
    return ms.additive(data, "y", **RESPONSES[kind], **QUICK), data[:12].assign(x1=data["x1"][1:12])


MODELS = {
    **{
        name: lambda fit=fit: (fit(_mixed_table(120, 0)), _awkward_rows())
        for name, fit in (PRINTED | UNPRINTED).items()
    },
    **{kind: lambda kind=kind: _of_kind(kind) for kind in RESPONSES},
    "hostile": _hostile,
    "rates": _rates,
    "groups": _groups,
    "calendar": _calendar,
    "mean": lambda: (ms.compare(_mixed_table(30, 0), "y ~ a", methods="mean", **QUICK).result("mean"), _awkward_rows()),
}


@cache
def example(name):
    """A result, and new rows for it."""
    result, rows = MODELS[name]()
    return result, rows.drop(columns="y", errors="ignore")


def assert_same(found, expected):
    for name, column in expected.items():
        if column.dtype.kind == "f":
            np.testing.assert_allclose(found[name].astype(float), column, rtol=1e-8, atol=1e-10, err_msg=name)
        else:
            assert found[name].fillna("").tolist() == column.fillna("").tolist()


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def converted(paths, ending, folder):
    """By LibreOffice, which works out a workbook's formulas as it opens it."""
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [program("soffice"), profile, "--headless", "--convert-to", ending, "--outdir", folder / "out", *paths]
    subprocess.run(command, check=True, capture_output=True)
    return [folder / "out" / f"{path.stem}.{ending}" for path in paths]


@pytest.fixture(scope="session")
def postgres():
    """A server of our own, on a socket in a private folder. It refuses to run as root."""
    binaries = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None) or Path(program("pg_ctl")).parent
    with tempfile.TemporaryDirectory() as folder:
        user = pwd.getpwnam("postgres").pw_uid if os.getuid() == 0 else None
        os.chown(folder, user or -1, -1)

        def run(name, *arguments):
            command = [binaries / name, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--no-sync", "-U", "tester", "-A", "trust", "-E", "UTF8")
        run("pg_ctl", "-w", "-l", "log", "-o", f"-k {folder} -c listen_addresses=''", "start")
        try:
            with psycopg.connect(host=folder, user="tester", dbname="postgres", autocommit=True) as connection:
                yield connection
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(scope="session")
def mariadb():
    """A server of our own, on a socket in a private folder."""
    server = shutil.which("mariadbd", path=f"{os.defpath}:/usr/sbin") or program("mariadbd")
    with tempfile.TemporaryDirectory() as folder:
        shared = [
            "--no-defaults",
            f"--datadir={folder}/data",
            f"--user={getpass.getuser()}",
            "--innodb-log-file-size=4M",
        ]
        subprocess.run([program("mariadb-install-db"), *shared, "--skip-test-db"], check=True, capture_output=True)
        listening = [f"--socket={folder}/socket", "--skip-networking", "--skip-grant-tables"]
        with subprocess.Popen([server, *shared, *listening], stderr=subprocess.PIPE, text=True) as process:
            try:
                assert any("ready for connections" in line for line in process.stderr)
                with pymysql.connect(unix_socket=f"{folder}/socket", autocommit=True).cursor() as cursor:
                    cursor.execute("CREATE DATABASE tests CHARACTER SET utf8mb4")
                    cursor.execute("USE tests")
                    yield cursor
            finally:
                process.kill()


@dataclass
class Database:
    dialect: str
    cursor: object

    def name(self, text):
        quote = "`" if self.dialect == "mysql" else '"'
        return quote + text.replace(quote, 2 * quote) + quote

    def load(self, rows, **types):
        kinds = {"f": "DOUBLE PRECISION", "i": "BIGINT", "b": "BOOLEAN", "M": "TIMESTAMP"}
        kinds |= {"M": "DATETIME"} if self.dialect == "mysql" else {}
        types = {name: kinds.get(own.dtype.kind, "TEXT") for name, own in rows.items()} | types
        table = self.name("new rows")
        self.cursor.execute(f"DROP TABLE IF EXISTS {table}")
        self.cursor.execute(f"CREATE TABLE {table} ({', '.join(f'{self.name(n)} {t}' for n, t in types.items())})")
        marks = ", ".join(["?" if self.dialect in ("sqlite", "duckdb") else "%s"] * rows.shape[1])
        for row in rows.astype(object).where(rows.notna(), None).to_numpy():
            values = [str(value) if isinstance(value, pd.Timestamp) else value for value in row]
            self.cursor.execute(f"INSERT INTO {table} VALUES ({marks})", values)

    def score(self, model):
        self.cursor.execute(model.to_sql("new rows", self.dialect))
        return pd.DataFrame(list(self.cursor.fetchall()), columns=[column[0] for column in self.cursor.description])

    def set_zone(self, hours):
        setting = {"mysql": f"SET time_zone = '{hours:+03}:00'", "sqlite": "SELECT 1"}
        self.cursor.execute(setting.get(self.dialect, f"SET TimeZone = 'Etc/GMT{-hours:+}'"))


@pytest.fixture(params=["sqlite", "duckdb", "postgres", "mysql"])
def database(request):
    if request.param == "mysql":
        return Database("mysql", request.getfixturevalue("mariadb"))
    if request.param == "postgres":
        return Database("postgres", request.getfixturevalue("postgres").cursor())
    return Database(request.param, (sqlite3 if request.param == "sqlite" else duckdb).connect(":memory:").cursor())


@pytest.fixture
def scored(database):
    """Load rows into a real database, and run a model's query there."""

    def score(model, rows):
        database.load(rows)
        return database.score(model)

    return score
