"""General statistical models, which know nothing of graphs: DLM, GLM and DGLM (docs/models.md)."""

from dgm.models.dglm import DGLM
from dgm.models.dlm import DLM
from dgm.models.families import Binomial, Family, Gaussian, Poisson
from dgm.models.glm import glm
from dgm.models.regression import CollinearityError, SeparationError

__all__ = [
    "DGLM",
    "DLM",
    "Binomial",
    "CollinearityError",
    "Family",
    "Gaussian",
    "Poisson",
    "SeparationError",
    "glm",
]
