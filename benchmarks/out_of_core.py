"""The whole `modelsel lasso` process on Parquet folders of one and ten million rows by 50 columns.

    python benchmarks/out_of_core.py [binomial|poisson]

Needs GNU time, the dask extra and 5 GB of temporary disk.
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from measuring import in_family, machine, run, synthetic

PART_ROWS = 1_000_000


def main(family: str = "gaussian") -> None:
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        seconds, written = [], 0
        for parts in (1, 10):
            for part in range(written, parts):
                x, y = (synthetic if family == "gaussian" else partial(in_family, family))(PART_ROWS, 50, 0.5, part)
                pd.DataFrame(x).add_prefix("x").assign(y=y).to_parquet(Path(folder, f"{part}.parquet"))
            written, size = parts, sum(file.stat().st_size for file in Path(folder).iterdir())
            process = run([sys.executable, "-m", "modelsel", "lasso", folder, "-y", "y", "--family", family, "--json"])
            rows = json.loads(process.output)["n"]
            seconds.append(process.seconds)
            print(f"{rows:>11,} rows, {size / 1e9:.1f} GB: {process.seconds:6.1f} s, peak {process.peak_mb:5.0f} MB")
    print(f"Ten times the rows take {seconds[1] / seconds[0]:.1f} times as long.")


if __name__ == "__main__":
    main(*sys.argv[1:])
