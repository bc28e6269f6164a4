"""Results in; figures, pages and workbooks out. This layer draws and never fits.

Each name loads its module on first use, and Matplotlib loads only when something is drawn.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
