from .api import adaptive_lasso as adaptive_lasso
from .api import additive as additive
from .api import analyse as analyse
from .api import best_subset as best_subset
from .api import compare as compare
from .api import degree_sweep as degree_sweep
from .api import effect as effect
from .api import elastic_net as elastic_net
from .api import fit as fit
from .api import lasso as lasso
from .api import pcr as pcr
from .api import pls as pls
from .api import relaxed_lasso as relaxed_lasso
from .api import ridge as ridge
from .api import robust as robust
from .api import spectral as spectral
from .api import stability as stability
from .api import stepwise as stepwise
from .errors import InputError as InputError
from .export.loading import load_model as load_model
from .export.model import Model as Model
from .report import Report as Report
from .resampling.samplers import RSampler as RSampler
from .results.result import Result as Result
from .tables import load_dataset as load_dataset
from .tables import read_table as read_table

__version__: str
