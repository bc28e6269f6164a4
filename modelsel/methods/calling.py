"""An analysis's public function, made from its declaration."""

from collections.abc import Callable
from functools import cache
from inspect import Parameter, Signature, cleandoc
from typing import Any

from modelsel.catalogue import Entry
from modelsel.methods.preparing import prepare
from modelsel.options.declaring import keywords_of
from modelsel.options.shared import Options


@cache
def public_function(entry: Entry) -> Callable[..., Any]:
    kind = entry.load()
    own, shared = keywords_of(kind), keywords_of(Options)
    signature = Signature(
        [
            Parameter("data", Parameter.POSITIONAL_OR_KEYWORD),
            Parameter("response", Parameter.POSITIONAL_OR_KEYWORD, default=None),
            *(Parameter(k.name, Parameter.KEYWORD_ONLY, default=k.default) for k in own + shared),
        ]
    )

    def function(data: Any, response: Any = None, **keywords: Any) -> Any:
        if unknown := keywords.keys() - signature.parameters.keys():
            raise TypeError(f"{entry.function}() got an unexpected keyword argument {min(unknown)!r}")
        analysis = kind(**{k.name: keywords.pop(k.name) for k in own if k.name in keywords})
        options = Options(**keywords, predicts=analysis.aims_at_prediction, as_given=analysis.takes_rows_as_given)
        return analysis.run(prepare(data, *analysis.settle(response, options)))

    helps = "\n".join(f"{k.name}: {k.metadata['flag'].help}" for k in own + shared)
    function.__doc__ = (
        f"{cleandoc(kind.__doc__)}\n\n"
        "data: A DataFrame, an array, a file or a bundled name.\nresponse: A column, a formula or a vector.\n" + helps
    )
    function.__name__ = function.__qualname__ = entry.function
    function.__module__ = "modelsel"
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function
