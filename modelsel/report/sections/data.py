"""The data: which rows and columns were used, the response, and the predictors."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from modelsel.design import Channels, expressions
from modelsel.phrases import counted, listed
from modelsel.report import axes
from modelsel.report.axes import Axes
from modelsel.report.blocks import Block, Chart, Listing, Paragraph, Section, Table
from modelsel.report.cells import MOST_ROWS, number
from modelsel.report.channels import channels_of, spreads, standard_deviations
from modelsel.report.palette import BLUE
from modelsel.report.sections import correlation
from modelsel.report.sections.agreement import is_of_trials, sample_remark
from modelsel.report.sections.calibration import spectra_chart
from modelsel.study import Study, described, treatment_of


def identity(study: Study) -> Hashable:
    """Equal for studies that one data section describes truly."""
    design = study.design
    values = study.totals.mean.tobytes(), study.n_train, study.n_test
    return (study.checksum, design.response.label, tuple(design.encoder.term_names), values, study.notes)


def distinct(studies: Sequence[Study]) -> list[Study]:
    return list({identity(study): study for study in dict.fromkeys(studies)}.values())


def subject(study: Study) -> str:
    return study.design.response.label + (f" in {study.origin.name}" if study.origin.name else "")


def section(study: Study, named: bool) -> Section:
    title = f"The data ({subject(study)})" if named else "The data"
    opening = [*([Paragraph(study.origin.credit)] if study.origin.credit else []), Listing(_what_was_used(study))]
    if not study.design.width or not study.design.family.has_order:
        return Section(title, [*opening, _distribution(study)])
    channels, conditioning = channels_of(study), correlation.Conditioning.of(study)
    blocks: list[Block] = [
        *opening,
        Paragraph(f"{correlation.strongest(study)} {conditioning.sentence}".strip()),
        _distribution(study),
        *([_spectra(study, among)] if (among := study.channels) else []),
        *correlation.charts(study, channels, conditioning),
        _columns_table(study),
    ]
    return Section(title, blocks)


def _what_was_used(study: Study) -> list[tuple[str, str]]:
    design, origin, totals = study.design, study.origin, study.totals
    encoder, (height, width) = design.encoder, study.shape
    source = f"{origin.name}, {origin.format}" if origin.name else origin.format[:1].upper() + origin.format[1:]
    rows = f"{study.n:,} used" + (f", {height - study.n:,} left out" if height > study.n else "")
    if study.n_test:
        other = "held out" if study.options.train_fraction else "more in a test table"
        rows += f": {study.n_train:,} to train on and {study.n_test:,} {other}"
    columns = f" in {counted(totals.width, 'column')}" if totals.width != len(encoder.terms) else ""
    spread = standard_deviations(study)[-1]
    read = _columns_read(study)
    unused = [str(name) for name in study.layouts[1] if name not in read]
    given = {"Weights": study.options.weights, "Groups": listed(study.group_columns) or None, "Time order": study.time}
    roles = {role: v if isinstance(v, str) else "given as a vector" for role, v in given.items() if v is not None}
    moments = f", with mean {number(totals.mean[-1], 4)} and standard deviation {number(spread)}"
    moments += " in the training rows" * bool(study.n_test)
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
        "Notes": " ".join(study.notes),
    }
    return [(label, text) for label, text in entries.items() if text]


def _columns_read(study: Study) -> set[str]:
    roles = (value for value in study.options.roles.values() if isinstance(value, str))
    return {
        *study.design.encoder.inputs,
        *study.group_columns,
        *expressions.columns_of(study.design.response.expression),
        *roles,
    }


def _abridged(names: Sequence[str], most: int = 12) -> str:
    return listed(names, most) if len(names) <= most else f"{', '.join(names[:4])}, …, {names[-1]}"


def _distribution(study: Study) -> Chart:
    y, response, family = study.design.y, correlation.response_label(study), study.design.family
    y = y if study.design.exposure is None else y / study.design.exposure
    response = f"share of successes in {response}" if is_of_trials(family) else response
    if len(family.levels) > 2:
        return _classes(study)
    y = y if family.has_order else np.abs(y)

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

    low, median, high = (number(value) for value in np.quantile(y, [0, 0.5, 1]))
    text = f"In the training rows {response} runs from {low} to {high}, with median {median}."
    return axes.Panel(draw).chart("The response", text + sample_remark(study), f"Histogram. {text}", correlation.HEIGHT)


def _classes(study: Study) -> Chart:
    design = study.design
    counts = np.bincount(design.y.astype(np.intp), minlength=len(design.family.levels))

    def draw(ax: Axes) -> None:
        axes.boxes(ax, 0, np.arange(len(counts)) - 0.32, counts, np.arange(len(counts)) + 0.32, BLUE)
        axes.across(ax, design.family.levels)
        ax.set(xlim=(0, 1.05 * counts.max()), xlabel="Rows")

    text = f"The classes of {design.response.label} have from {counts.min():,} to {counts.max():,} training rows."
    panel = axes.Panel(draw, left=axes.room_for(design.family.levels))
    return panel.chart("The response", text, f"Bar chart. {text}", max(0.9 + 0.2 * len(counts), 2))


def _spectra(study: Study, channels: Channels) -> Chart:
    design, remark = study.design, sample_remark(study)
    if step := treatment_of(design.encoder):
        remark += f" This section shows them after {described(step.treatments)}."
    y, spectra = pd.Series(design.y, name=design.response.label), design.x[:, channels.columns]
    return spectra_chart("The rows as curves", remark, channels, spectra, y, correlation.HEIGHT)


def _columns_table(study: Study) -> Table:
    design, with_response = study.design, correlation.with_response(study)
    frame = pd.DataFrame({"Column": design.encoder.column_names, "Mean": study.totals.mean[:-1]})
    frame["Standard deviation"] = spreads(study)
    if not study.is_streamed:
        frame["Least"], frame["Greatest"] = design.x.min(axis=0), design.x.max(axis=0)
    frame["Correlation with the response"] = with_response.round(3)
    remark = "Over the training rows" + (", weighted." if design.weights is not None else ".")
    if len(frame) > MOST_ROWS:
        frame = frame.iloc[np.argsort(-np.abs(with_response), kind="stable")[:MOST_ROWS]]
        remark += f" These are the {MOST_ROWS} of {len(with_response):,} most correlated with the response."
    return Table(frame, "The predictors' columns", 3, folded=True, remark=remark)
