"""The bar in which the target, event, group and validation are set once for all panels."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from desktopml.engine.spec import Scheme
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.engine.tables.data.roles import MODELLED, ColumnRole, with_role
from desktopml.gui.forms import Choice, ColumnChooser, NumberField, Slider, field
from desktopml.gui.session.session import Session
from desktopml.gui.widgets import ElidedLabel, button, column, label, link, set_flag, set_tip
from desktopml.project.changes import with_column_role, with_columns
from desktopml.project.model import Project
from desktopml.project.target import Target, target_of
from desktopml.render.theme import theme
from desktopml.text import Message, msg, plural, tr

SCHEMES = (
    (Scheme.AUTO, msg("Automatic")),
    (Scheme.LOO, msg("Leave one out")),
    (Scheme.PAIR, msg("Leave a pair out")),
    (Scheme.KFOLD, msg("Cross-validation")),
    (Scheme.HOLDOUT, msg("Hold out a part")),
)


class Header(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("header")
        self._session = session
        self._listed: tuple[Dataset, str | None, str | None] | None = None
        self._target = Target()
        self._needed = True
        self._title, self._size = ElidedLabel(style="heading"), ElidedLabel(style="small")
        self.target, self.event_class = ColumnChooser(), Choice()
        self.group, self.scheme = ColumnChooser(msg("None")), Choice(SCHEMES)
        self.details = ValidationDetails(session, self)
        self._more = link("", self._open_details, "tune-variant", msg("Folds, repeats and seed"))
        self.run = button(msg("Run"), session.run_study, "play", True, msg("Fit and validate the models (Ctrl+R)."))
        self._lay_out()
        self.target.edited.connect(self._set_target)
        self.event_class.edited.connect(self._set_event)
        self.group.edited.connect(self._set_group)
        self.scheme.edited.connect(partial(_set_validation, session, "scheme"))
        session.changed.connect(self._refresh)
        self._refresh()

    def set_needed(self, needed: bool) -> None:
        self._needed = needed
        self.setVisible(needed and self._session.project is not None)

    def _lay_out(self) -> None:
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(16, 4, 16, 9)
        self._row.setSpacing(10)
        self._row.addWidget(column(self._title, self._size, spacing=1), 4, Qt.AlignmentFlag.AlignBottom)
        self._add(msg("Predict"), msg("The target: the column that the models try to predict."), self.target, 190)
        event_help = msg("The class that counts as positive, such as the disease or the fraud.")
        self._event_field = self._add(msg("Event"), event_help, self.event_class, 140)
        group_help = msg("Rows with the same value here, such as one patient's, are always held out together.")
        self._add(msg("Group"), group_help, self.group, 140)
        self._add(msg("Validation"), msg("How rows are held out to test the models."), self.scheme, 175)
        for control in (self._more, self.run):
            self._row.addWidget(control, 0, Qt.AlignmentFlag.AlignBottom)

    def _add(self, name: Message, help: Message, control: QWidget, width: int) -> QWidget:
        holder = field(name, help, control)
        holder.setMaximumWidth(theme().pixels(width))
        self._row.addWidget(holder, 3)
        return holder

    def _refresh(self) -> None:
        project = self._session.project
        if project is None:
            self.hide()
            return
        dataset, columns = project.dataset, project.spec.columns
        if (listed := (dataset, columns.target, columns.positive)) != self._listed:
            self._listed = listed
            self._list_choices(project)
        self._title.setText(project.title)
        set_tip(self._title, project.title)
        rows = plural("{count} row", "{count} rows", dataset.row_count)
        width = plural("{count} column", "{count} columns", len(dataset.names))
        self._size.setText(f"{tr(rows)} · {tr(width)}")
        self.target.set_value(columns.target)
        set_flag(self.target, "wanted", columns.target is None)
        self.event_class.set_value(self._target.event)
        self.group.set_value(columns.group)
        validation = project.spec.validation
        # Folds would let later rows predict earlier ones.
        in_time = validation.order_by is not None
        self.scheme.set_choices(each for each in SCHEMES if not in_time or each[0] in (Scheme.AUTO, Scheme.HOLDOUT))
        self.scheme.set_value(Scheme.HOLDOUT if in_time and validation.scheme is not Scheme.AUTO else validation.scheme)
        self.run.setEnabled(columns.target is not None and not self._session.studying)
        self.details.refresh()
        if self.parent():
            self.setVisible(self._needed)

    def _list_choices(self, project: Project) -> None:
        dataset, target = project.dataset, project.spec.columns.target
        self.target.set_names(
            [name for name, kind in zip(dataset.names, dataset.kinds, strict=True) if kind in MODELLED]
        )
        self.group.set_names([name for name in dataset.names if name != target])
        self._target = target_of(project)
        self.event_class.set_choices((name, name) for name in self._target.classes if self._target.event)
        self._event_field.setVisible(self._target.event is not None)

    def _set_target(self, name: str) -> None:
        if project := self._session.project:
            self._session.edit(msg("Choose the target"), with_column_role(project, (name,), ColumnRole.TARGET))

    def _set_event(self, name: str) -> None:
        if (project := self._session.project) and name != self._target.event:
            self._session.edit(
                msg("Choose the event"), with_columns(project, replace(project.spec.columns, positive=name))
            )

    def _set_group(self, name: str | None) -> None:
        if project := self._session.project:
            columns = project.spec.columns
            columns = replace(columns, group=None) if name is None else with_role(columns, (name,), ColumnRole.GROUP)
            self._session.edit_spec(msg("Choose the group"), replace(project.spec, columns=columns))

    def _open_details(self) -> None:
        self.details.adjustSize()
        self.details.move(
            self._more.mapToGlobal(QPoint(self._more.width() - self.details.width(), self._more.height() + 4))
        )
        self.details.show()


class ValidationDetails(QFrame):
    """The rarer settings of the validation. Only those that the scheme uses are shown."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("popup")
        self.setFixedWidth(theme().pixels(280))
        self._session = session
        self.folds, self.repeats = NumberField(2, 1000, True, True), NumberField(1, 1000, True, True)
        self.share, self.seed = Slider(5, 90, whole=True), NumberField(0, 2**32 - 1, True)
        self._note = label(msg("To set folds and repeats yourself, choose Cross-validation."), "small")
        self._fold_fields = column(
            field(msg("Folds"), msg("The parts into which the rows are dealt; each is held out in turn."), self.folds),
            field(
                msg("Repeats"), msg("How often the rows are dealt afresh; more gives a steadier score."), self.repeats
            ),
        )
        self._share_field = field(msg("Rows held out (%)"), msg("The share kept aside to test the model."), self.share)
        seed_field = field(
            msg("Seed"), msg("The same seed gives the same random draws, and the same answer."), self.seed
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 12, 14, 14)
        layout.setSpacing(10)
        for part in (self._fold_fields, self._share_field, seed_field, self._note):
            layout.addWidget(part)
        self.folds.edited.connect(partial(_set_validation, session, "folds"))
        self.repeats.edited.connect(partial(_set_validation, session, "repeats"))
        self.share.edited.connect(self._set_share)
        self.seed.edited.connect(self._set_seed)

    def refresh(self) -> None:
        assert self._session.project is not None
        spec = self._session.project.spec
        self.folds.set_value(spec.validation.folds)
        self.repeats.set_value(spec.validation.repeats)
        self.share.set_value(round(100 * spec.validation.holdout_share))
        self.seed.set_value(spec.seed)
        self._fold_fields.setVisible(spec.validation.scheme is Scheme.KFOLD)
        self._share_field.setVisible(spec.validation.scheme is Scheme.HOLDOUT)
        self._note.setVisible(spec.validation.scheme is Scheme.AUTO)

    def hideEvent(self, event: QHideEvent) -> None:
        for number in self.findChildren(NumberField):
            number.editingFinished.emit()

    def _set_share(self, percent: int) -> None:
        _set_validation(self._session, "holdout_share", percent / 100)

    def _set_seed(self, seed: int) -> None:
        if project := self._session.project:
            self._session.edit_spec(msg("Change the seed"), replace(project.spec, seed=seed))


def _set_validation(session: Session, name: str, value: Any) -> None:
    if project := session.project:
        validation = replace(project.spec.validation, **{name: value})
        if validation.scheme is not Scheme.KFOLD and name == "scheme":
            validation = replace(validation, folds=None, repeats=None)
        merge = name if name == "holdout_share" else None
        session.edit_spec(msg("Change the validation"), replace(project.spec, validation=validation), merge)
