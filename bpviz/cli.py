"""The command line."""

import json
import sys
from collections.abc import Sequence
from typing import Any

import click

from bpviz import fit_api
from bpviz.algebra.semirings import SEMIRINGS
from bpviz.cli_tag import tag
from bpviz.errors import InputError, listing, quoted
from bpviz.formats.examples import example_names, load_example
from bpviz.formats.loading import load, save
from bpviz.formats.result_json import fit_document, result_document, totals_document
from bpviz.formats.sequences import read_names
from bpviz.formats.weights import read_weight
from bpviz.inference import engine, loopy
from bpviz.inference.orderings import HEURISTICS
from bpviz.learning.methods import ITERATIONS, METHODS, POTENTIALS
from bpviz.model.graph import FactorGraph, Observation
from bpviz.views.report import fit_report, report, totals_report


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _BadInput(str(error)) from None


def _one_of(choices: Sequence[str]) -> dict[str, Any]:
    kind = click.Choice(choices, case_sensitive=False)
    return {"type": kind, "default": choices[0], "show_default": True}


@click.group(cls=_Commands, invoke_without_command=True)
@click.version_option(package_name="bpviz")
@click.pass_context
def main(context: click.Context) -> None:
    """Belief propagation, step by step. With no command, opens the app in a browser."""
    if context.invoked_subcommand is None:
        context.invoke(serve)


@main.command()
@click.argument("model", required=False)
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 8501, or the next free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def serve(model: str | None, port: int | None, host: str, no_browser: bool) -> None:
    """Run the app, opening MODEL (a file or a built-in example) if one is given."""
    # Streamlit takes longer to import than most inference takes to run.
    from bpviz.ui.launcher import launch

    launch(None if model is None else load(model), host, port, open_browser=not no_browser)


@main.command()
@click.argument("model")
@click.option("--mode", **_one_of(engine.MODES), help="Sum-product or max-product.")
@click.option("--temperature", type=float, default=1.0, metavar="T", help="Anneal; 0 is max.")
@click.option(
    "--evidence",
    multiple=True,
    metavar="X=a",
    help="Observe a state, give weights (X=0.2,0.8) or withdraw the file's (X=). May be repeated.",
)
@click.option("--root", metavar="NODE", help="A variable or a factor.")
@click.option("--method", **_one_of(engine.METHODS), help="All but loopy are exact.")
@click.option(
    "--schedule",
    type=click.Choice([*dict.fromkeys(engine.SCHEDULES + loopy.SCHEDULES)], case_sensitive=False),
    help="Default: two-pass, or parallel for loopy BP.",
)
@click.option("--order", metavar="ORDER", help="For elimination: min-fill, min-degree, or A,B,C.")
@click.option("--damping", type=float, help="For loopy BP: from 0 (the default) to 0.99.")
@click.option(
    "--rounds", type=int, help=f"For loopy BP: at most this many; default {loopy.Settings.rounds}."
)
@click.option(
    "--semiring",
    type=click.Choice(list(SEMIRINGS), case_sensitive=False),
    help="Run in this semiring instead.",
)
@click.option(
    "--best", type=click.IntRange(1, 10_000), metavar="K", help="List the K best assignments."
)
@click.option("--trace", "with_trace", is_flag=True, help="List every message.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
def infer(
    model: str,
    evidence: Sequence[str],
    semiring: str | None,
    best: int | None,
    with_trace: bool,
    as_json: bool,
    **how: Any,
) -> None:
    """Run belief propagation on MODEL, a file or a built-in example."""
    graph = load(model)
    seen = _evidence(graph, evidence)
    # A count can have more digits than Python prints by default.
    sys.set_int_max_str_digits(0)
    if semiring:
        others = [best, *(how[name] for name in ("order", "damping", "rounds"))]
        if any(others) or (how["mode"], how["temperature"]) != ("sum", 1):
            raise InputError(
                "--semiring goes only with --evidence, --root, --method and --schedule."
            )
        totals = engine.propagate(
            graph, semiring, seen, how["root"], how["schedule"], how["method"]
        )
        _print(
            totals_document(totals, with_trace) if as_json else totals_report(totals, with_trace)
        )
    else:
        how["mode"] = "max" if best else how["mode"]
        if how["order"] not in (None, *HEURISTICS):
            how["order"] = read_names(how["order"])
        result = engine.infer(graph, evidence=seen, **how)
        _print((result_document if as_json else report)(result, with_trace, best or 0))


def _print(output: str | dict[str, Any]) -> None:
    click.echo(output if isinstance(output, str) else json.dumps(output, allow_nan=False))


@main.command()
@click.argument("model")
@click.argument("data")
@click.option("--method", **_one_of(list(METHODS)))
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
    found = fit_api.fit(
        load(model), data, features="\n".join(feature) or None, fixed=fixed or None, **how
    )
    if output:
        save(found.model, output)
    _print(fit_document(found) if as_json else fit_report(found))


@main.command()
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT")
def convert(source: str, target: str) -> None:
    """Read IN and write OUT, in the formats that their endings name."""
    save(load(source), target)


main.add_command(tag)


@main.command()
def examples() -> None:
    """List the built-in examples."""
    width = max(map(len, example_names()))
    for name in example_names():
        click.echo(f"{name:{width}}  {load_example(name).about['title']}")


def _evidence(graph: FactorGraph, options: Sequence[str]) -> dict[str, Observation | None]:
    evidence: dict[str, Observation | None] = {}
    for option in options:
        # Names and states may hold "=" themselves, as the state ">=7.5" does.
        cuts = [
            (option[:i].strip(), option[i + 1 :].strip()) for i, c in enumerate(option) if c == "="
        ]
        if not cuts:
            raise InputError(f"Write evidence as VARIABLE=STATE, not {quoted(option)}.")
        name, text = next((cut for cut in cuts if cut[0] in graph.variables), cuts[0])
        seen = _observation(graph, name, text)
        if evidence.setdefault(name, seen) != seen:
            raise InputError(f"--evidence gives {name} two different values.")
    return evidence


def _observation(graph: FactorGraph, name: str, text: str) -> Observation | None:
    states = graph.states(name)
    if text in states or "," not in text:
        return text or None
    try:
        return [read_weight(weight) for weight in text.strip("[]").split(",")]
    except InputError as error:
        raise InputError(
            f"The evidence on {name} is neither a state ({listing(states, 'or')}) "
            f"nor a list of weights: {error}."
        ) from None
