"""This module finds code that is set in an ordinary font, with its letters spread out to line up in columns.

That is the default of LaTeX's listings package. Read as prose, its words would fall apart into letters.
"""

from typing import Any

import numpy
from numpy.typing import NDArray

WORD_GAP = 0.55  # in units of the type's size; a narrower gap in such code is no space


def in_spread_lines(
    codes: NDArray[Any], gaps: NDArray[Any], is_new_line: NDArray[Any]
) -> NDArray[numpy.bool_]:
    """Return for each character whether it is in such a line. The other arrays tell what lies before the next one."""
    lines = numpy.r_[0, numpy.cumsum(is_new_line)]
    is_letter = (codes >= ord("a")) & (codes <= ord("z"))
    is_pair = is_letter[:-1] & is_letter[1:] & (gaps < WORD_GAP)
    is_apart = gaps > 0.03

    def count(is_counted: NDArray[Any]) -> NDArray[numpy.intp]:
        return numpy.bincount(lines[1:][is_counted & ~is_new_line], minlength=lines[-1] + 1)

    pairs = count(is_pair)
    is_evident = (pairs >= 3) & (count(is_pair & is_apart) >= 0.7 * pairs)
    # Text that is merely letter-spaced has one gap throughout, whereas here each word has its own.
    own = gaps[is_pair & is_apart & is_evident[lines[1:]]]
    if len(own) < 16 or numpy.median(abs(own - numpy.median(own))) < 0.02:
        return numpy.zeros(len(codes), bool)
    # Lines of brackets or of wide letters show less, and count if they adjoin one that is evident.
    is_likely = is_evident | (count(is_apart) >= count(~is_apart))
    runs = numpy.cumsum(~is_likely)
    return numpy.asarray((is_likely & numpy.isin(runs, runs[is_evident]))[lines])
