"""The controls that shape the tree: its pruning and the limits on its growth."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from desktopml.engine.analyses.trees.analysis import Pruned
from desktopml.engine.analyses.trees.options import TreeOptions
from desktopml.engine.analyses.trees.row_sample import is_drawn
from desktopml.engine.modelling.cart.criteria import CRITERIA, criteria_for
from desktopml.engine.modelling.cart.pruning import RULES
from desktopml.engine.modelling.learners.tree import TREE
from desktopml.engine.spec import Value
from desktopml.gui.forms import Check, Choice, NumberField, ParameterForm, Slider
from desktopml.gui.panel import Panel
from desktopml.gui.widgets import link
from desktopml.text import catalog, msg, tr
from desktopml.views.tree.section import tree_options

BY_HAND = "by hand"
DECLARED = {parameter.name: parameter for parameter in TREE.parameters}
LIMITS = [parameter for parameter in TREE.parameters if parameter.name not in ("criterion", "prune")]


class TreeSettings(QObject):
    def __init__(self, panel: Panel) -> None:
        super().__init__(panel)
        self._panel, self._session = panel, panel.session
        self._pruned: Pruned | None = None
        self._group = group = panel.add_group(msg("Size of the tree"))
        rules = [(None, msg("Automatic")), *RULES.items(), (BY_HAND, msg("The λ below")), (0.0, msg("No pruning"))]
        advice = msg("Automatic takes the best size that is still readable; on a small table it limits the depth.")
        self.rule = group.add(msg("Pruning"), advice, Choice(rules))
        advice = msg("A split stays only if it lowers the impurity by more than this. Higher prunes more.")
        self.penalty = group.add(msg("Price of a leaf (λ)"), advice, Slider(0.001, 1.0, log=True))
        self.penalty.number.setFixedWidth(round(self.penalty.number.width() * 1.3))
        self.criterion = group.add(DECLARED["criterion"].label, DECLARED["criterion"].help, Choice())
        advice = msg("Gives a rare class as much say as a common one. Otherwise the classes weigh as in the study.")
        self.balanced = group.add(msg("Weigh the classes equally"), advice, Check())
        advice = msg("Otherwise rows drawn at random stand in for a very large table. All of them can take minutes.")
        self.all_rows = group.add(msg("Grow on all rows"), advice, Check())
        self.forget_hand = group.add_widget(link(msg("Forget hand-chosen splits"), self._forget_hand, "restore"))
        self.limits = panel.add_group(msg("Limits on growth"), folded=True).add_widget(ParameterForm(LIMITS))
        self.rule.edited.connect(self._choose_rule)
        self.penalty.edited.connect(self.set_penalty)
        self.criterion.edited.connect(partial(self._set, "criterion"))
        self.balanced.edited.connect(self._set_balanced)
        self.all_rows.edited.connect(self._set_all_rows)
        self.limits.changed.connect(self._set)

    @property
    def options(self) -> TreeOptions:
        return tree_options(self._panel.project)

    def show(self, pruned: Pruned) -> None:
        options, design, earlier, self._pruned = self.options, pruned.design, self._pruned, pruned
        given = dict(options.parameters)
        rule = given.get("prune")
        self.rule.set_value(BY_HAND if isinstance(rule, int | float) and rule > 0 else rule)
        if earlier is None or earlier.analysis is not pruned.analysis:
            self.penalty.set_limits(*pruned.analysis.path.penalty_range)
            self.criterion.set_choices((key, CRITERIA[key].name) for key in criteria_for(len(design.classes)))
        self.penalty.set_value(float(f"{pruned.penalty:.3g}"))
        # The track stops short of zero, but the number must be the true one.
        self.penalty.number.set_value(float(f"{pruned.penalty:.3g}"))
        self.criterion.set_value(pruned.analysis.growth.criterion)
        self.balanced.set_value(options.balanced)
        self._group.set_shown(self.balanced, bool(design.classes))
        self._group.set_shown(self.penalty, len(pruned.analysis.path.penalties) > 1)
        self.forget_hand.setVisible(bool(options.hand))
        self.limits.set_values(given)
        for name, control in self.limits.controls.items():
            if isinstance(control, NumberField) and (value := getattr(pruned.analysis.growth, name)):
                control.setPlaceholderText(tr(msg("Automatic: {value}", value=catalog().number(value))))

    def show_rows(self) -> None:
        """Also while there is no tree, so that a long wait for all rows can be called off."""
        all_rows = self.options.all_rows
        self.all_rows.set_value(all_rows)
        self._group.set_shown(self.all_rows, all_rows or (self._pruned is not None and is_drawn(self._pruned.design)))

    def set_penalty(self, penalty: float) -> None:
        self._session.edit_options(msg("Prune the tree"), self.options.with_parameter("prune", penalty), "tree λ")

    def _choose_rule(self, rule: Value) -> None:
        if rule == BY_HAND:
            rule = (self._pruned and self._pruned.penalty) or self.penalty.number.low
        self._set("prune", rule)

    def _set(self, name: str, value: Value) -> None:
        self._session.edit_options(DECLARED[name].label, self.options.with_parameter(name, value))

    def _set_balanced(self, balanced: bool) -> None:
        self._session.edit_options(msg("Weigh the classes equally"), replace(self.options, balanced=balanced))

    def _set_all_rows(self, all_rows: bool) -> None:
        self._session.edit_options(msg("Grow on all rows"), replace(self.options, all_rows=all_rows))

    def _forget_hand(self) -> None:
        self._session.edit_options(msg("Forget hand-chosen splits"), replace(self.options, hand=()))
