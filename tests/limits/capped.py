"""Run every case under a cap on memory and on CPU time, and print what became of each."""

import json
import math
import resource
import signal
import time

from bpviz import InputError
from tests.limits.cases import PAST, WITHIN

ADDRESS_SPACE = 1_200_000_000
CPU_SECONDS_EACH = 20


def give_up(*_):
    raise TimeoutError


def outcome(case):
    allowed = math.ceil(time.process_time()) + CPU_SECONDS_EACH
    resource.setrlimit(resource.RLIMIT_CPU, (allowed, resource.getrlimit(resource.RLIMIT_CPU)[1]))
    try:
        return "accepted", bool(case())
    except InputError as error:
        return "refused", str(error)
    except Exception as error:
        return "failed", repr(error)[:200]


if __name__ == "__main__":
    signal.signal(signal.SIGXCPU, give_up)
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    for name, case in (WITHIN | {name: case for name, (_, case) in PAST.items()}).items():
        print(json.dumps([name, outcome(case)]), flush=True)
