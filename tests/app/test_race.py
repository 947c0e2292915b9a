"""The race: the same cases and seed, with and without prior knowledge."""

from driver import Driver

from model.project import study_edits
from model.project.study import status
from views.race import RaceDialog


def start(driver: Driver, speed: int) -> RaceDialog:
    driver.bench.bar.speed.setValue(speed)
    driver.bench.menus.actions["race"].trigger()
    return driver.dialog(RaceDialog)


def finish(driver: Driver, race: RaceDialog) -> list[str]:
    race.speed.setValue(race.speed.maximum())
    driver.until(lambda: not race.pause.isEnabled())
    return [each.text() for each in race.states]


def test_rules_race_against_none_and_end_as_their_own_run_does(driver: Driver) -> None:
    driver.open_sample("zoo")
    driver.run()
    project = driver.session.project
    race = start(driver, 0)
    driver.press("Pause", race)
    assert race.pause.text() == "Go on"
    driver.press("Go on", race)
    ends = finish(driver, race)
    assert ends[0] == status(driver.session.frame)
    assert ends[1].startswith("Finished")
    assert [each.name for each in race.chart.picture.series] == ["With your rules", "Without rules"]
    race.speed.setValue(0)
    driver.press("Again", race)
    assert not race.states[0].text().startswith("Finished")
    assert finish(driver, race) == ends
    driver.press("Close", race)
    assert driver.session.project is project


def test_a_cascade_races_once_it_has_a_source(driver: Driver) -> None:
    driver.open_sample("vowels")
    women, men, _ = driver.session.project.studies
    driver.bench.cascade.do("Fewer recruits", study_edits.configure, max_recruits=3)
    driver.run()
    driver.session.switch_to(men)
    driver.bench.cascade.do("Fewer recruits", study_edits.configure, max_recruits=1)
    driver.act("race")
    assert "Offer this cascade a source" in driver.bench.space.notice_text
    driver.bench.cascade.do("Offer", study_edits.offer, women, ())
    race = start(driver, 9)
    finish(driver, race)
    assert [bool(canvas.picture.cascade.units[0].source) for canvas in race.canvases] == [True, False]
