"""Columns of labels: their kind, and spellings that mean the same."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from typing import TypeAlias

from desktopml.engine.tables.data.dataset import Kind
from desktopml.engine.tables.reading.columns.column_names import Naming, kind_of_codes
from desktopml.engine.tables.reading.spellings.numbers import written_number

# A word, or a number with its unit.
Meaning: TypeAlias = str | tuple[float, str]
LABELS_CHECKED = 1000
# Aa, AaBb and B/b: each letter comes as a pair.
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1[ /;]?)+", re.IGNORECASE)
_INITIALS = ({"m", "f"}, {"s", "n"}, {"y", "n"}, {"t", "f"}, {"v", "f"})
# The curly apostrophe, and the full-width letters of East Asian keyboards.
_SAME_SIGNS = {ord("’"): ord("'")} | {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_YES_NO = {"true": "true", "verdadeiro": "true", "false": "false", "falso": "false"}


def kind_of_labels(labels: list[str], count: int, row_count: int, named: Naming, first_column: bool) -> Kind:
    """`labels` are distinct, and fill `count` of the rows."""
    distinct, sample = len(labels), labels[:LABELS_CHECKED]
    if named in (Naming.IDENTIFIER, Naming.SUBJECT, Naming.CODE):
        return kind_of_codes(named, distinct, count)
    words = sum(len(label.split()) for label in sample) / len(sample)
    if named in (Naming.CLASS, Naming.TARGET):
        return Kind.CATEGORICAL
    if 2 * distinct <= count:
        return Kind.TEXT if distinct > 30 and words >= 6 else Kind.CATEGORICAL
    if words >= 3.5 and distinct >= 3:
        return Kind.TEXT
    if 2 * count < row_count and distinct <= 20:
        return Kind.TEXT if words >= 2 and distinct == count else Kind.CATEGORICAL
    if distinct == count:
        enough = count >= 5 or named is Naming.ROW_LABEL or (first_column and count >= 2)
        return Kind.IDENTIFIER if enough else Kind.CATEGORICAL
    return Kind.IDENTIFIER if (count >= 20 and distinct >= 0.9 * count) or distinct > 1000 else Kind.CATEGORICAL


def spelling_groups(counts: Mapping[str, int]) -> list[list[str]]:
    """Labels that differ only by letter case or inner spaces, the commonest first."""
    groups = defaultdict(list)
    for label in sorted(counts, key=lambda label: (-counts[label], not (label.istitle() and len(label) > 2), label)):
        groups[_folded(label)].append(label)
    return [group for group in groups.values() if len(group) > 1]


def case_carries_meaning(groups: list[list[str]], counts: Mapping[str, int]) -> bool:
    spellings = [label for group in groups for label in group]
    if all(_GENOTYPE.fullmatch(label) for label in spellings):
        return True
    if any(_oddly_cased(label) and counts[label] > 1 for label in spellings):
        return True
    if any(len(label) > 1 for label in spellings) or {label.lower() for label in counts} in _INITIALS:
        return False
    # Single letters: alleles A and a are both common, where a slip of the finger is rare.
    return any(4 * counts[group[1]] > counts[group[0]] and counts[group[1]] > 1 for group in groups)


def _oddly_cased(label: str) -> bool:
    """As mM and XAXa are, and as no slip with the shift or caps lock key is."""
    usual = [label.lower(), label.upper(), label.capitalize(), label.title()]
    slips = [label.capitalize().swapcase(), label[:2].upper() + label[2:].lower()] if len(label) > 2 else []
    return len(label) <= 4 and label not in usual + slips


def near_twins(labels: list[str]) -> list[str]:
    """The first labels that differ only by accents or a final full stop. Those can matter, so they are not merged."""
    groups = defaultdict(list)
    for label in labels:
        groups[_unaccented(label).rstrip(".").casefold()].append(label)
    return next((group for group in groups.values() if len(set(map(_folded, group))) > 1), [])


def trained_spellings(labels: list[str], known: tuple[str, ...]) -> list[str]:
    """Each label as training spelled it, where exactly one known level means the same."""
    if all(_GENOTYPE.fullmatch(level) for level in known):
        return labels
    meanings = defaultdict(list)
    for level in known:
        meanings[_meaning(level)].append(level)
    meanings = _other_writings(labels, known) | meanings
    exact = set(known)
    matches = [[label] if label in exact else meanings.get(_meaning(label), []) for label in labels]
    return [match[0] if len(match) == 1 else label for label, match in zip(labels, matches, strict=True)]


def known_count(labels: list[str], known: tuple[str, ...]) -> int:
    """How many of the labels mean one of the known levels."""
    return sum(map(set(known).__contains__, trained_spellings(labels, known)))


def _other_writings(labels: list[str], known: tuple[str, ...]) -> defaultdict[Meaning, list[str]]:
    """What programs make of a level: they drop its accents, and they swap TRUE and FALSE with 1 and 0."""
    writings = defaultdict[Meaning, list[str]](list)
    for level in known:
        writings[_folded(_unaccented(level))].append(level)
    for truth, number in (("true", "1"), ("false", "0")):
        writings[truth] += [number] if set(known) == {"0", "1"} else []
    # Beside a 2, the 1 is a code of unknown meaning.
    if all(_meaning(label) in map(_meaning, ("0", "1", "")) for label in labels):
        for level in known:
            if (meaning := _meaning(level)) in ("true", "false"):
                writings[_meaning("1" if meaning == "true" else "0")].append(level)
    return writings


def _unaccented(label: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", label) if not unicodedata.combining(letter))


def _meaning(label: str) -> Meaning:
    number = written_number(label)
    if number and not number.bound and not (number.code and len(label) > 15):
        return number.value, number.unit
    return _YES_NO.get(_folded(label), _folded(label))


def _folded(label: str) -> str:
    return " ".join(label.translate(_SAME_SIGNS).casefold().split())
