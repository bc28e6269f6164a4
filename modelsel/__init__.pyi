from .design.model import Model as Model
from .design.saving import load_model as load_model
from .errors import InputError as InputError
from .report import Report as Report
from .resampling.samplers import RSampler as RSampler
from .study.result import Result as Result
from .tables import load_dataset as load_dataset
from .tables import read_table as read_table

__version__: str

# The catalogue's functions. lazy_loader reads this file, and allows no import of `Any`.
def __getattr__(name: str): ...  # type: ignore[no-untyped-def]
