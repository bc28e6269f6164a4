"""Choose a regression model and explain the choice.

Each name loads its module on first use, so that importing modelsel, and `modelsel --help`, cost almost nothing.
"""

from pathlib import Path
from typing import Any

import lazy_loader

from modelsel.catalogue import BY_FUNCTION

__version__ = "0.4.0"

# Imported straight from a checkout, data/ and templates/ lie beside this package and not inside it.
if not (Path(__file__).parent / "data").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

_from_stub, _, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ += list(BY_FUNCTION)


def __getattr__(name: str) -> Any:
    if name not in BY_FUNCTION:
        return _from_stub(name)
    from modelsel.methods.preparing import public_function

    return public_function(BY_FUNCTION[name])


def __dir__() -> list[str]:
    return __all__
