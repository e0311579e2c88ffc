"""Turns fields of delimited text into cells, many at a time. Only fields that are not plain numbers become strings."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.data.reading.cells import (
    COMMA,
    MAYBE_POINT,
    NO_MARK,
    POINT,
    SHORTEST,
    Forms,
    number_form,
)

Bytes: TypeAlias = NDArray[np.uint8]
# With at most this many digits, a whole number and its division by a power of ten are both exact.
EXACT_DIGITS = 15
LONGEST_NUMBER = 26
POWERS_OF_TEN = 10.0 ** np.arange(LONGEST_NUMBER + 1)


def parse_fields(
    text: bytes, starts: Ints, ends: Ints, codes: Mapping[bytes, int], escaped: bool
) -> tuple[Floats, Forms]:
    """`codes` numbers a text when it is first looked up. With `escaped`, a doubled quotation mark stands for one."""
    buffer = np.frombuffer(text + bytes(LONGEST_NUMBER + 1), np.uint8)
    negative = buffer[starts] == ord("-")
    digits_start = starts + negative
    lengths = ends - digits_start
    possible = (buffer[digits_start] - np.uint8(ord("0")) < 10) & (lengths > 0) & (lengths <= LONGEST_NUMBER)
    values = np.full(len(starts), np.nan)
    forms = np.zeros(len(starts), np.int32)
    if possible.any():
        chosen = slice(None) if possible.all() else np.flatnonzero(possible)
        values[chosen], forms[chosen] = _plain_numbers(buffer, digits_start[chosen], lengths[chosen].astype(np.uint8))
        values *= 1 - 2 * negative.view(np.int8)
    others = np.flatnonzero((forms == 0) & (ends > starts))
    fields = [text[start:end] for start, end in zip(starts[others].tolist(), ends[others].tolist(), strict=True)]
    if escaped:
        fields = [field.replace(b'""', b'"') for field in fields]
    forms[others] = list(map(codes.__getitem__, fields))
    return values, forms


def _plain_numbers(buffer: Bytes, starts: Ints, lengths: Bytes) -> tuple[Floats, Forms]:
    """Reads 12, 1.5, 1,5 and 1e-05. Anything else gets form 0, among it 007, 1E5 and very long whole numbers."""
    width = max(2, int(lengths.max()))
    places = np.arange(width, dtype=np.uint8)[:, None]
    # One row for each place in the field, so that every step below runs along contiguous bytes.
    characters = np.ascontiguousarray(sliding_window_view(buffer, width)[starts].T)
    characters *= places < lengths
    digits = characters - np.uint8(ord("0"))
    is_digit = digits < 10
    is_comma = characters == ord(",")
    is_mark = is_comma | (characters == ord("."))
    digit_count, mark_count = is_digit.sum(0, dtype=np.uint8), is_mark.sum(0, dtype=np.uint8)
    mark_place = (is_mark * places).sum(0, dtype=np.uint8)
    marked = mark_count == 1
    tidy = (mark_count <= 1) & ~((digits[0] == 0) & is_digit[1]) & ~(marked & (mark_place == lengths - 1))
    simple = tidy & (digit_count + mark_count == lengths)
    exact = simple & (digit_count <= EXACT_DIGITS)

    values = np.zeros(len(starts))
    for factor, digit in zip(is_digit[:16] * np.uint8(9) + np.uint8(1), digits[:16] * is_digit[:16], strict=True):
        values *= factor
        values += digit
    decimals = (lengths - mark_place - np.uint8(1)) * (marked & exact)
    values /= POWERS_OF_TEN[decimals]

    marks = marked * np.where(is_comma.any(0), np.int32(COMMA), np.int32(POINT)) + np.int32(NO_MARK)
    marks += ((decimals == 3) & (mark_place <= 3) & (digits[0] != 0)) * np.int32(MAYBE_POINT - POINT)
    forms = number_form(marks, decimals.astype(np.int32)) * exact

    long = simple & ~exact & marked
    if (with_letter := tidy & (digit_count + mark_count + 2 == lengths)).any():
        signed = ((characters[:-1] | 32) == ord("e")) & ((characters[1:] == ord("+")) | (characters[1:] == ord("-")))
        letter_place = (signed * places[:-1]).sum(0, dtype=np.uint8)
        long |= with_letter & (letter_place > mark_place) & (letter_place + 2 < lengths)
    if long.any():
        values[long] = _read_one_by_one(characters[:, long])
        forms[long] = number_form(marks[long], SHORTEST) * np.isfinite(values[long])
    return values, forms


def _read_one_by_one(characters: Bytes) -> list[float]:
    fields = np.where(characters == ord(","), np.uint8(ord(".")), characters).T.copy()
    return list(map(float, fields.view(f"S{len(characters)}").ravel().tolist()))
