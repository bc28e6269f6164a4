"""Table and formula in, matrix and terms out."""

# ruff: noqa: F401
from modelsel.design.channels import FEWEST_CHANNELS, Channels, find_channels
from modelsel.design.choosing import match_terms, spelt_out
from modelsel.design.cleaning import aligned, as_pandas, clean, float_columns
from modelsel.design.design import Design, finite_matrix, finite_offset, response_values
from modelsel.design.domain import Cloud, Domain
from modelsel.design.encoder import INTERCEPT, Encoder, Term
from modelsel.design.expressions import Expression, call, columns_of
from modelsel.design.formula import Specification
from modelsel.design.functions import FUNCTIONS
from modelsel.design.groups import Groups
from modelsel.design.intervals import SCORES, Calibration, Intervals, NormalTheory, Spread
from modelsel.design.predictor import DEFAULT_LEVEL, Predictor
from modelsel.design.response import BackTransform, Maths, Tail, inverse_of
from modelsel.design.source import MIN_ROWS, CompleteRows, Source, complete_rows, row_notes, settle_roles
from modelsel.design.steps.filling import Fill, indicator_of
from modelsel.design.steps.spectra import Project, Treat
from modelsel.design.variables import Variable
