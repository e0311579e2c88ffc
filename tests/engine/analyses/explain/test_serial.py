"""P values are withheld when the errors depend on each other in time, and kept for rows that merely have dates."""

import json

import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter

from desktopml.cli.main import main
from desktopml.engine.analyses.explain.serial import serially_dependent
from desktopml.engine.progress import no_pulse

ROWS = 200


def series(rng, memory, rows=ROWS):
    return lfilter([1], [1, -memory], rng.normal(size=rows))


def share_flagged(draw, order, groups=None, tables=100):
    rng = np.random.default_rng(0)
    errors = (draw(rng) for _ in range(tables))
    return np.mean([serially_dependent((each - each.mean())[:, None], order, groups, rng, no_pulse) for each in errors])


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: series(rng, 0),
        lambda rng: rng.standard_cauchy(ROWS),
        lambda rng: series(rng, 0) * np.geomspace(1, 100, ROWS),
        lambda rng: (rng.random(ROWS) < 0.04).astype(float),
    ],
    ids=["normal", "heavy tails", "growing spread", "rare class"],
)
def test_independent_errors_are_seldom_flagged(draw):
    assert share_flagged(draw, np.arange(ROWS)) <= 0.06


@pytest.mark.parametrize("memory", [-0.7, 0.5, 0.9, 1])
def test_dependent_errors_are_found_in_any_order_of_the_rows(memory):
    days = np.random.default_rng(1).permutation(ROWS)
    assert share_flagged(lambda rng: series(rng, memory)[days], days) >= 0.97


def test_sorting_the_rows_of_a_date_makes_no_dependence():
    days = np.arange(ROWS) // 20
    assert share_flagged(lambda rng: np.sort(rng.normal(size=(10, 20))).ravel(), days) <= 0.06


def test_likeness_within_a_group_is_left_to_the_robust_errors():
    groups = np.arange(ROWS) // 10

    def draw(rng):
        return rng.normal(size=20)[groups] + series(rng, 0)

    assert share_flagged(draw, np.arange(ROWS), groups) <= 0.06
    assert share_flagged(draw, np.arange(ROWS)) >= 0.97


def test_a_slight_dependence_in_a_long_table_is_harmless():
    assert share_flagged(lambda rng: series(rng, 0.04, 100_000), np.arange(100_000), tables=3) == 0


def studied(tmp_path, capsys, x, y, model):
    path = tmp_path / "t.csv"
    np.savetxt(path, np.column_stack([np.arange(ROWS), x, y]), "%.17g", ",", header="day,x,y", comments="")
    assert main(["study", str(path), "--target=y", "--order-by=day", f"--model={model}", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    return found["models"][0]["coefficients"][1], {each["code"] for each in found["findings"]}


@pytest.mark.parametrize("model", ["linear", "logistic:penalty=none"])
def test_unrelated_drifting_columns_get_an_estimate_and_no_p_value(tmp_path, capsys, model):
    rng = np.random.default_rng(0)
    x, y = series(rng, 1), series(rng, 0.9)
    term, codes = studied(tmp_path, capsys, x, y if model == "linear" else y > np.median(y), model)
    assert "serial-dependence" in codes
    assert [key for key in ("estimate", "se", "p", "low", "high") if term[key] is not None] == ["estimate"]


def test_a_drifting_predictor_with_independent_errors_keeps_its_p_value(tmp_path, capsys):
    rng = np.random.default_rng(0)
    x = series(rng, 1)
    y = 0.3 * x + series(rng, 0)
    term, codes = studied(tmp_path, capsys, x, y, "linear")
    assert "serial-dependence" not in codes
    assert np.log(term["p"]) == pytest.approx(np.log(stats.linregress(x, y).pvalue))
