"""Modules that define Qt classes load only while the GUI thread waits for them."""

import sys

from app import loading


def test_each_module_waits_for_its_step(tmp_path, monkeypatch):
    names = ["stepped_one", "stepped_two", "stepped_three"]
    for name, following in zip(names, [*names[1:], "sys"], strict=True):
        (tmp_path / f"{name}.py").write_text(f"begun = True\nimport {following}\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(loading, "_STEP", -1)

    def begun():
        return sum("begun" in vars(sys.modules[name]) for name in names if name in sys.modules)

    assert [begun() for _ in loading.import_in_steps(names[0])] == [0, 1, 2]
    assert begun() == 3
