"""The lessons that come with the product, and a way to run one."""

from functools import cache
from types import SimpleNamespace

from desktopml.views.learn.course import BUILT_IN, read_course
from desktopml.views.learn.experiment import Given

COURSE = read_course(BUILT_IN)
LESSONS = {lesson.key: lesson for lesson in COURSE.numbered}


@cache
def outcome(key, presses=0, **changes):
    """The lesson after so many presses of New data, with some controls moved."""
    lesson = LESSONS[key]
    return lesson.run(Given({**lesson.start, **changes}, lesson.seed + presses))


def shown(key, presses=0, **changes):
    return SimpleNamespace(**outcome(key, presses, **changes).numbers)
