"""Checks and evens out the bytes of some whole lines, so that Arrow parses them as csv would."""

import numpy as np

from ...arrays import Array

QUOTE, SPACE, LINE_FEED, RETURN = b'" \n\r'


def line_ends(block: Array) -> Array:
    return (block == LINE_FEED) | (block == RETURN)


def filled_lines(block: Array) -> int:
    ends = line_ends(block)
    return int(np.count_nonzero(ends[1:] > ends[:-1]) + (not ends[-1]))


def is_well_quoted(block: Array, separator: int) -> bool:
    """Whether every quotation mark opens a cell, closes one, or is doubled inside one."""
    quotes = np.flatnonzero(block == QUOTE)
    beside = np.append(quotes[::2] - 1, quotes[1::2] + 1)
    allowed = np.zeros(256, bool)
    allowed[[separator, QUOTE, LINE_FEED, RETURN]] = True
    inside = (beside >= 0) & (beside < len(block))
    return len(quotes) % 2 == 0 and bool(allowed[block[beside[inside]]].all())


def _outside_quotes(block: Array, chosen: Array) -> Array:
    quotes = block == QUOTE
    return chosen & ~np.logical_xor.accumulate(quotes) if quotes.any() else chosen


def without_padding(block: Array, separator: int) -> Array:
    """Drops the spaces around cells. Where spaces separate, one of each run stays."""
    spare = _outside_quotes(block, block == SPACE)
    bounds = np.flatnonzero(np.diff(spare, prepend=False, append=False))
    first, after = bounds[::2], bounds[1::2]
    is_edge = np.concatenate([[True], line_ends(block) | (block == separator), [True]])
    at_edge = is_edge[first] | is_edge[after + 1]
    if separator == SPACE:
        spare[first[~at_edge]] = False
    else:
        spare[spare] = np.repeat(at_edge, after - first)
    return block[~spare]


def filled_out(block: Array, separator: int, width: int) -> Array:
    """Adds empty cells to the lines that have fewer than `width`."""
    ends = np.append(np.flatnonzero(_outside_quotes(block, line_ends(block))), len(block))
    separators = np.flatnonzero(_outside_quotes(block, block == separator))
    cells = 1 + np.diff(np.searchsorted(separators, ends), prepend=0)
    is_empty = np.diff(ends, prepend=-1) == 1
    lacking = np.where(is_empty, 0, np.maximum(width - cells, 0))
    return np.insert(block, np.repeat(ends, lacking), separator)
