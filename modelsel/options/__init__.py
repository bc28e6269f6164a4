"""How an option is declared, and those that every analysis shares."""

# ruff: noqa: F401
from modelsel.options.declaring import as_list, is_number, keywords_of, option, require_whole, settle_options
from modelsel.options.request import Request
from modelsel.options.shared import DEFAULT_SEED, Options
