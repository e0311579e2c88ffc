import dataclasses
import json
import zipfile
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pytest
from cattrs.preconf.json import make_converter

from desktopml.engine.modelling.learners.registry import LEARNERS
from desktopml.engine.modelling.study.run import run_study
from desktopml.engine.progress import no_tick
from desktopml.engine.spec import ModelSpec, StudySpec, Task, Validation
from desktopml.engine.tables.data.samples import sample
from desktopml.engine.tables.edits import EDIT_TYPES, apply_edits
from desktopml.project import file
from desktopml.project.file import FORMAT, load, save
from desktopml.project.final_model import change_findings, fit_project
from desktopml.project.model import Project
from desktopml.views.explore.options import ExploreOptions
from tests.projects import FIXTURES, ONE_JOB, facts, layout, option_types, whole_project
from tests.studies import request, simulated, table_of

MIGRATE = "Saved files would no longer open. Add to MIGRATIONS, and then run python -m tests.projects."


def assert_same(first, second):
    if dataclasses.is_dataclass(first):
        assert type(first) is type(second)
        first, second = (
            {each.name: getattr(one, each.name) for each in dataclasses.fields(one)} for one in (first, second)
        )
    if isinstance(first, Mapping):
        first, second = tuple(first.items()), tuple(second.items())
    if isinstance(first, tuple):
        assert isinstance(second, tuple)
        for pair in zip(first, second, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(first, second, strict=isinstance(first, np.ndarray))


def test_saved_types_change_only_with_a_migration():
    promised, present = json.loads((FIXTURES / f"format-{FORMAT}.layout.json").read_text("utf-8")), layout()
    assert present["edits"] == promised["edits"], MIGRATE
    assert {name: present["types"].get(name) for name in promised["types"]} == promised["types"], MIGRATE
    # A new panel or option needs none: an older file gets the default.
    assert {name: present["options"].get(name) for name in promised["options"]} == promised["options"], MIGRATE


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_file_of_every_format_opens_whole(number):
    path = FIXTURES / f"format-{number}.dml"
    saved = load(path)
    project = saved.project
    assert facts(saved) == json.loads(path.with_suffix(".facts.json").read_text("utf-8"))
    replayed = apply_edits(project.source, project.edits)
    assert (replayed.names, replayed.levels) == (project.dataset.names, project.dataset.levels)
    np.testing.assert_allclose(replayed.values, project.dataset.values)
    kinds = {kind.KEY: kind for kind in option_types()}
    for key, text in project.panel_options:
        assert project.options(kinds[key]) == make_converter().loads(text, kinds[key])
    predictor, witness = fit_project(project, 0, ONE_JOB, no_tick)
    record = project.records
    assert record.witness_of(witness.fingerprint, witness.spec)
    assert not list(change_findings(record, predictor, witness, None))


def test_the_newest_fixture_has_every_kind_of_edit():
    assert {type(edit) for edit in load(FIXTURES / f"format-{FORMAT}.dml").project.edits} == set(EDIT_TYPES.values())


def test_every_field_comes_back(tmp_path):
    project, results = whole_project()
    save(tmp_path / "a.dml", project, results)
    saved = load(tmp_path / "a.dml")
    assert_same((project, results), (saved.project, saved.results))
    assert saved.result.partial


@pytest.mark.parametrize("task", list(Task))
def test_the_results_of_every_learner_come_back(task, tmp_path):
    table = table_of(*simulated((8, 8) if task is Task.CLASSIFICATION else 16, 2, effect=1.0))
    models = tuple(ModelSpec(key) for key, each in LEARNERS.items() if task in each.tasks and key != "superlearner")
    spec = replace(request(), models=models, validation=Validation.by(folds=2))
    result = run_study(table, spec, computing=ONE_JOB)
    save(tmp_path / "a.dml", Project("t", table, table, spec=spec), [result])
    assert_same(result, load(tmp_path / "a.dml").result)


def test_other_programs_can_read_it(tmp_path):
    table = sample("iris").load()
    save(tmp_path / "a.dml", Project("half a pair \udce9", table, table))
    with zipfile.ZipFile(tmp_path / "a.dml") as archive:
        document = json.loads(archive.read("project.json"), parse_constant=pytest.fail)
        values = np.load(archive.open(document["project"]["source"]["values"]), allow_pickle=False)
    np.testing.assert_array_equal(values, table.values)
    assert document["project"]["dataset"] is None
    opened = load(tmp_path / "a.dml").project
    assert opened.dataset is opened.source
    assert opened.title == "half a pair \udce9"


def test_results_of_another_table_are_left_out(tmp_path):
    table, other = (table_of(*simulated((5, 5), 2, seed=seed)) for seed in (0, 1))
    save(tmp_path / "a.dml", Project("t", table, table, spec=request()), [run_study(other, request())])
    assert load(tmp_path / "a.dml").results == ()


def test_migrations_run_from_the_format_of_the_file(tmp_path, monkeypatch):
    def step(letter):
        return lambda document, array_named: (
            document | {"project": document["project"] | {"notes": document["project"]["notes"] + letter}}
        )

    table = sample("iris").load()
    for number in (1, 2):
        monkeypatch.setattr(file, "FORMAT", number)
        save(tmp_path / f"{number}.dml", Project("t", table, table, spec=StudySpec()))
    monkeypatch.setattr(file, "MIGRATIONS", (step("a"), step("b")))
    monkeypatch.setattr(file, "FORMAT", 3)
    assert [load(tmp_path / f"{number}.dml").project.notes for number in (1, 2)] == ["ab", "b"]


@pytest.mark.parametrize("text", ["{", "[]", "null", '{"k": "x"}', '{"k": Infinity}'])
def test_unreadable_panel_options_fall_back_on_their_defaults(text):
    assert Project("t", None, None, panel_options=(("explore", text),)).options(ExploreOptions) == ExploreOptions()
