"""Which sections a report has, and in what order."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, cast

from modelsel.phrases import counted, listed
from modelsel.report.axes import Axes, Panel
from modelsel.report.blocks import Answer, Block, Chart, Heading, Note, Paragraph, Section
from modelsel.report.responses import unseen_rows
from modelsel.report.sections import (
    data,
    diagnostics,
    fit,
    forecast,
    model,
    presenter_of,
    provenance,
    summary,
    validation,
)
from modelsel.resampling import one_blas_thread
from modelsel.results import Result

Item = Any  # a result, a comparison or a section
# Drawing takes most of a report's time, and few readers open a folded section.
MOST_FOLDED_CHARTS = 2


@one_blas_thread()
def section_of(result: Any, title: str | None = None, assess: bool = True) -> Section:
    """One result's own section. With `assess`, it has the prediction error and the diagnostics, which cost time."""
    first, *others = _sections_of(result, alone=True, assess=assess, pictured=False)
    blocks = [*first.blocks, *(block for section in others for block in (Heading(section.title), *section.blocks))]
    return Section(title or result.title, blocks, [result])


def plot(result: Any, ax: "Axes | None" = None, of: str | None = None) -> "Axes":
    """Draw the method's main plot on `ax`, or on a new figure that pyplot does not hold."""
    from modelsel.report.style import LoneFigure, styled

    chart = presenter_of(result).main_chart(result) if of is None else fit.effect_chart(result, of)
    panel = cast(Panel, chart.draw)
    with styled(whole=ax is None):
        if ax is None:
            return panel(LoneFigure(figsize=(1.3 * chart.size[0], 1.2 * chart.size[1])))
        panel.draw(ax)
        if panel.legend_rows:
            ax.legend()
        for label in (ax.xaxis.label, ax.yaxis.label):  # made before our settings held
            label.set_parse_math(False)
        return ax


def outline(items: Sequence[Item], results: Sequence[Result[Any]], command: str | None) -> list[Section]:
    """The summary, the items in order with each data set after its first, and the provenance."""
    added = list(dict.fromkeys(item for item in items if isinstance(item, Result)))
    speakers = {result: next((other for other in added if _speaks_for(other, result)), None) for result in added}
    leading = [result for result in added if speakers[result] is None]
    endings = _endings(added)
    answered = [result for item in items if isinstance(item, Answer) for result in item.results]
    is_alone = len(leading) == 1 and not answered
    sections = [summary.section({result: result.title + endings[result] for result in leading})] if leading else []
    sections = [] if answered else sections  # the author's own order stands
    for item in dict.fromkeys(items):
        if isinstance(item, Section):
            sections.append(item)
        elif item in leading and not is_alone:
            sections.append(Section(item.title + endings[item], as_an_answer(item)))
        elif item in leading:
            behind = [result for result in added if result is not item]
            sections += [*_sections_of(item, alone=True, pictured=True), data.section(item.summary.modelled)]
            if folded := [result for result in behind if result is not presenter_of(item).model_of(item)]:
                sections.append(Section("Further analyses", []))
                sections += [Section(r.title + endings[r], _in_brief(r), folded=True) for r in folded]
        elif not is_alone:
            sections.append(Section(item.title + endings[item], as_an_answer(item), folded=True))
    if not is_alone:
        sections += data.in_brief([result.summary.modelled for result in (*leading, *answered)])
    if not sections:
        sections.append(Section("", [Paragraph("Nothing has been added to this report.")]))
    return [*sections, provenance.section(results, command)]


def _speaks_for(other: Result[Any], result: Result[Any]) -> bool:
    """Whether `result` is only evidence for `other`. One with no model of its own is that for any of the same data."""
    ours, theirs = presenter_of(result), presenter_of(other)
    if other is result or theirs.model_of(other) is None:
        return False
    if ours.model_of(result) is None and ours.first_screen is None:
        return other.summary.modelled.identity == result.summary.data.identity
    return theirs.speaks_for(other, result)


def _opening(result: Result[Any], assess: bool) -> list[Block]:
    chosen = presenter_of(result).model_of(result)
    if chosen is result:
        verdict = [Paragraph(result.verdict)] if assess else []
        return [
            Paragraph(result.headline, lead=True),
            *verdict,
            *model.units(result),
            *map(Note, [*result.leak_notes, *result.own_notes]),
        ]
    said_later = [] if chosen is None else chosen.own_notes
    return [Paragraph(result.headline, lead=True), *(Note(note) for note in result.own_notes if note not in said_later)]


def _in_brief(result: Result[Any]) -> list[Block]:
    presenter = presenter_of(result)
    written = model.written_out(result, prominent=False, assess=True) if presenter.model_of(result) is result else []
    evidence = presenter.evidence(result)
    if undrawn := [place for place, block in enumerate(evidence) if block.kind == "chart"][MOST_FOLDED_CHARTS:]:
        more = Paragraph(f"A report on this method alone has {counted(len(undrawn), 'more figure')}.")
        rest = [block for block in evidence[undrawn[0] :] if block.kind in ("table", "explorer", "note")]
        evidence = [*evidence[: undrawn[0]], more, *rest]
    return [*_opening(result, assess=True), *evidence, *written]


def as_an_answer(result: Result[Any]) -> list[Block]:
    """One of several on a page: its sentences, its main figure, its tables and its model."""
    presenter = presenter_of(result)
    chosen = presenter.model_of(result)
    evidence = presenter.evidence(result)
    charts = [block for block in evidence if block.kind == "chart"]
    tables = [block for block in evidence if block.kind in ("table", "note")]
    verdict = [] if chosen is result else [Paragraph(result.verdict)]
    written = [] if chosen is None else model.written_out(chosen, prominent=False, assess=True)
    opening = _opening(result, assess=True)
    return [*opening[:1], *verdict, *opening[1:], *charts[:1], *tables, *written]


def _in_full(result: Result[Any], assess: bool) -> list[Block]:
    """The sentences, figures, model and evidence of a result that has a model of its own."""
    evidence = presenter_of(result).evidence(result)
    drawn = {block.title for block in evidence if isinstance(block, Chart)}
    written = model.written_out(result, prominent=True, assess=assess)
    return [
        *_opening(result, assess),
        *(model.key_figures(result) if assess else []),
        *(block for block in written if not (isinstance(block, Chart) and block.title in drawn)),
        *([Heading("The evidence"), *evidence] if evidence else []),
    ]


def _sections_of(result: Result[Any], alone: bool, pictured: bool, assess: bool = True) -> list[Section]:
    """`pictured` says that the first screen has the picture of its predictions."""
    presenter = presenter_of(result)
    chosen = presenter.model_of(result)
    sections = (
        [] if chosen is result else [Section(result.title, _opening(result, assess) + presenter.evidence(result))]
    )
    if chosen is None:
        return sections
    sections.append(Section(result.title if chosen is result else "The recommended model", _in_full(chosen, assess)))
    if assess and (outlook := forecast.blocks(chosen)):
        sections.append(Section("The forecast" if alone else f"The forecast: {result.title}", outlook))
    if assess and chosen.evaluation is not None:
        sections.append(Section("The held-out rows", validation.blocks(chosen.evaluation)))
    if assess:
        picture = [] if pictured and presenter.first_screen is None else unseen_rows(chosen)
        title = "Diagnostics" if alone else f"Diagnostics: {result.title}"
        sections.append(Section(title, diagnostics.blocks(chosen, picture)))
    return sections


def _endings(results: Sequence[Result[Any]]) -> dict[Result[Any], str]:
    """What each result's headings need to be told from the others': its data, and then a number."""
    subjects = {result: result.summary.data.subject for result in results}
    several = len(set(subjects.values())) > 1
    seen: Counter[str] = Counter()
    endings = {}
    for result in results:
        ending = f" ({subjects[result]})" if several else ""
        seen[result.title + ending] += 1
        endings[result] = ending + (f", no. {count}" if (count := seen[result.title + ending]) > 1 else "")
    return endings


def default_title(results: Sequence[Result[Any]]) -> str:
    if len(results) == 1 and (own := presenter_of(results[0]).page_title):
        return own(results[0])
    responses = list(dict.fromkeys(r.summary.data.sample.response.label for r in results))
    return f"Choosing a model for {listed(responses, 4)}" if responses else "Report"


def subtitle(items: Sequence[Item]) -> str:
    tables = data.distinct([item.summary.data for item in items if isinstance(item, Result)])
    if len(tables) != 1:
        return listed(list(dict.fromkeys(about.subject for about in tables)), 4)
    [about] = tables
    sizes = counted(about.n, "row"), counted(len(about.sample.structure), "candidate term")
    return " · ".join(filter(None, [about.origin.name, *sizes]))
