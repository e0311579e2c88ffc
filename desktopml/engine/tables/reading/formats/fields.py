"""Turns fields of delimited text into cells, many at a time. Only fields that are not plain numbers become strings."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.tables.reading.cells import COMMA, EXACT_DIGITS, MAYBE_POINT, POINT, SHORTEST, Forms, number_form

Bytes: TypeAlias = NDArray[np.uint8]
LONGEST_NUMBER = 28
POWERS_OF_TEN = 10.0 ** np.arange(LONGEST_NUMBER + 1)
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)


def parse_fields(
    text: bytes, starts: Ints, ends: Ints, codes: Mapping[bytes, int], escaped: bool
) -> tuple[Floats, Forms]:
    """`codes` numbers a text when it is first looked up. With `escaped`, a doubled quotation mark stands for one."""
    buffer = np.frombuffer(text + bytes(LONGEST_NUMBER + 1), np.uint8)
    negative = buffer.take(starts) == ord("-")
    digits_start = starts + negative
    lengths = ends - digits_start
    possible = (buffer.take(digits_start) - np.uint8(ord("0")) < 10) & (lengths > 0) & (lengths <= LONGEST_NUMBER)
    values = np.full(len(starts), np.nan)
    forms = np.zeros(len(starts), np.int32)
    if possible.any():
        chosen = slice(None) if possible.all() else np.flatnonzero(possible)
        values[chosen], forms[chosen] = _plain_numbers(buffer, digits_start[chosen], lengths[chosen].astype(np.uint8))
        values *= 1 - 2 * negative.view(np.int8)
    others = np.flatnonzero((forms == 0) & (ends > starts))
    if len(others):
        starts, ends = starts[others], ends[others]
        firsts, places = _distinct_fields(buffer, starts, ends - starts)
        fields = [text[start:end] for start, end in zip(starts[firsts].tolist(), ends[firsts].tolist(), strict=True)]
        if escaped:
            fields = [field.replace(b'""', b'"') for field in fields]
        forms[others] = np.array(list(map(codes.__getitem__, fields)))[places]
    return values, forms


def _distinct_fields(buffer: Bytes, starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Fields to look up, and each field's place among them. Short labels that repeat are looked up once."""
    keys = np.ndarray((len(buffer) - 8,), "<u8", buffer, strides=(1,))[starts] & _FIRST_BYTES.take(lengths, mode="clip")
    # No field starts with a zero byte, so these keys cannot meet those of short fields.
    long = np.flatnonzero(lengths > 8)
    keys[long] = long << 8
    _, places = np.unique(keys, return_inverse=True)
    firsts = np.empty(places.max() + 1, np.int64)
    firsts[places] = np.arange(len(places))
    return firsts, places


def _plain_numbers(buffer: Bytes, starts: Ints, lengths: Bytes) -> tuple[Floats, NDArray[np.int8]]:
    """Reads 12, 1.5, 1,5 and 1e-05. Anything else gets form 0, among it 007, 1E5 and very long whole numbers."""
    width = -(-int(lengths.max()) // 4) * 4
    places = np.arange(width, dtype=np.uint8)[:, None]
    # One row for each place in the field, so that every step below runs along contiguous bytes.
    windows = np.ndarray((len(buffer) - width,), f"V{width}", buffer, strides=(1,))
    characters = windows[starts].view(np.uint8).reshape(-1, width).T.copy()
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

    decimals = (lengths - mark_place - np.uint8(1)) * (marked & exact)
    values = _whole_numbers(digits[:16], is_digit[:16])
    values /= POWERS_OF_TEN.take(decimals)

    marks = marked * np.int8(POINT) + is_comma.any(0) * np.int8(COMMA - POINT)
    marks += ((decimals == 3) & (mark_place <= 3) & (digits[0] != 0)) * np.int8(MAYBE_POINT - POINT)
    forms = number_form(marks, decimals.view(np.int8)) * exact

    long = simple & ~exact & marked
    if (with_letter := tidy & (digit_count + mark_count + 2 == lengths)).any():
        signed = ((characters[:-1] | 32) == ord("e")) & ((characters[1:] == ord("+")) | (characters[1:] == ord("-")))
        letter_place = (signed * places[:-1]).sum(0, dtype=np.uint8)
        long |= with_letter & (letter_place > mark_place) & (letter_place + 2 < lengths)
    if long.any():
        values[long] = _read_one_by_one(characters[:, long])
        forms[long] = number_form(marks[long], SHORTEST) * np.isfinite(values[long])
    return values, forms


def _whole_numbers(digits: Bytes, is_digit: NDArray[np.bool_]) -> Floats:
    """The digits of each field as one number. Neighbours are joined first, while they still fit in small integers."""
    parts, scales = digits * is_digit, is_digit * np.uint8(9) + np.uint8(1)
    for kind in (np.uint8, np.uint16):
        parts, scales = parts.astype(kind, copy=False), scales.astype(kind, copy=False)
        parts, scales = parts[::2] * scales[1::2] + parts[1::2], scales[::2] * scales[1::2]
    values: Floats = parts[0].astype(float)
    for part, scale in zip(parts[1:], scales[1:], strict=True):
        values *= scale
        values += part
    return values


def _read_one_by_one(characters: Bytes) -> list[float]:
    fields = np.where(characters == ord(","), np.uint8(ord(".")), characters).T.copy()
    return list(map(float, fields.view(f"S{len(characters)}").ravel().tolist()))
