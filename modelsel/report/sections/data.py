"""The data: which rows and columns were used, the response, and the predictors."""

import shlex
from collections.abc import Sequence

import numpy as np
import pandas as pd

from modelsel.design import Channels
from modelsel.numerics.arrays import Floats
from modelsel.numerics.joint.assumptions import kaplan_meier
from modelsel.phrases import counted, listed
from modelsel.report import axes
from modelsel.report.axes import Axes
from modelsel.report.blocks import Block, Chart, Listing, Paragraph, Section, Table, paragraphs
from modelsel.report.cells import MOST_ROWS, number
from modelsel.report.palette import BLUE
from modelsel.report.sections import correlation
from modelsel.report.sections.agreement import is_of_trials, sample_remark
from modelsel.report.sections.calibration import spectra_chart
from modelsel.results.data_summary import DataSummary
from modelsel.study import described, treatment_of


def distinct(tables: Sequence[DataSummary]) -> list[DataSummary]:
    return list({about.identity: about for about in dict.fromkeys(tables)}.values())


def section(about: DataSummary) -> Section:
    title = "The data"
    opening = [*([Paragraph(about.origin.credit)] if about.origin.credit else []), Listing(_what_was_used(about))]
    opening += _decisions(about)
    if not about.sample.width or not about.sample.family.has_order:
        return Section(title, [*opening, _distribution(about)])
    channels, conditioning = about.spectrum, about.conditioning
    blocks: list[Block] = [
        *opening,
        Paragraph(f"{correlation.strongest(about)} {correlation.collinearity(conditioning)}".strip()),
        _distribution(about),
        *([_spectra(about, among)] if (among := about.channels) else []),
        *correlation.charts(about, channels, conditioning),
        _columns_table(about),
    ]
    return Section(title, blocks)


def in_brief(used: Sequence[DataSummary]) -> list[Section]:
    """Each table once, as the first result used it."""
    tables = {(about.origin.name, about.checksum, about.subject): about for about in reversed(used)}
    return [
        Section(
            f"The data ({about.subject})" if len(tables) > 1 else "The data",
            [*paragraphs(about.origin.credit), Listing(_what_was_used(about)), *_decisions(about)],
        )
        for about in reversed(tables.values())
    ]


def _what_was_used(about: DataSummary) -> list[tuple[str, str]]:
    design, origin, totals = about.sample, about.origin, about.totals
    encoder, (height, width) = design.encoder, about.shape
    source = f"{origin.name}, {origin.format}" if origin.name else origin.format[:1].upper() + origin.format[1:]
    rows = f"{about.n:,} used" + (f", {height - about.n:,} left out" if height > about.n else "")
    if about.n_test:
        other = "held out" if about.is_split else "more in a test table"
        rows += f": {about.n_train:,} to train on and {about.n_test:,} {other}"
    columns = f" in {counted(totals.width, 'column')}" if totals.width != len(encoder.terms) else ""
    spread = about.response_spread
    unused = about.unused
    given = {"Weights": about.roles["weights"], "Groups": listed(about.group_columns) or None, "Time order": about.time}
    roles = {role: v if isinstance(v, str) else "given as a vector" for role, v in given.items() if v is not None}
    moments = f", with mean {number(totals.mean[-1], 4)} and standard deviation {number(spread)}"
    moments += " in the training rows" * bool(about.n_test)
    entries = {
        "Source": f"{source}, with {counted(height, 'row')} and {counted(width, 'column')}",
        "Rows": rows,
        "Response": design.response.label + moments * design.family.has_residuals,
        "Candidate terms": f"{len(encoder.terms):,}{columns}: {_abridged(encoder.term_names)}"
        + ("" if encoder.intercept else "; no intercept"),
        "Always kept": listed(design.kept),
        **roles,
        "Columns not used": f"{len(unused):,}: {_abridged(unused)}" if unused else "",
        "How it was read": " ".join(origin.notes),
        "Notes": " ".join(note for note in about.notes if not _is_decided(note, about)),
    }
    return [(label, text) for label, text in entries.items() if text]


def _is_decided(note: str, about: DataSummary) -> bool:
    """Whether the table of decisions says it."""
    return any(
        note is each.note or (each.leaves_out and note.startswith(each.decision[:-1])) for each in about.decisions
    )


def _decisions(about: DataSummary) -> list[Block]:
    if not about.decisions:
        return []
    remark = f"To make the same decisions with no guess, give {shlex.join(['--as-given', *about.settled])}"
    return [Table(about.decisions_table, "How the table was read", remark=remark)]


def _abridged(names: Sequence[str], most: int = 12) -> str:
    return listed(names, most) if len(names) <= most else f"{', '.join(names[:4])}, …, {names[-1]}"


def _distribution(about: DataSummary) -> Chart:
    y, response, family = about.sample.y, about.response_label, about.sample.family
    y = y if about.sample.exposure is None else y / about.sample.exposure
    response = f"share of successes in {response}" if is_of_trials(family) else response
    if family.section == "several":
        return _classes(about)
    y = family.shown(y)

    def draw(ax: Axes) -> None:
        bins = int(np.clip(1.3 * np.sqrt(len(y)), 5, 40))
        low, high = axes.padded(y.min(), y.max(), 0)
        if high - low < 60 and np.all(y == np.round(y)):  # bins that straddle whole numbers would make a false comb
            step = max(round((high - low) / bins), 1)
            edges = np.arange(low - 0.5, high + step, step)
        else:
            edges = np.linspace(low, high, bins + 1)
        counts, gap = np.histogram(y, edges)[0], 0.04 * (edges[1] - edges[0])
        axes.boxes(ax, edges[:-1] + gap, 0, edges[1:] - gap, counts, BLUE, alpha=0.85)
        ax.set(xlim=axes.padded(edges[0], edges[-1], 0.02), ylim=(0, max(1.06 * counts.max(), 3)), ylabel="Rows")
        ax.set_xlabel(axes.short(response, 40))

    text = f"In the training rows {response} runs from {number(y.min())} to {number(y.max())}, {_median(about, y)}."
    return axes.Panel(draw).chart("The response", text + sample_remark(about), f"Histogram. {text}", correlation.HEIGHT)


def _median(about: DataSummary, shown: Floats) -> str:
    design = about.sample
    if design.family.section != "survival":
        return f"with median {number(np.median(shown))}"
    times, lasting = kaplan_meier(design.y, design.outcomes().weights)
    if lasting[-1] > 0.5:
        return "censored times included. More than half outlast the follow-up, so there is no median"
    return f"censored times included. Kaplan and Meier's median is {number(times[np.argmax(lasting <= 0.5)])}"


def _classes(about: DataSummary) -> Chart:
    design = about.sample
    counts = np.bincount(design.y.astype(np.intp), minlength=len(design.family.levels))

    def draw(ax: Axes) -> None:
        axes.boxes(ax, 0, np.arange(len(counts)) - 0.32, counts, np.arange(len(counts)) + 0.32, BLUE)
        axes.across(ax, design.family.levels)
        ax.set(xlim=(0, 1.05 * counts.max()), xlabel="Rows")

    text = f"The classes of {design.response.label} have from {counts.min():,} to {counts.max():,} training rows."
    panel = axes.Panel(draw, left=axes.room_for(design.family.levels))
    return panel.chart("The response", text, f"Bar chart. {text}", max(0.9 + 0.2 * len(counts), 2))


def _spectra(about: DataSummary, channels: Channels) -> Chart:
    design, remark = about.sample, sample_remark(about)
    if step := treatment_of(design.encoder):
        remark += f" This section shows them after {described(step.treatments)}."
    y, spectra = pd.Series(design.y, name=design.response.label), design.x[:, channels.columns]
    return spectra_chart("The rows as curves", remark, channels, spectra, y, correlation.HEIGHT)


def _columns_table(about: DataSummary) -> Table:
    design, with_response = about.sample, about.correlations
    frame = pd.DataFrame({"Column": design.encoder.column_names, "Mean": about.totals.mean[:-1]})
    frame["Standard deviation"] = about.spreads
    if not about.unsampled:
        frame["Least"], frame["Greatest"] = design.x.min(axis=0), design.x.max(axis=0)
    frame["Correlation with the response"] = with_response.round(3)
    remark = "Over the training rows" + (", weighted." if design.weights is not None else ".")
    if len(frame) > MOST_ROWS:
        frame = frame.iloc[np.argsort(-np.abs(with_response), kind="stable")[:MOST_ROWS]]
        remark += f" These are the {MOST_ROWS} of {len(with_response):,} most correlated with the response."
    return Table(frame, "The predictors' columns", 3, folded=True, remark=remark)
