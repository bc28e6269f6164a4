"""How many rows each check of a table looks at. A check costs the same on any larger table."""

# To tell what a column's cells are, such as dates.
ROWS_FOR_A_KIND = 200
# Every pair of these is measured, to find near copies.
ROWS_FOR_PAIRS = 600
# A predictor that restates the response does so in any rows.
ROWS_FOR_A_LEAK = 1_000
# To rank columns by how well they predict another, whose gaps they are to fill.
ROWS_FOR_DONORS = 2_000
# To rank weak effects, and to test whether a group's rows err alike.
ROWS_FOR_A_RANKING = 3_000
# To test a season, of which each level needs rows of its own.
ROWS_FOR_A_SEASON = 5_000
# To test one column's part in a fitted model.
ROWS_FOR_A_PART = 10_000
# To see how labels repeat and nest, where a group may have few rows.
ROWS_FOR_LABELS = 20_000
# To test whether a column's gaps, which may be rare, predict the response.
ROWS_FOR_GAPS = 50_000
