"""`bpviz.export`. It loads the views only when called."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bpviz.errors import InputError

if TYPE_CHECKING:
    from bpviz.handouts.run import Source


def export(
    source: "Source",
    path: str | os.PathLike[str],
    *,
    worksheet: bool = False,
    variants: int | Sequence[str] | None = None,
    seed: int | str = 0,
    step: int | None = None,
    **view: Any,
) -> list[Path]:
    """Write a hand-out of a model, a result or a trellis, and return the files written.

    The ending of `path` chooses it: .html is the player, .csv the trace, .svg the graph, and .tex
    or .md a worked solution. With `worksheet`, that is a blank sheet with its key beside it; with
    `variants`, a count or some names, a sheet and a key for each student. `view` has settings of
    the app's view, such as `page`, `mode` and `notation`.
    """
    from bpviz.handouts.files import handout_files
    from bpviz.handouts.run import run_of

    target = Path(path)
    if step is not None and not (isinstance(step, int) and step >= 0):
        raise InputError(f"The step must be a whole number, 0 or more, not {step}.")
    ending = target.suffix.lower()
    texts = handout_files(run_of(source, **view), ending, step, worksheet, variants, str(seed))
    paths = [target if tail == ending else target.with_name(target.stem + tail) for tail in texts]
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        for file, text in zip(paths, texts.values(), strict=True):
            file.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot write {error.filename or path}: {error.strerror}.") from None
    return paths
