"""General statistical models, which know nothing of graphs: DLM, GLM, DGLM and tracker (docs/models.md)."""

from dgm.models.counts import count_grid, count_likelihoods
from dgm.models.dglm import DGLM
from dgm.models.dlm import DLM
from dgm.models.families import Binomial, Family, Gaussian, Poisson
from dgm.models.glm import glm
from dgm.models.grid import Grid
from dgm.models.regression import CollinearityError, SeparationError
from dgm.models.tracker import Likelihoods, Pace, Tracker, learn_pace
from dgm.models.turning_points import follow_counts

__all__ = [
    "DGLM",
    "DLM",
    "Binomial",
    "CollinearityError",
    "Family",
    "Gaussian",
    "Grid",
    "Likelihoods",
    "Pace",
    "Poisson",
    "SeparationError",
    "Tracker",
    "count_grid",
    "count_likelihoods",
    "follow_counts",
    "glm",
    "learn_pace",
]
