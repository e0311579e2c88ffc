from desktopml.gui.panels.chance.panel import ChanceTab
from tests.batches import batched_spec, batched_table
from tests.reports import spec_of


def test_the_tab_is_there_only_with_a_batch(driver):
    driver.open_dataset(batched_table(), spec=batched_spec())
    driver.run()
    panel = driver.show("chance")
    panel.set_tab(ChanceTab.BATCHES)
    driver.wait()
    assert "Within the batches of “site”" in driver.text()
    driver.session.edit_spec("no batch", spec_of())
    driver.wait()
    assert not panel.tabs.isTabVisible(ChanceTab.BATCHES)
    assert panel.current_tab == ChanceTab.TEST


def test_a_button_holds_out_one_site_at_a_time(driver):
    driver.open_dataset(batched_table(), spec=batched_spec())
    driver.run()
    driver.show("chance").set_tab(ChanceTab.BATCHES)
    driver.wait()
    driver.click("Hold out each batch or site")
    assert (driver.session.result.plan.scheme, driver.session.result.plan.fold_count) == ("batch", 3)
