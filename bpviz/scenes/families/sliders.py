"""The controls that choose a family, a member of it, and data."""

from collections.abc import Sequence

from bpviz.algebra.families.family import Member, Parameter
from bpviz.algebra.logs import Floats
from bpviz.draw.scales import Span
from bpviz.scenes import controls
from bpviz.scenes.controls import ChoiceControl, Control, SliderControl
from bpviz.scenes.families.catalogue import CATALOGUE
from bpviz.scenes.families.notation import value_text
from bpviz.scenes.families.reading import known_of, member_of
from bpviz.scenes.families.settings import DataSettings, FamilySettings
from bpviz.scenes.settings import REDRAW

_DRAWS = (5, 20, 50, 200, 1000, 10_000)
_LEAST_CHANCE = 0.01


def family_menu() -> ChoiceControl:
    """The drop-down of families. Choosing one starts its parameters afresh."""
    titles = {name: entry.title for name, entry in CATALOGUE.items()}
    afresh = {"usual": (), "natural": (), "known": "", "guess": (), "along": 0}
    return controls.choice("Family", "family", titles, "select") | {"then": afresh}


def usual_sliders(settings: FamilySettings, member: Member, field: str) -> list[SliderControl]:
    """A slider for each of a member's usual parameters, which are kept in `field`."""
    tracks = CATALOGUE[settings.family].usual_tracks
    sliders = _sliders(field, member.family.usual, member.usual, tracks)
    if settings.family != "multinomial":
        return sliders
    spare = 1 - _LEAST_CHANCE - member.usual.sum()
    return [slider | {"stop": round(slider["value"] + spare, 2)} for slider in sliders]


def member_sliders(settings: FamilySettings) -> list[SliderControl]:
    """Sliders for the chosen member's usual parameters, which clear the natural ones."""
    member = member_of(settings)
    overruled = {"usual": ()} if settings.natural and settings.usual else {}
    then = overruled | {"natural": ()}
    return [slider | {"then": then} for slider in usual_sliders(settings, member, "usual")]


def natural_sliders(settings: FamilySettings) -> list[SliderControl]:
    """Sliders for the chosen member's natural parameters, which clear the usual ones."""
    member, tracks = member_of(settings), CATALOGUE[settings.family].natural_tracks
    sliders = _sliders("natural", member.family.natural, member.w, tracks)
    return [slider | {"then": {"usual": (), "along": slider["place"]}} for slider in sliders]


def known_slider(settings: FamilySettings) -> list[SliderControl]:
    """Changing what is fixed keeps the usual parameters, rather than the natural."""
    known = CATALOGUE[settings.family].known
    if not known:
        return []
    slider = one_slider(known.parameter, "known", known_of(settings), known.track)
    kept = {"usual": member_of(settings).usual.tolist(), "natural": ()}
    return [slider | {"track": (*known.track, known.step), "then": kept}]


def one_slider(parameter: Parameter, field: str, value: float, track: Span) -> SliderControl:
    """The slider for one parameter."""
    text = value_text(parameter, value)
    return controls.slider(parameter.symbol, parameter.meaning, field, value, text, track)


def data_row(settings: DataSettings, asked: DataSettings) -> list[Control]:
    """The menu of families and the box for data, with the controls for sampling instead."""
    example = {
        "multinomial": "5 3 2; 4 4 2",
        "dirichlet": ".5 .3 .2; .1 .6 .3",
        "markov": "0110 1111",
    }
    placeholder = f"sampled, or type {example.get(settings.family, '2 1 4 3')} …"
    box = controls.text_box("Data", "observations", placeholder=placeholder)
    if asked.observations.strip():
        return [family_menu(), box, controls.clear("Sample instead", "observations")]
    counts = {count: f"{count:,}" for count in sorted({*_DRAWS, settings.draws})}
    size = controls.choice("Draws", "draws", counts, "select")
    return [family_menu(), box, size, REDRAW]


def source_column(settings: FamilySettings, sampled: bool) -> list[Control]:
    """Sliders for the member that the data are `sampled` from, and for whatever is fixed."""
    sliders = [*(member_sliders(settings) if sampled else []), *known_slider(settings)]
    return [controls.column("Sample from" if sampled else "Fixed", *sliders)] if sliders else []


def _sliders(
    field: str, parameters: Sequence[Parameter], values: Floats, tracks: Sequence[Span]
) -> list[SliderControl]:
    rows = enumerate(zip(parameters, values.tolist(), tracks, strict=True))
    return [
        one_slider(parameter, field, value, track) | {"place": place, "values": values.tolist()}
        for place, (parameter, value, track) in rows
    ]
