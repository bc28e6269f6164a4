from .errors import InputError as InputError
from .export.loading import load_model as load_model
from .export.model import Model as Model
from .report import Report as Report
from .resampling.samplers import RSampler as RSampler
from .results.result import Result as Result
from .tables import load_dataset as load_dataset
from .tables import read_table as read_table

__version__: str

# The catalogue's functions. lazy_loader reads this file, and allows no import of `Any`.
def __getattr__(name: str): ...  # type: ignore[no-untyped-def]
