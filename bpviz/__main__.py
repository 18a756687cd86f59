"""The `bpviz` process."""

import gc
import io
import sys


def run() -> None:
    """Run the command line, as the `bpviz` script does."""
    if sys.argv[1:2] not in ([], ["serve"]):
        # A short command leaves little garbage, and looking for it takes a fifth of the time.
        gc.set_threshold(1_000_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot show is no reason to stop.
        sys.stdout.reconfigure(errors="backslashreplace")
    from bpviz.cli import main

    try:
        main(prog_name="bpviz")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
