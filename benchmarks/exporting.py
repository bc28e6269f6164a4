"""A million rows of an additive model: its query in DuckDB, beside `predict`.

python benchmarks/exporting.py
"""

import time

import duckdb
from everyday import with_factors
from measuring import machine

import modelsel as ms


def main() -> None:
    print(machine())
    rows = with_factors(1_000_000, 0.05)
    result, database = ms.additive(rows[:5000], "y"), duckdb.connect()
    database.from_df(rows).create("data")
    query, start = result.predictor.to_sql(), time.perf_counter()
    ours = result.predict(rows)
    middle = time.perf_counter()
    theirs = database.execute(f"SELECT prediction FROM ({query})").fetchnumpy()["prediction"]
    in_python, in_sql = middle - start, time.perf_counter() - middle
    print(result.headline, f"They differ by at most {abs(ours - theirs).max():.0e}.")
    print(f"predict {in_python:.1f} s; DuckDB {in_sql:.1f} s; {in_sql / in_python:.2f} times")


if __name__ == "__main__":
    main()
