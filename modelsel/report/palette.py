"""Colours after Okabe and Ito's, which colour-blind readers can tell apart.

In a page each becomes a CSS variable, so a figure drawn in these colours follows the dark theme.
"""

INK = "#1c2530"
MUTED = "#566270"
GREY = "#aab3be"
RULE = "#e3e7ec"
PAPER = "#ffffff"
BLUE = "#0072b2"
ORANGE = "#c85200"
GREEN = "#00855f"
PURPLE = "#a8509a"
GOLD = "#a87800"
SKY = "#3d9bd1"

SERIES = (BLUE, ORANGE, GREEN, PURPLE, GOLD, SKY)

# One meaning has one colour in every figure.
CHOSEN = ORANGE
TUNING = BLUE
TRAIN = MUTED
TEST = GREEN

CSS_NAMES = {
    "#000000": "ink",
    INK: "ink",
    MUTED: "muted",
    GREY: "grey",
    RULE: "rule",
    PAPER: "paper",
    BLUE: "blue",
    ORANGE: "orange",
    GREEN: "green",
    PURPLE: "purple",
    GOLD: "gold",
    SKY: "sky",
}
