"""Keep text from being run as a formula by the spreadsheet that opens a CSV file."""

import re

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_FORMULA_OPENINGS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def csv_safe(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would run it. A number such as -1.5 is left as it is."""
    bare = text.strip()
    runs = text.startswith(("\t", "\r")) or (len(bare) > 1 and bare.startswith(_FORMULA_OPENINGS))
    return f"'{text}" if runs and not _NUMBER.fullmatch(bare) else text
