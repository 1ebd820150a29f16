"""Arguments turned into arrays of known shape, or into an error that names them."""

from typing import Any, TypeAlias, cast

import numpy as np
from scipy import sparse

from dgm.arrays import Floats
from dgm.errors import InputError

Design: TypeAlias = "Floats | sparse.csr_array[np.float64]"


def numbers(name: str, value: Any, *, missing: bool = False) -> Floats:
    try:
        plain = np.ma.filled(value.astype(float), np.nan) if np.ma.isMaskedArray(value) else value
        array: Floats = np.asarray(plain, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a regular array of numbers") from None
    if np.isinf(array).any() if missing else not np.isfinite(array).all():
        raise InputError(f"{name} must not contain {'infinity' if missing else 'NaN or infinity'}")
    return array


def vector(name: str, value: Any, length: int, *, missing: bool = False) -> Floats:
    """One number stands for all."""
    array = numbers(name, value, missing=missing)
    if array.shape not in ((), (length,)):
        raise InputError(f"{name} must have shape ({length},), not {array.shape}")
    return np.broadcast_to(array, length)


def square(name: str, value: Any, size: int, *, over_time: bool = False) -> Floats:
    """A number stands for that multiple of the identity, and a vector for a diagonal."""
    array = numbers(name, value)
    if array.shape in ((), (size,)):
        return np.eye(size) * array
    if over_time and array.ndim == 1 and size == 1:
        return array[:, None, None]
    if array.shape[-2:] != (size, size) or array.ndim > 2 + over_time:
        either = f" or (periods, {size}, {size})" if over_time else ""
        raise InputError(f"{name} must have shape ({size}, {size}){either}, not {array.shape}")
    return array


def symmetric(name: str, value: Any, size: int, *, over_time: bool = False) -> Floats:
    """A covariance or a precision."""
    if not size:
        raise InputError("prior_mean must have at least one entry")
    array = square(name, value, size, over_time=over_time)
    slack = 1e-9 * np.abs(array).max()
    if np.abs(array - array.mT).max() > slack or np.linalg.eigvalsh(array).min() < -slack:
        raise InputError(f"{name} must be symmetric and positive semi-definite")
    return array


def design_matrix(value: Any, columns: int | None = None) -> Design:
    design: Design
    if sparse.issparse(value):
        design = sparse.csr_array(cast(Any, value), dtype=np.float64)
        numbers("design", design.data)
    else:
        design = numbers("design", value)
        if columns is not None:  # one observation needs no second axis
            design = np.atleast_2d(design)
    if design.ndim != 2 or not design.shape[-1] or columns not in (None, design.shape[-1]):
        raise InputError(
            f"design must have shape (observations, {columns or 'parameters'}), not {design.shape}"
        )
    return design


def in_period(name: str, matrices: Floats, period: int) -> Floats:
    """The matrix for this period, whether or not it varies over time."""
    if matrices.ndim == 2:
        return matrices
    if period >= len(matrices):
        raise InputError(f"{name} covers {len(matrices)} periods, but at least {period + 1} are needed")
    matrix: Floats = matrices[period]
    return matrix
