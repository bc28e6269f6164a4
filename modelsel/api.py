"""A function for each analysis in the catalogue, made from its declaration. Editors read `api.pyi`."""

from collections.abc import Callable
from functools import cache
from inspect import Parameter, Signature
from typing import Any

from modelsel.catalogue import BY_FUNCTION
from modelsel.methods import signatures
from modelsel.methods.preparing import prepare
from modelsel.options import Options, keywords_of


@cache
def __getattr__(name: str) -> Callable[..., Any]:
    if name not in BY_FUNCTION:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    entry = BY_FUNCTION[name]
    kind = entry.load()
    own = {keyword.name for keyword in keywords_of(kind)}
    signature = Signature(
        [
            Parameter("data", Parameter.POSITIONAL_OR_KEYWORD),
            Parameter("response", Parameter.POSITIONAL_OR_KEYWORD, default=None),
            *(Parameter(k.name, Parameter.KEYWORD_ONLY, default=k.default) for k in signatures.keywords(entry)),
        ]
    )

    def function(data: Any, response: Any = None, **keywords: Any) -> Any:
        if unknown := keywords.keys() - signature.parameters.keys():
            raise TypeError(f"{name}() got an unexpected keyword argument {min(unknown)!r}")
        analysis = kind(**{key: value for key, value in keywords.items() if key in own})
        options = Options(**{key: value for key, value in keywords.items() if key not in own})
        return analysis.run(prepare(data, analysis.request(response, options)))

    function.__doc__ = signatures.docstring(entry)
    function.__name__ = function.__qualname__ = name
    function.__module__ = "modelsel"
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function
