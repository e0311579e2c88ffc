from collections import Counter

import pytest

from desktopml.text import PLACEHOLDER, Catalog, first_few, msg, plural
from tests.translations import marked_strings, portuguese_entries

ENGLISH, PORTUGUESE = Catalog("en"), Catalog("pt-BR")


@pytest.fixture(scope="module")
def marked():
    return marked_strings()


def placeholders(template):
    return set(PLACEHOLDER.findall(template))


def test_every_marked_string_is_translated_once_and_no_other(marked):
    entries = Counter(entry.msgid for entry in portuguese_entries() if entry.translated())
    assert sorted(set(marked) - set(entries)) == []
    assert sorted(set(entries) - set(marked)) == []
    assert [template for template, count in entries.items() if count > 1] == []


def test_translations_keep_the_placeholders(marked):
    wrong = []
    for entry in portuguese_entries():
        originals = [entry.msgid, *filter(None, [marked.get(entry.msgid)])]
        translations = list(entry.msgstr_plural.values()) or [entry.msgstr]
        if list(map(placeholders, originals)) != list(map(placeholders, translations)):
            wrong.append(entry.msgid)
    assert wrong == []


def test_templates_hold_no_brace_that_would_stay_unfilled(marked):
    templates = filter(None, [*marked, *marked.values()])
    assert [template for template in templates if "{" in PLACEHOLDER.sub("", template)] == []


@pytest.mark.parametrize(
    ("value", "style", "english", "portuguese"),
    [
        (1234567, "", "1,234,567", "1.234.567"),
        (2024, "d", "2024", "2024"),
        (1234.5, ".2f", "1,234.50", "1.234,50"),
        (-0.001, ".2f", "0.00", "0,00"),
        (0.047619, "", "0.04762", "0,04762"),
        (0.1, "p", "0.10", "0,10"),
        (0.001, "p", "0.001", "0,001"),
        (0.256, ".0%", "26%", "26%"),
        (float("nan"), ".2f", "—", "—"),
    ],
)
def test_numbers_follow_the_language(value, style, english, portuguese):
    assert (ENGLISH.number(value, style), PORTUGUESE.number(value, style)) == (english, portuguese)


def test_the_users_text_is_never_read_as_a_template():
    assert ENGLISH.format(msg("Column {name}", name="{name} <b>1.5")) == "Column {name} <b>1.5"


def test_plurals_and_long_lists():
    assert [ENGLISH.format(plural("{count} cat", "{count} cats", n)) for n in (0, 1, 2)] == [
        "0 cats",
        "1 cat",
        "2 cats",
    ]
    assert ENGLISH.value(first_few(tuple("abcd"), 2)) == "a, b and 2 more"
