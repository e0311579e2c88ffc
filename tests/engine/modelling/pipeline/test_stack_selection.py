import pytest

from desktopml.engine.modelling.pipeline import stacking
from desktopml.engine.modelling.pipeline.fit import fit_on_all_rows
from desktopml.engine.modelling.pipeline.setup import set_up
from desktopml.engine.spec import Imbalance, Preparation
from tests.reports import spec_of
from tests.studies import simulated, table_of


@pytest.mark.parametrize("imbalance", [Imbalance.NONE, Imbalance.OVERSAMPLE])
def test_members_are_judged_on_rows_that_did_not_choose_the_columns(monkeypatch, imbalance):
    judged, weigh = [], stacking.convex_weights
    monkeypatch.setattr(stacking, "convex_weights", lambda errors: judged.append(errors) or weigh(errors))
    spec = spec_of("superlearner:forest=false", preparation=Preparation(imbalance=imbalance).with_steps(select=10))
    fit_on_all_rows(set_up(table_of(*simulated((32, 28), 2000, 0.0)), spec))
    # Guessing has a Brier score of 0.25.
    assert (judged[0] ** 2).mean(axis=0).min() > 0.22
