"""`bpviz fit`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click

from bpviz import fitting
from bpviz.cli.common import one_of, save_model, show
from bpviz.cli.report import fit_report
from bpviz.formats.disk import check_writable, checked_path
from bpviz.formats.loading import check_ending, load
from bpviz.formats.result_json import fit_document
from bpviz.learning.mrf.methods import ITERATIONS, METHODS, POTENTIALS


@click.command()
@click.argument("model")
@click.argument("data")
@click.option("--method", **one_of(list(METHODS)))
@click.option(
    "--potentials", type=click.Choice(POTENTIALS, case_sensitive=False), help="Default: table."
)
@click.option(
    "--feature",
    multiple=True,
    metavar="'NAME = F(a,b)'",
    help="For log-linear potentials. May be repeated.",
)
@click.option("--sigma", type=float, help="Add a Gaussian prior with this standard deviation.")
@click.option(
    "--fixed", multiple=True, metavar="FACTOR", help="Keep this factor's table. May be repeated."
)
@click.option(
    "--iterations", type=int, default=ITERATIONS, show_default=True, help="At most this many."
)
@click.option("-o", "--output", metavar="FITTED", help="Write the fitted model here.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
def fit(
    model: str,
    data: str,
    feature: Sequence[str],
    fixed: Sequence[str],
    output: str | None,
    as_json: bool,
    **how: Any,
) -> None:
    """Fit the tables of MODEL to DATA, a CSV file with a column for each variable."""
    graph = load(model)
    if output is not None:
        check_ending(checked_path(output).suffix)
        check_writable(checked_path(output))
    features = "\n".join(feature) or None
    found = fitting.fit(graph, data, features=features, fixed=fixed or None, **how)
    if output is not None:
        save_model(replace(found.model, evidence=graph.evidence), output)
    show(fit_document(found) if as_json else fit_report(found))
