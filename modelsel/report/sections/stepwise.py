"""Stepwise search: its trace, and which terms are in at each step."""

import numpy as np

from modelsel.methods.stepwise import StepwiseResult
from modelsel.report.axes import Axes, Panel, along_top, spaced
from modelsel.report.blocks import Block, Chart, Paragraph, Table
from modelsel.report.cells import number
from modelsel.report.sections import searches

LONGEST_OPEN_TABLE = 12


def evidence(result: StepwiseResult) -> list[Block]:
    trace, table = result.trace, result.table
    last = len(trace) - 1
    headings = {"step": "Step", "action": "Action", "term": "Term", "size": "Terms", "rss": "RSS"}
    headings |= {"deviance": "Deviance", "train_mse": "Training MSE", "step_aic": searches.criterion_label(result)}
    headings |= {"statistic": result.family.words.test, "p": "p-value", "cv_loss": "Cross-validated loss"}
    steps = Table(table.rename(columns=headings), "Every step", 5, last, folded=last >= LONGEST_OPEN_TABLE)
    if not last:
        return [Paragraph(f"No single step improves on the start. {searches.scales_sentence(result)}"), steps]
    titles = [f"Step {row.step}: {row.action} {row.term}".strip() for row in table.itertuples()]
    term_map = searches.term_map(result, trace, np.arange(last + 1.0), last, "Step")
    return [
        Paragraph(
            f"The search takes one step at a time, by {result.chosen_by}, so a better model may exist that it never "
            f"met. {searches.scales_sentence(result)}"
        ),
        main_chart(result),
        *([term_map] if term_map else []),
        searches.explorer(result, "Explore the steps", trace, titles, last),
        steps,
    ]


def main_chart(result: StepwiseResult) -> Chart:
    trace = result.trace
    x, scores, last = np.arange(float(len(trace))), searches.scores_of(result, trace), len(trace) - 1

    def draw(ax: Axes) -> None:
        searches.draw_criterion(ax, result, x, scores, last)
        places = spaced(len(x), 12 if len(x) <= 12 else 7)
        along_top(ax, "Terms in the model", x[places], [str(trace[place].model.sum()) for place in places])
        ax.set_xlabel("Step")

    label = searches.criterion_label(result)
    caption = "Lower is better. The orange point is the chosen model, where the search stopped."
    alt = f"{label} against the step, from {number(scores[0], 5)} at the start to {number(scores[-1], 5)}."
    stops = x[searches.stops_among(len(x), last)]
    return Panel(draw, top=0.46).chart(f"{label} at each step", caption, alt, searches.HEIGHT, stops)
