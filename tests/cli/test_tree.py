"""The `tree` command, and the same tree in the report."""

import json

import pytest
from sklearn.datasets import load_iris

from desktopml.cli.main import main
from desktopml.project.file import load
from desktopml.views.blocks import Table
from desktopml.views.chart import Chart
from desktopml.views.tree.section import tree_section


@pytest.fixture
def iris(tmp_path):
    flowers, path = load_iris(), tmp_path / "iris.csv"
    rows = [
        [*map(str, row), flowers.target_names[code]] for row, code in zip(flowers.data, flowers.target, strict=True)
    ]
    path.write_text("\n".join(map(",".join, [["sl", "sw", "pl", "pw", "species"], *rows])))
    return ["tree", str(path), "--target", "species"]


def as_json(capsys, *words):
    assert main([*words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_json_holds_the_well_known_tree(iris, capsys):
    result = as_json(capsys, *iris, "--model", "tree:max_depth=2,prune=0")
    root = result["tree"]
    assert (result["leaves"], root["column"], root["threshold"]) == (3, "pl", pytest.approx(2.45))
    assert root["left"] == {"rows": 50, "counts": [50, 0, 0], "predicted": "setosa"}
    assert (root["right"]["column"], root["right"]["left"]["counts"]) == ("pw", [0, 49, 5])


def test_rules_follow_the_language(iris, capsys):
    main([*iris, "--model", "tree:max_depth=2,prune=0"])
    assert "If pl > 2.45 and pw ≤ 1.75, then predict species = versicolor." in capsys.readouterr().out
    main([*iris, "--lang", "pt-BR"])
    assert "Se pl ≤ 2,45, então preveja species = setosa." in capsys.readouterr().out


def test_regression_splits_on_levels_and_is_scored(iris, capsys):
    words = ["--target", "pl", "--features", "species", "--model", "tree:criterion=absolute,prune=0", "--score"]
    result = as_json(capsys, *iris, *words)
    assert (result["tree"]["left_levels"], result["tree"]["left"]["value"]) == (["setosa"], 1.5)
    assert result["scores"]["r2"]["value"] > 0.9


@pytest.mark.parametrize(("ending", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_image(iris, tmp_path, qapp, ending, start):
    path = tmp_path / f"tree.{ending}"
    assert main([*iris, "--image", str(path)]) == 0
    assert path.read_bytes().startswith(start)
    assert ending != "svg" or "≤ 2.45" in path.read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--model", "knn"], "grows one tree"),
        (["--model", "tree:max_depth=1/2"], "grows one tree"),
        (["--model", "tree:criterion=squared"], "does not suit"),
        (["--model", "tree:prune=-1"], "prune cannot be"),
        (["--image", "tree.gif"], ".png, .svg or .pdf"),
    ],
)
def test_refusals_name_the_cause(iris, capsys, qapp, words, cause):
    assert main([*iris, *words]) == 2
    assert cause in capsys.readouterr().err


def test_a_saved_tree_comes_back_in_the_command_and_the_report(iris, tmp_path, capsys):
    path = tmp_path / "iris.dml"
    first = as_json(capsys, *iris, "--model", "tree:max_leaves=3,prune=0.01", "--save", str(path))
    assert as_json(capsys, "tree", str(path))["tree"] == first["tree"]
    blocks = tree_section(load(path).project).blocks
    assert len(next(block for block in blocks if isinstance(block, Table)).rows) == 3
    assert sum(isinstance(block, Chart) for block in blocks) == 3


def test_the_deepest_tree_prints(tmp_path, capsys):
    path = tmp_path / "chain.csv"
    path.write_text("x,y\n" + "\n".join(f"{row}.5,{'ab'[row % 2]}" for row in range(210)))
    assert as_json(capsys, "tree", str(path), "--target", "y", "--model", "tree:min_leaf=1,prune=0")["leaves"] == 201
