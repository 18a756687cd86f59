import os
import time

import pytest

from bpviz import InputError, background


def finished(function, *arguments):
    for _ in range(300):
        try:
            return background.outcome(function, *arguments)
        except background.PendingError:
            continue
    pytest.fail("the job did not finish")


def divide(progress, number):
    if number < 0:
        raise InputError("It is negative.")
    return 12 / number, os.getpid()


def endless(progress):
    while True:
        progress(str(os.getpid()), 0.5)
        time.sleep(0.02)


def test_work_is_done_elsewhere_and_its_errors_come_back():
    answer, process = finished(divide, 4)
    assert (answer, process != os.getpid()) == (3, True)
    with pytest.raises(InputError, match="It is negative"):
        finished(divide, -1)
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        finished(divide, 0)


@pytest.mark.skipif(os.name != "posix", reason="looks for the process by a null signal")
def test_a_job_that_nobody_asks_after_is_stopped():
    label = ""
    while not label.isdigit():
        with pytest.raises(background.PendingError) as pending:
            background.outcome(endless)
        label = pending.value.label

    def wait_while_it_lives():
        for _ in range(600):
            os.kill(int(label), 0)
            time.sleep(0.05)

    with pytest.raises(ProcessLookupError):
        wait_while_it_lives()
