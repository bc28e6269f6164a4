"""Random draws, by NumPy or exactly as R makes them."""

from typing import Protocol

import numpy as np

from modelsel.errors import InputError
from modelsel.numerics.arrays import Indices

GENERATORS = ("numpy", "r", "r-3.5")
# Above this R's sample() changes its method.
R_MAX_ITEMS = 10**7


class Sampler(Protocol):
    def sample(self, items: int, size: int) -> Indices:
        """`size` of 0, …, `items` − 1, without replacement."""


class NumpySampler:
    def __init__(self, seed: int) -> None:
        self._generator = np.random.default_rng(seed % 2**64)

    def sample(self, items: int, size: int) -> Indices:
        return self._generator.permutation(items)[:size]


class RSampler:
    """The stream that follows R's set.seed(seed).

    Parameters
    ----------
    seed : int
    rounding : bool, default False
        Give the sample() of R 3.5 and before.
    """

    def __init__(self, seed: int, rounding: bool = False) -> None:
        if abs(seed) >= 2**31:
            raise InputError(f"R's seeds lie between -2147483647 and 2147483647, and {seed} does not.")
        value, scrambled = seed % 2**32, []
        for _ in range(51 + 624):
            value = (69069 * value + 1) % 2**32
            scrambled.append(value)
        self._twister = np.random.MT19937()
        self._twister.state = {
            "bit_generator": "MT19937",
            "state": {"key": np.array(scrambled[51:], dtype=np.uint32), "pos": 624},
        }
        self._rounding = rounding

    def uniform(self) -> float:
        """Draw one number, as R's runif(1) does."""
        return int(self._twister.random_raw()) / 2**32

    def index(self, items: int) -> int:
        if self._rounding:
            return int(items * self.uniform())
        bits = (items - 1).bit_length()
        while True:
            value = 0
            for _ in range(bits // 16 + 1):
                value = value << 16 | int(65536 * self.uniform())
            if (value := value % (1 << bits)) < items:
                return value

    def sample(self, items: int, size: int) -> Indices:
        """Draw without replacement, as R's sample(items, size) does.

        Parameters
        ----------
        items, size : int

        Returns
        -------
        numpy.ndarray
            Positions from 0, where R's are from 1.
        """
        if items > R_MAX_ITEMS:
            raise InputError(f"R's sampler is reproduced for up to {R_MAX_ITEMS:,} rows. Use --rng numpy.")
        pool, drawn = list(range(items)), []
        for _ in range(size):
            place = self.index(len(pool))
            drawn.append(pool[place])
            pool[place] = pool[-1]
            pool.pop()
        return np.array(drawn, dtype=np.intp)


def make_sampler(rng: str, seed: int) -> Sampler:
    return NumpySampler(seed) if rng == "numpy" else RSampler(seed, rounding=rng == "r-3.5")


def draw_folds(sampler: Sampler, items: int, folds: int) -> Indices:
    """R's sample(rep(1:folds, length = items)), counted from zero."""
    return sampler.sample(items, items) % folds
