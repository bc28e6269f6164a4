"""Steps that treat a table before its terms are built. Each is learnt inside a fold, and saved with the model."""

from modelsel.design.steps.filling import Fill
from modelsel.design.steps.spectra import Project, Treat
from modelsel.design.steps.step import Step

# The only steps that a saved model may name.
_KINDS: tuple[type[Step], ...] = (Fill, Treat, Project)
STEPS = {step.kind: step for step in _KINDS}
