"""Files in, DataFrames out; and what each column of a DataFrame is."""

# ruff: noqa: F401
from modelsel.tables.columns.deciding import learn_plan, usable_column
from modelsel.tables.columns.kinds import column_kinds, describe_columns
from modelsel.tables.columns.names import match_column, select_columns
from modelsel.tables.columns.plan import GAP_LEVEL, Column, Plan
from modelsel.tables.columns.reading import english_order
from modelsel.tables.formats.bundled import DATASETS
from modelsel.tables.provenance import Origin, origin, row_names, row_phrase
from modelsel.tables.reader import load_dataset, read_cells, read_new_rows, read_table
