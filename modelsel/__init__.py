"""Choose a regression model and explain the choice.

Each name loads its module on first use, so that importing modelsel, and `modelsel --help`, cost almost nothing.
"""

from pathlib import Path

import lazy_loader

__version__ = "0.4.0"

# Imported straight from a checkout, data/ and templates/ lie beside this package and not inside it.
if not (Path(__file__).parent / "data").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
