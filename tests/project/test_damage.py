import copy
import io
import json
import sys
import zipfile

import numpy as np
import pytest

from desktopml.engine.modelling.scores.intervals import estimates
from desktopml.project import archive
from desktopml.project.file import FORMAT, load
from desktopml.text import UserError, tr
from desktopml.views.cells import rows_table
from desktopml.views.verdict import verdict
from tests.projects import FIXTURES, facts

FIXTURE = FIXTURES / f"format-{FORMAT}.dml"


@pytest.fixture
def parts():
    with zipfile.ZipFile(FIXTURE) as original:
        members = {name: original.read(name) for name in original.namelist()}
    return json.loads(members.pop("project.json")), members


def packed(tmp_path, document, members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(tmp_path / "changed.dml", "w", method) as changed:
        changed.writestr("project.json", document if isinstance(document, str) else json.dumps(document))
        for name, content in members.items():
            changed.writestr(name, content)
    return tmp_path / "changed.dml"


def npy(array):
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


def refusal(path):
    with pytest.raises(UserError) as caught:
        load(path)
    return tr(caught.value.message)


def places(node, trail=()):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        yield (*trail, key)
        yield from places(value, (*trail, key))


def at(document, trail):
    for key in trail:
        document = document[key]
    return document


def test_damaged_bytes_are_refused_or_change_nothing(tmp_path):
    rng, whole, expected, refused = np.random.default_rng(0), FIXTURE.read_bytes(), facts(load(FIXTURE)), 0
    for trial in range(40):
        content, place = bytearray(whole), int(rng.integers(len(whole)))
        content[place] ^= 1 << int(rng.integers(8))
        (tmp_path / "a.dml").write_bytes(content[:place] if trial % 5 == 0 else content)
        try:
            assert facts(load(tmp_path / "a.dml")) == expected
        except UserError:
            refused += 1
    assert refused > 20


def test_a_wrong_value_anywhere_is_refused_or_can_be_shown(tmp_path, parts):
    rng, (original, members) = np.random.default_rng(0), parts
    original["results"] = original["results"][-1:]
    members = {name: content for name, content in members.items() if f'"{name}"' in json.dumps(original)}
    trails, refused = list(places(original)), 0
    wrong = (None, -1, 10**400, "text", [], {}, 0.5, True, "arrays/0.npy", "arrays/1.npy", {"number": "nan"})
    for _ in range(100):
        document, (*trail, last) = copy.deepcopy(original), trails[rng.integers(len(trails))]
        at(document, trail)[last] = wrong[rng.integers(len(wrong))]
        try:
            saved = load(packed(tmp_path, document, members))
            rows_table(saved.project.dataset, np.arange(saved.project.dataset.row_count))
            for shown in (
                *(edit.describe() for edit in saved.project.edits),
                *(verdict(each).text for each in saved.results),
            ):
                tr(shown)
            for result in saved.results:
                estimates(result.working_models[0][1])
        except UserError:
            refused += 1
    assert refused > 50


@pytest.mark.parametrize(
    ("trail", "change"),
    [
        (("project", "source", "values"), lambda array: array[:-1]),
        (("project", "source", "values"), lambda array: array + 0.5),
        (("project", "source", "values"), lambda array: array * 1e9),
        (("project", "source", "values"), lambda array: array.astype(object)),
        (("project", "source", "row_ids"), lambda array: array * 0),
        (("project", "source", "row_ids"), lambda array: array + 10**12),
        (("project", "dataset", "values"), lambda array: array[::-1]),
        (("results", 0, "plan", "rows"), lambda array: array + 1),
        (("results", 0, "plan", "folds"), lambda array: array * 10**9),
        (("results", 0, "models", 0, "predictions", "truth"), lambda array: array + 1),
        (("results", 0, "models", 0, "predictions", "outputs"), lambda array: array * np.nan),
        (("results", 0, "models", 0, "predictions", "outputs"), lambda array: array * 5),
        (("results", 0, "models", 0, "tuning", "chosen"), lambda array: array + 9),
        (("results", -1, "permutation", "null_reruns", "auroc"), lambda array: array[1:]),
    ],
)
def test_arrays_that_do_not_fit_are_refused(tmp_path, parts, trail, change):
    document, members = parts
    name = at(document, trail)
    members[name] = npy(change(np.load(io.BytesIO(members[name]))))
    assert "is damaged" in refusal(packed(tmp_path, document, members))


def test_an_array_that_claims_terabytes_is_refused(tmp_path, parts):
    document, members = parts
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)})
    assert "is damaged" in refusal(packed(tmp_path, document, members | {"arrays/0.npy": header.getvalue()}))


def test_a_message_that_multiplies_is_refused(tmp_path, parts):
    document, members = parts
    message = "ha"
    for _ in range(12):
        message = {"template": "{a}" * 10, "plural_template": None, "arguments": {"a": message}}
    document["project"]["reading_findings"][0]["message"] = message
    assert "is damaged" in refusal(packed(tmp_path, document, members))


def test_sizes_are_refused_before_anything_is_unpacked(tmp_path, parts, monkeypatch):
    document, members = parts
    monkeypatch.setattr(archive, "MOST_BYTES", 10**6)
    path = packed(tmp_path, document, members | {"zeros": bytes(10**6)}, zipfile.ZIP_DEFLATED)
    monkeypatch.setattr(zipfile.ZipFile, "open", pytest.fail)
    assert "larger than a project file may be" in refusal(path)


def test_other_odd_files_are_refused(tmp_path, parts, monkeypatch):
    document, members = parts
    assert "newer DesktopML" in refusal(packed(tmp_path, {"format": FORMAT + 1, "all": "different"}, {}))
    assert "is damaged" in refusal(packed(tmp_path, "[" * 100_000, {}))
    assert "is damaged" in refusal(packed(tmp_path, document, members, zipfile.ZIP_BZIP2))
    assert "is damaged" in refusal(packed(tmp_path, document | {"more": 1}, members))
    assert "no project file" in refusal(tmp_path)
    monkeypatch.setattr(archive, "MOST_DOCUMENT_PARTS", 10)
    assert "parts" in refusal(FIXTURE)


def test_opening_touches_no_other_file_and_no_network(tmp_path, parts):
    document, members = parts
    document["project"]["origin"] = [str(tmp_path / "table.csv")]
    path, events, watching = packed(tmp_path, document, members), [], False
    load(path)
    sys.addaudithook(lambda event, details: watching and events.append((event, details[:1])))
    watching = True
    load(path)
    watching = False
    touched = [
        (event, str(first[0])) for event, first in events if event.startswith(("open", "socket", "pickle", "os."))
    ]
    assert touched == [("open", str(path))]
