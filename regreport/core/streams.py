"""Seeded random numbers, in one stream for each step of the work."""

import zlib

import numpy as np


def stream(seed: int, name: str, *part: int) -> np.random.Generator:
    """A step's own generator, so that a new step changes no other step's numbers."""
    sequence = np.random.SeedSequence(seed, spawn_key=(zlib.crc32(name.encode()), *part))
    return np.random.Generator(np.random.SFC64(sequence))
