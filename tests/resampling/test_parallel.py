"""Tasks that run side by side."""

import threading

import pytest

from modelsel import progress
from modelsel.resampling.parallel import run_each


def interrupt(activity, done, total):
    """As Ctrl-C does, in the thread that waits."""
    if done:
        raise KeyboardInterrupt


@pytest.mark.filterwarnings("ignore:.*tasks.*:UserWarning")
@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_no_task_outlives_an_interrupt_or_a_failure(error):
    began, ended = threading.Event(), []

    def task(item):
        if item == 1:
            began.set()
            threading.Event().wait(0.2)
            ended.append(item)
        elif began.wait() and error is ValueError:
            raise error

    with pytest.raises(error), progress.listening(interrupt):
        run_each(task, [0, 1], 2, "Working")
    assert ended == [1]
