"""`bpviz check`."""

import click

from bpviz.errors import InputError, counted
from bpviz.formats.lessons.course import Course


@click.command()
@click.argument("folder")
def check(folder: str) -> None:
    """Find the mistakes in a course: a FOLDER of lessons and example models."""
    # This runs every view, and so needs Plotly, which other commands should not wait for.
    from bpviz.server.lesson_plans import examples_of, plan_of

    course = Course.at(folder)
    if not course.lessons and not course.examples:
        raise InputError(f"{folder} has no lessons (.md) and no models (.json).")
    mistakes = [m for name in course.lessons for m in plan_of(course, name, "full").mistakes]
    mistakes += examples_of(course)[1]
    if mistakes:
        raise InputError(
            "\n".join([f"{folder} has {counted(len(mistakes), 'mistake')}.", *mistakes])
        )
    sizes = counted(len(course.lessons), "lesson"), counted(len(course.examples), "example")
    click.echo(f"No mistakes in {' and '.join(sizes)}.")
