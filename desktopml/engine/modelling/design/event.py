"""Which of two classes is the event, when the user has not said."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache

from desktopml.engine.arrays import Ints
from desktopml.paths import RESOURCES

# A number with its sign, a word, or a sign that ends a word, as in "HIV+" and "ER-".
_WORD = re.compile(r"(?<![^\s(])-?\d+(?:\.\d+)?(?![^\s)])|[^\W_]+|[+-](?![^)])")
# A reference word outweighs an event word, as in "benign tumour" and "tumour-adjacent normal".
EVENT, REFERENCE = 1, -2


@dataclass(frozen=True)
class _Vocabulary:
    weights: dict[str, int]
    negations: frozenset[str]
    prefixes: tuple[str, ...]
    pairs: tuple[tuple[str, ...], ...]
    # For each, the words beside which it means something else.
    healthy_abbreviations: dict[str, frozenset[str]]


@cache
def _vocabulary() -> _Vocabulary:
    lists = tomllib.loads((RESOURCES / "vocabulary" / "events.toml").read_text("utf-8"))
    weights = dict.fromkeys(lists["event"].split(), EVENT) | dict.fromkeys(lists["reference"].split(), REFERENCE)
    negations, prefixes = frozenset(lists["negation"].split()), tuple(lists["negating_prefixes"].split())
    healthy = {short: frozenset(unless.split()) for short, unless in lists["healthy_abbreviations"].items()}
    return _Vocabulary(weights, negations, prefixes, tuple(map(tuple, lists["pairs"])), healthy)


def default_event(classes: tuple[str, ...], counts: Ints) -> int:
    """Return the index of the class whose label says more of an event, or else of the rarer, or else of the second."""
    first, second = map(_words, classes)
    for event, other in _vocabulary().pairs:
        if sorted((first, second)) == sorted(([event], [other])):
            return int(second == [event])
    if lead := _eventfulness(second, first) - _eventfulness(first, second):
        return int(lead > 0)
    if lead := _abbreviates_healthy(first, second) - _abbreviates_healthy(second, first):
        return int(lead > 0)
    return int(counts[1] <= counts[0])


def _abbreviates_healthy(words: list[str], other: list[str]) -> bool:
    unless = _vocabulary().healthy_abbreviations.get(" ".join(words))
    return unless is not None and unless.isdisjoint(other) and any(len(word) > 1 for word in (*words, *other))


def _words(label: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label.replace("−", "-"))
    plain = "".join(each for each in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(each))
    words = [word.removesuffix(".0") for word in _WORD.findall(plain.casefold().strip())]
    # Among other words, a letter or a number is a mere name, as in "stage 1" and "T cells". A zero still says none.
    return [word for word in words if len(words) == 1 or len(word) > 1 or word in "+-0"]


def _eventfulness(words: list[str], other: list[str]) -> int:
    """A negation turns round the words that follow it."""
    vocabulary = _vocabulary()
    plain, negated = set[int](), set[int]()
    for word in words:
        stem = _negated_stem(word, other)
        negating = bool(negated or stem or word in vocabulary.negations)
        (negated if negating else plain).add(vocabulary.weights.get(stem or word, 0))
    return sum(plain) + (0 if not negated else EVENT if REFERENCE in negated else REFERENCE)


def _negated_stem(word: str, other: list[str]) -> str | None:
    vocabulary = _vocabulary()
    if word in vocabulary.weights:
        return None
    if word.startswith("non") and word[3:] in other:
        return word[3:]
    stems = (word.removeprefix(prefix) for prefix in vocabulary.prefixes if word.startswith(prefix))
    return next((stem for stem in stems if len(stem) > 3 and stem in vocabulary.weights), None)
