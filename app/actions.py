"""Every action, as data. The menus, the toolbar and the list of shortcuts all come from this one list."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from model.project.study import CascadeStudy, RuleStudy

if TYPE_CHECKING:
    from app.workbench import Workbench


@dataclass(frozen=True)
class Action:
    menu: str  # with / before a submenu
    title: str
    run: Callable[[], object]
    keys: str = ""  # with "; " between alternatives
    enabled: Callable[[], object] = lambda: True
    icon: str = ""
    help: str = ""
    group: bool = False  # starts a new group in its menu


def actions(bench: "Workbench") -> dict[str, Action]:
    session, runner, opening, saving, exporting, editing = (
        bench.session,
        bench.runner,
        bench.opening,
        bench.saving,
        bench.exporting,
        bench.editing,
    )

    def study() -> bool:
        return session.study is not None

    def rules() -> bool:
        return isinstance(session.study, RuleStudy)

    def cases() -> bool:
        return session.dataset is not None

    def trainable() -> bool:
        return cases() and not session.frame.state.done

    def term() -> bool:
        return rules() and bool(editing.node and editing.node.term)

    def rule() -> bool:
        return rules() and editing.rule is not None

    listed = {
        "open": Action("File", "Open…", opening.choose, "Ctrl+O", help="Open cases, rules, a cascade or a project"),
        "import rules": Action("File", "Import rules from a table or text…", opening.choose_rules),
        "start": Action("File", "Samples and lessons", bench.show_start, "Ctrl+Shift+H", study),
        "new rules": Action("File/New", "Rule base", opening.new_rules, "Ctrl+N"),
        "new cascade": Action("File/New", "Cascade on these cases", opening.new_cascade, enabled=cases),
        "new kbann": Action(
            "File/New", "KBANN network from these rules", bench.new_kbann, enabled=lambda: rules() and cases()
        ),
        "new cf-kbann": Action(
            "File/New", "CF-KBANN rule base from these rules", bench.new_cf_kbann, enabled=lambda: rules() and cases()
        ),
        "draw": Action("File/New", "Cases drawn with the mouse…", opening.draw),
        "new project": Action("File/New", "Empty project", opening.new_project),
        "save": Action("File", "Save project", saving.save, "Ctrl+S", study, group=True),
        "save as": Action("File", "Save project as…", saving.save_as, "Ctrl+Shift+S", study),
        "export rules": Action("File/Export", "Rules…", exporting.rules, "Ctrl+E", rules),
        "export cascade": Action(
            "File/Export", "Cascade…", exporting.cascade, enabled=lambda: isinstance(session.study, CascadeStudy)
        ),
        "export predictions": Action("File/Export", "Predictions…", exporting.predictions, enabled=study),
        "export picture": Action("File/Export", "Picture…", exporting.picture, enabled=study),
        "export curves": Action("File/Export", "Curves…", exporting.curves, enabled=cases),
        "export animation": Action("File/Export", "The run as an animation…", exporting.animation, enabled=cases),
        "export report": Action(
            "File/Export", "Revision report…", exporting.report, enabled=lambda: rules() and cases()
        ),
        "score": Action("File", "Score a file of cases…", opening.score_file, enabled=study),
        "quit": Action("File", "Quit", bench.window.close, "Ctrl+Q", group=True),
        "undo": Action("Edit", "Undo", bench.undo, "Ctrl+Z", lambda: session.stack.canUndo() or session.busy),
        "redo": Action("Edit", "Redo", bench.redo, "Ctrl+Shift+Z; Ctrl+Y", session.stack.canRedo),
        "paste": Action("Edit", "Paste cases or rules", opening.paste, "Ctrl+V"),
        "add rule": Action("Edit", "Add rule…", editing.add_by_form, "Ctrl+Shift+N", rules, group=True),
        "remove rule": Action("Edit", "Remove rule", editing.remove, enabled=rule),
        "lock": Action("Edit", "Lock or unlock CF", lambda: editing.toggle("locked"), "Ctrl+L", rule),
        "protect": Action(
            "Edit", "Protect or unprotect rule", lambda: editing.toggle("protected"), "Ctrl+Shift+L", rule
        ),
        "rename": Action("Edit", "Rename term…", editing.rename, "F2", term),
        "soften": Action("Edit", "Soften the logical rules", editing.soften, enabled=rules),
        "version": Action("Edit", "Keep this version", bench.project.keep_version, enabled=study, group=True),
        "find": Action("View", "Find", bench.find, "Ctrl+F", rules),
        "focus": Action("View", "Focus on the selected term, or on all", bench.focus, "Ctrl+Shift+F", rules),
        "collapse": Action("View", "Collapse or expand term", editing.collapse, enabled=term),
        "tidy": Action("View", "Tidy the layout", editing.tidy, "Ctrl+T", rules),
        "present": Action("View", "Presentation mode", bench.toggle_presentation, "F11", study, group=True),
        "reset": Action(
            "Train",
            "Reset",
            bench.reset,
            "Shift+F5",
            cases,
            "skip-backward",
            "Drop all training, and keep your own edits",
        ),
        "step": Action(
            "Train", "Step", lambda: runner.go("step"), "F6", trainable, "step-forward", "Train for one epoch"
        ),
        "next": Action(
            "Train",
            "Next change",
            lambda: runner.go("change"),
            "F7",
            trainable,
            "skip-next",
            "Train until something is added or deleted",
        ),
        "run": Action("Train", "Run", runner.toggle, "F5", trainable, "play", "Train, or pause"),
        "step case": Action(
            "Train", "Step one case", bench.step_case, "Shift+F6", lambda: rules() and cases(), group=True
        ),
        "faster": Action("Train", "Faster", lambda: bench.change_speed(1), "Ctrl+]"),
        "slower": Action("Train", "Slower", lambda: bench.change_speed(-1), "Ctrl+["),
        "experiments": Action("Experiment", "Experiments…", bench.show_experiments, "Ctrl+Shift+E"),
        "race": Action("Experiment", "Race with and without prior knowledge…", bench.race, enabled=cases),
        "manual": Action("Help", "Manual", bench.show_manual, "F1"),
        "shortcuts": Action("Help", "Keyboard shortcuts", bench.show_shortcuts),
    }
    themes = {"system": "As the system", "light": "Light", "dark": "Dark"}
    for name, title in themes.items():
        listed[name] = Action("View/Theme", title, partial(bench.set_theme, name))
    for number in range(1, 7):
        listed[f"tab {number}"] = Action(
            "", f"Tab {number}", partial(bench.show_tab_number, number), f"Ctrl+{number}", study
        )
    return listed
