import json
from dataclasses import replace

import numpy as np
import pytest

from desktopml.cli.main import main
from desktopml.engine.spec import Chance, Columns, Decision, Imbalance, Preparation, StudySpec
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.engine.tables.data.roles import IGNORED, TARGET
from desktopml.project.changes import with_column_role
from desktopml.project.file import load, save
from desktopml.project.model import Project

DECISION = Decision(0.3, (("no", "yes", 1.0), ("yes", "no", 9.0)))
BY_COSTS = Preparation(imbalance=Imbalance.COSTS, class_weights=(("no", 1.0), ("yes", 9.0)))


@pytest.fixture
def project():
    random = np.random.default_rng(0)
    answers = {name: random.permutation(["no"] * 20 + ["yes"] * 10) for name in ("died", "smokes")}
    table = Dataset.from_columns({"dose": random.normal(size=30), "risk": random.random(30)} | answers)
    spec = StudySpec(Columns("died"), BY_COSTS, chance=Chance(permutations=0))
    return Project("simulated", table, table, spec=spec, decision=DECISION)


@pytest.fixture
def after(project, tmp_path):
    def run(command, *words):
        path = tmp_path / "work.dml"
        save(path, project)
        assert main([*command.split(), str(path), *words, "--json", "--save", str(path)]) == 0
        return load(path).project

    return run


def test_costs_do_not_pass_to_another_target_with_the_same_class_names(project):
    changed = with_column_role(project, ("smokes",), TARGET)
    assert (changed.decision, changed.spec.preparation) == (Decision(), Preparation())


def test_another_role_leaves_the_rule_alone(project):
    changed = with_column_role(project, ("smokes",), IGNORED)
    assert changed == replace(project, spec=replace(project.spec, columns=Columns("died", ignore=("smokes",))))


@pytest.mark.parametrize("command", ["study", "tree", "explore pca"])
def test_a_command_that_names_another_target_drops_the_rule(after, command):
    changed = after(command, "--target", "smokes")
    assert (changed.decision, changed.spec.preparation) == (Decision(), Preparation())


@pytest.mark.parametrize("words", [("study",), ("score", "--target", "died", "--risk", "risk")])
@pytest.mark.parametrize(("event", "threshold"), [("no", None), ("yes", 0.3)])
def test_a_threshold_holds_only_for_its_own_event(after, words, event, threshold):
    assert after(*words, "--positive", event).decision == replace(DECISION, threshold=threshold)


@pytest.mark.parametrize("words", [("study",), ("score", "--target", "died", "--risk", "risk")])
def test_weights_from_the_costs_follow_new_costs(after, words):
    changed = after(*words, "--cost-fp", "2", "--cost-fn", "3")
    assert changed.spec.preparation.class_weights == (("no", 2.0), ("yes", 3.0))


@pytest.mark.parametrize("words", [("inspect",), ("score", "--target", "died", "--risk", "risk")])
def test_sealed_rows_are_neither_described_nor_judged(project, tmp_path, capsys, words):
    spec = replace(project.spec, validation=replace(project.spec.validation, sealed_share=0.2))
    save(tmp_path / "work.dml", replace(project, spec=spec))
    assert main([words[0], str(tmp_path / "work.dml"), *words[1:], "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["rows"] == 24
    assert "rows-left-out" in [finding["code"] for finding in result["findings"]]
