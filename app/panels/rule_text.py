"""The Rules tab: text, table and problems, all of one model."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from app.panels.panel import RulePanel
from app.panels.rule_editing import RuleEditing
from app.session import Session
from app.training import Runner
from model.data.table import Table
from model.errors import InputError, RuleError
from model.progress import Progress
from model.project import rule_edits
from model.project.project import Project
from model.rapture.check import Problem, check, name_problems
from model.rapture.engine import Engine
from model.rapture.measures import Effects, RuleUse
from model.rules.completion import completions
from model.rules.parser import parse_leniently, parse_premise, parse_term
from model.rules.syntax import RuleBase
from model.rules.textbook import as_written
from views.rules.editor import Mark
from views.rules.rules_tab import RulesTab, rule_fields
from views.selection import Item
from views.widgets.cf_slider import read_cf
from views.widgets.grid import matching

MOST_LIVE_RULES = 300  # The text of more is too slow to rewrite at every epoch, and waits for the run to pause.


class Diagnosis(NamedTuple):
    """Of the text as it stands, whether or not all of it parses."""

    base: RuleBase  # the lines that do parse
    marks: Sequence[Mark] = ()
    problems: Sequence[Problem] = ()  # one for each mark


def _diagnose(text: str, earlier: RuleBase, table: Table | None, progress: Progress) -> Diagnosis:
    base, errors = parse_leniently(text, earlier)
    progress(0)
    try:
        problems = name_problems(base, table) if errors else check(Engine.of(base, table), table, progress)
    except InputError as error:
        errors, problems = [RuleError(error.cause, line=error.line)], []
    marks = [Mark(error.line, error.cause, True, error.column) for error in errors]
    marks += [Mark(each.rule.line if each.rule else 0, each.text, each.error, word=each.word) for each in problems]
    return Diagnosis(base, marks, [Problem("")] * len(errors) + problems)


def _read_cell(title: str, text: str) -> dict[str, object]:
    """The field of a rule that a cell of the table sets."""
    match title:
        case "If":
            return {"premise": parse_premise(as_written(text))}
        case "Then":
            return {"conclusion": parse_term(as_written(text, conclusion=True))}
        case "CF":
            return {"cf": read_cf(text)}
    return {"note": " ".join(text.split())}


class RuleTextPanel(RulePanel[RulesTab]):
    title = "Rules"

    def __init__(self, session: Session, editing: RuleEditing, runner: Runner) -> None:
        super().__init__(session, RulesTab())
        tab, self._runner = self.widget, runner
        self._found = Diagnosis(RuleBase())
        self._typed_in = ""
        tab.editor.complete = lambda before: completions(before, self._found.base, self.table)
        tab.editor.typing.connect(runner.pause)  # Training would rewrite the text under the cursor.
        tab.editor.typed.connect(self._typed)
        tab.editor.left.connect(session.end_gesture)
        tab.editor.line_picked.connect(self._pick_line)
        tab.table.picked.connect(lambda id_: session.select(Item("rule", id_)))
        tab.table.edited.connect(self._edited)
        tab.filter.textChanged.connect(session.changed)
        tab.add_wanted.connect(editing.add_by_form)
        tab.remove_wanted.connect(editing.remove)
        tab.problem_picked.connect(self._pick_problem)

    def _typed(self, text: str) -> None:
        self.session.in_turn(partial(self._take_in, self._typed_in, text))

    def _take_in(self, id_: str, text: str) -> None:
        session = self.session
        if id_ not in session.project.studies:
            return
        latest = session.project if session.past is None else None

        def attempt(project: Project) -> Project:
            try:
                return rule_edits.type_text(project, id_, text)
            except InputError:  # The last rules that parsed stay in force, and the text is kept as it is.
                return rule_edits.keep_draft(latest or project, id_, text)

        session.apply("Typing", attempt, ("text", id_, text.count("\n")))

    def _edited(self, id_: str, title: str, text: str) -> None:
        self.do("Edit rule", lambda project, study: rule_edits.set_rule(project, study, id_, **_read_cell(title, text)))

    def _pick_line(self, line: int) -> None:
        self.session.select(next((Item("rule", rule.id) for rule in self._found.base.rules if rule.line == line), None))

    def _pick_problem(self, index: int) -> None:
        if index >= len(self._found.marks):
            return
        line, rows = self._found.marks[index].line, self._found.problems[index].rows
        if line:
            self.widget.editor.go_to(line)
            self.widget.editor.setFocus()
            self._pick_line(line)
        elif rows and self.session.dataset:
            self.session.select_row(self.session.dataset.training, rows[0])

    def _show_text(self) -> str | None:
        """While the text of a large study lags behind its rules, typing over it would take their change back."""
        editor, engine = self.widget.editor, self.engine
        study = self.study if self.session.past is None else replace(self.study, draft=None)
        inputs = engine, study.draft
        found = self.prepare("text", None, inputs, lambda _: (inputs, rule_edits.rule_text(study, engine.base)))
        current = found is not None and found[0] == inputs
        whole = True
        if found is None or (current and not self.session.busy):
            whole = editor.show_text(found[1] if found else "")
        if not whole:
            self.session.changed.emit()
        own = editor.is_typing or self.session.busy or (study.draft and study.draft.text == editor.toPlainText())
        editor.setReadOnly(not (whole and (current or own)))
        return found[1] if found and whole else None

    def _show_table(self, uses: Mapping[str, RuleUse]) -> None:
        engine, wanted = self.engine, self.widget.filter.text().strip()
        fields = rule_fields(engine, uses, has_cases=self.session.dataset is not None)
        ids: Sequence[Hashable] = list(rules := engine.network.rule_index)
        if wanted:
            found = self.prepare(
                "matches", None, (engine, wanted, bool(uses)), lambda _: matching(fields, rules, wanted)
            )
            ids = ids if found is None else [id_ for id_ in found if id_ in rules]
        self.widget.show_table(fields, ids)

    def refresh(self) -> None:
        session, tab, engine, training = self.session, self.widget, self.engine, self.training
        if self._typed_in != session.current:
            tab.editor.flush()
            self._typed_in = session.current
        tab.editor.setDisabled(frozen := self._runner.running and len(engine.cf) > MOST_LIVE_RULES)
        if frozen:
            self._show_table({})
            return
        text, cases = self._show_text(), session.dataset.training if session.dataset else None
        found = None
        if text is not None:
            diagnose = partial(_diagnose, text, engine.network.base, cases)
            found = self.measure("problems", None, (text, cases), diagnose)
        self._found = found = found or Diagnosis(engine.network.base)
        uses = None
        if training:
            uses = self.measure("uses", training, engine, lambda progress: Effects(engine, training).uses(progress))
        chosen = session.selected.key if session.selected and session.selected.kind == "rule" else ""
        tab.show_problems(found.marks, found.base.by_id[chosen].line if chosen in found.base.by_id else 0)
        self._show_table(uses or {})
        tab.table.select(chosen)
