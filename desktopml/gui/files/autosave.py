"""Keeps a copy of unsaved work while the window is open, and offers back what a crash left."""

import time
from functools import partial

from PySide6.QtCore import QDateTime, QLocale, QObject, QTimer
from PySide6.QtWidgets import QWidget

from desktopml.engine.progress import Tick
from desktopml.gui.files.autosave_slots import Slot, abandoned_slots
from desktopml.gui.files.project_file import KnownFile, ProjectFile, Work
from desktopml.gui.question_dialog import QuestionDialog
from desktopml.gui.session.jobs import Job, Runner
from desktopml.gui.session.session import Session
from desktopml.text import Message, msg

SOONEST_SECONDS = 1.0
LATEST_SECONDS = 60.0
# A large project is saved less often, so that this takes about a tenth of the time.
REST_PER_SECOND = 10
RECOVER, LATER, DELETE = msg("Recover"), msg("Not now"), msg("Delete it")
NO_FOLDER = msg("No folder of your own can be written on this computer.")


class Autosaver(QObject):
    def __init__(self, session: Session, keeper: ProjectFile, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._keeper, self._window = session, keeper, window
        # A runner of its own: Cancel and Esc are for the user's jobs.
        self._runner = Runner(self, most_at_once=1)
        self._slot: Slot | None = None
        self._copied: tuple[Work, KnownFile | None] | None = None
        self._rest, self._warned = SOONEST_SECONDS, False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.save_now)
        keeper.changed.connect(self._schedule)
        session.opened.connect(self._start_afresh)

    def save_now(self) -> None:
        if not self._runner.idle:
            self._schedule()
        elif (wanted := self._wanted()) is None:
            self._drop_slot()
        elif wanted != self._copied:
            self._copy(*wanted)

    def offer_recovery(self) -> None:
        slots = abandoned_slots()
        while slots:
            slot = slots.pop(0)
            answer = self._ask_about(slot)
            if answer == DELETE:
                slot.delete()
            elif answer == RECOVER:
                # A window holds one project, so the others wait for the next window.
                for other in slots:
                    other.release()
                self._recover(slot)
                return
            else:
                slot.release()

    def close(self) -> None:
        """For a window that the user closed, having saved or given up its work."""
        self._timer.stop()
        self._runner.close()
        self._drop_slot()

    def _wanted(self) -> tuple[Work, KnownFile | None] | None:
        work = self._keeper.work
        return (work, self._keeper.file) if work and self._keeper.modified else None

    def _schedule(self) -> None:
        if self._wanted() is None:
            self._timer.start(0 if self._runner.idle else round(1000 * SOONEST_SECONDS))
        elif not self._timer.isActive():
            self._timer.start(round(1000 * self._rest))

    def _start_afresh(self) -> None:
        self._rest = SOONEST_SECONDS
        self._timer.stop()

    def _copy(self, work: Work, file: KnownFile | None) -> None:
        try:
            slot = self._slot = self._slot or Slot.new()
        except OSError:
            self._fail(NO_FOLDER)
            return
        name = self._keeper.name

        def write(tick: Tick) -> float:
            # The clock on the wall would count the waits for a running study, when copies matter most.
            started = time.thread_time()
            slot.write_label(name, file)
            work.write(slot.project, tick, private=True)
            return time.thread_time() - started

        def finish(seconds: float) -> None:
            self._copied, self._warned = (work, file), False
            self._rest = min(LATEST_SECONDS, max(SOONEST_SECONDS, REST_PER_SECOND * seconds))
            self._timer.stop()
            self._schedule()

        self._runner.submit(Job("autosave", write, finish, self._fail))

    def _fail(self, cause: Message) -> None:
        if not self._warned:
            warning = msg("Autosave is not working, so save your project yourself. {cause}", cause=cause)
            self._session.tell(warning)
        self._warned = True
        # Cleaners of temporary files remove folders.
        if self._slot and not self._slot.folder.is_dir():
            self._drop_slot()
        self._timer.start(round(1000 * LATEST_SECONDS))

    def _drop_slot(self) -> None:
        if self._slot:
            self._slot.delete()
        self._slot = self._copied = None

    def _ask_about(self, slot: Slot) -> Message | None:
        saved = QDateTime.fromSecsSinceEpoch(int(slot.project.stat().st_mtime))
        title = msg("Recover your work on “{name}”?", name=slot.label()[0])
        detail = msg(
            "DesktopML stopped before this work was saved. It kept a copy, dated {when}.",
            when=QLocale().toString(saved, QLocale.FormatType.ShortFormat),
        )
        return QuestionDialog(self._window, title, detail, (RECOVER, LATER, DELETE)).ask()

    def _recover(self, slot: Slot) -> None:
        def arrive(work: Work) -> None:
            if not self._keeper.adopt(work, slot.label()[1], recovered=True):
                slot.release()
                return
            # The slot becomes this window's, so the work is on disk at every moment.
            self._runner.cancel_all()
            self._drop_slot()
            self._slot = slot

        def fail(message: Message) -> None:
            slot.release()
            self._session.tell(message)

        self._session.run_task(msg("Recovering your work"), partial(Work.read, slot.project), arrive, on_error=fail)
