"""Where the user is in the course. It outlives the widgets, which a change of language or theme rebuilds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from desktopml.views.learn.lesson import Lesson


@dataclass
class LessonState:
    settings: dict[str, Any]
    seed: int
    # By the question's place.
    answers: dict[int, bool] = field(default_factory=dict)
    asking: bool = False


@dataclass
class CourseState:
    current: Path | None = None
    lessons: dict[Path, LessonState] = field(default_factory=dict)

    def of(self, lesson: Lesson) -> LessonState:
        return self.lessons.setdefault(lesson.path, LessonState(dict(lesson.start), lesson.seed))

    def is_finished(self, lesson: Lesson) -> bool:
        state = self.lessons.get(lesson.path)
        return state is not None and len(state.answers) >= len(lesson.wording.questions)
