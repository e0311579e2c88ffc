import pytest

from desktopml.engine.modelling.design.design import study_design
from desktopml.engine.spec import Validation
from desktopml.views.blocks import Table
from desktopml.views.report.document import build_report
from desktopml.views.report.redaction import redacted
from tests.batches import batched_spec, batched_table
from tests.reports import studied


@pytest.mark.parametrize("group", [None, "site"])
def test_a_report_names_the_sites_even_if_they_are_the_groups_too(group):
    report = build_report(*studied(batched_table(), batched_spec(group=group)))
    (section,) = (each for each in report.sections if each.title.template == "Batches and sites")
    table = [block for block in section.blocks if isinstance(block, Table)][-1]
    assert [row[0] for row in table.rows] == ["site 1", "site 2", "site 3"]


@pytest.mark.parametrize("seed", range(4))
def test_a_report_sees_the_same_sites_sealed_as_the_study(seed):
    spec = batched_spec(group="site", validation=Validation(sealed_share=0.25), seed=seed)
    project, result = studied(batched_table((20,) * 8), spec)
    shown, _ = redacted(project, result)
    assert study_design(shown.dataset, spec).row_ids.tolist() == result.row_ids.tolist()
