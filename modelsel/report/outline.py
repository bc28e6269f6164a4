"""Which sections a report has, and in what order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from modelsel.evaluation.compare import Comparison
from modelsel.evaluation.stability import Stability
from modelsel.phrases import counted, listed
from modelsel.report.axes import Panel
from modelsel.report.blocks import Block, Chart, Heading, Note, Paragraph, Section
from modelsel.report.sections import data, diagnostics, model, presenter_of, provenance, summary
from modelsel.resampling.parallel import one_blas_thread
from modelsel.study.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Item = Result[Any] | Section


@one_blas_thread()
def section_of(result: Result[Any], title: str | None = None, assess: bool = True) -> Section:
    """One result's own section. With `assess`, it has the prediction error and the diagnostics, which cost time."""
    blocks = _findings(result, assess, prominent=True)
    if isinstance(result, Comparison):
        blocks += [Heading("The recommended model"), *model.written_out(result.chosen, prominent=True)]
    if assess and not isinstance(result, Stability):
        blocks += [Heading("Diagnostics"), *diagnostics.blocks(summary.model_of(result))]
    return Section(title or result.title, blocks, [result])


def plot(result: Result[Any], ax: "Axes | None" = None) -> "Axes":
    """Draw the method's main plot on `ax`, or on a new figure that pyplot does not hold."""
    from modelsel.report.style import LoneFigure, styled

    chart = presenter_of(result).main_chart(result)
    panel = cast(Panel, chart.draw)
    with styled(whole=ax is None):
        if ax is None:
            return panel(LoneFigure(figsize=(1.3 * chart.size[0], 1.2 * chart.size[1])))
        panel.draw(ax)
        for label in (ax.xaxis.label, ax.yaxis.label):  # made before our settings held
            label.set_parse_math(False)
        return ax


def outline(items: Sequence[Item], results: Sequence[Result[Any]], command: str | None) -> list[Section]:
    """The summary, then each data set before its first result, the items in order, and the provenance."""
    added = list(dict.fromkeys(item for item in items if isinstance(item, Result)))
    leading = [result for result in added if not any(_speaks_for(other, result) for other in added)]
    endings = _endings(added)
    sections = [summary.section({result: result.title + endings[result] for result in leading})] if leading else []
    studies = data.distinct([result.study for result in added])
    undescribed = {data.identity(study) for study in studies}
    for item in dict.fromkeys(items):
        if isinstance(item, Section):
            sections.append(item)
            continue
        if (identity := data.identity(item.study)) in undescribed:
            undescribed.remove(identity)
            sections.append(data.section(item.study, named=len(studies) > 1))
        own = _sections_of(item, item in leading, alone=len(leading) == 1)
        sections += [replace(section, title=section.title + endings[item]) for section in own]
    if not sections:
        sections.append(Section("", [Paragraph("Nothing has been added to this report.")]))
    return [*sections, provenance.section(results, command)]


def _endings(results: Sequence[Result[Any]]) -> dict[Result[Any], str]:
    """What each result's headings need to be told from the others': its data, and then a number."""
    several = len({data.subject(result.study) for result in results}) > 1
    seen: Counter[str] = Counter()
    endings = {}
    for result in results:
        ending = f" ({data.subject(result.study)})" if several else ""
        seen[result.title + ending] += 1
        endings[result] = ending + (f", no. {count}" if (count := seen[result.title + ending]) > 1 else "")
    return endings


def _speaks_for(other: Result[Any], result: Result[Any]) -> bool:
    """Whether `result` is only evidence for `other`, and so stays off the first screen."""
    if other is result or isinstance(result, Comparison) or isinstance(other, Stability):
        return False
    if isinstance(result, Stability):
        return data.identity(other.study) == data.identity(result.study)
    return isinstance(other, Comparison) and other.study is result.study


def _findings(result: Result[Any], assess: bool, prominent: bool) -> list[Block]:
    evidence = presenter_of(result).evidence(result)
    chosen = [] if isinstance(result, Comparison | Stability) else model.written_out(result, prominent)
    drawn = {block.title for block in evidence if isinstance(block, Chart)}
    return [
        Paragraph(result.headline, lead=True),
        *([Paragraph(result.verdict)] if assess and not isinstance(result, Stability) else []),
        *map(Note, result.own_notes),
        *evidence,
        *([Heading("The chosen model")] if chosen and prominent else []),
        *(block for block in chosen if not (isinstance(block, Chart) and block.title in drawn)),
    ]


def _sections_of(result: Result[Any], leads: bool, alone: bool) -> list[Section]:
    # The first screen has just given a lone answer's prediction error.
    sections = [Section(result.title, _findings(result, assess=not (leads and alone), prominent=leads))]
    if isinstance(result, Comparison):
        blocks = [Paragraph(result.chosen.headline, lead=True), *model.written_out(result.chosen, prominent=True)]
        sections.append(Section("The recommended model", blocks))
    if leads and not isinstance(result, Stability):
        title = "Diagnostics" if alone else f"Diagnostics: {result.title}"
        sections.append(Section(title, diagnostics.blocks(summary.model_of(result))))
    return sections


def default_title(results: Sequence[Result[Any]]) -> str:
    responses = list(dict.fromkeys(result.response for result in results))
    return f"Choosing a model for {listed(responses, 4)}" if responses else "Report"


def subtitle(items: Sequence[Item]) -> str:
    studies = data.distinct([item.study for item in items if isinstance(item, Result)])
    if len(studies) != 1:
        return listed(list(dict.fromkeys(map(data.subject, studies))), 4)
    [study] = studies
    sizes = counted(study.n, "row"), counted(len(study.design.structure), "candidate term")
    return " · ".join(filter(None, [study.origin.name, *sizes]))
