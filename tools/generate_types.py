"""Write tools/bpviz.d.ts: the TypeScript types of all that passes between Python and the browser.

Run `python -m tools.generate_types` before `tsc`. JavaScript names them in its JSDoc comments, with
`@import {Panel} from "bpviz"`.
"""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from bpviz.explain.markup import Panel

ROOTS: list[Any] = [
    Panel,
]
"""Every type that these refer to is generated too."""

OUTPUT = Path(__file__).with_name("bpviz.d.ts")
_NPX = ["npx", "--yes", "--package", "json-schema-to-typescript@15"]


class _Schema(GenerateJsonSchema):
    """JSON Schema as json2ts reads it."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False  # Each title would become a type of its own.

    def tuple_schema(self, schema: core_schema.TupleSchema) -> JsonSchemaValue:
        made = super().tuple_schema(schema)
        return {key.replace("prefixItems", "items"): value for key, value in made.items()}

    def any_schema(self, schema: core_schema.AnySchema) -> JsonSchemaValue:
        return {"tsType": "any"}


def declarations() -> str:
    """The text of the declaration file."""
    config = ConfigDict(use_attribute_docstrings=True)
    roots = TypeAdapter(tuple[*ROOTS], config=config)
    schema = roots.json_schema(schema_generator=_Schema) | {"title": "Roots"}
    if twins := [name for name in schema["$defs"] if "__" in name]:
        raise SystemExit(f"Types that reach the browser need different names: {twins}")
    json2ts = ["json2ts", "--no-additionalProperties", "--maxItems=-1"]
    command = json2ts if shutil.which("json2ts") else _NPX + json2ts
    return subprocess.check_output(command, input=json.dumps(schema), encoding="utf-8")


if __name__ == "__main__":
    OUTPUT.write_text(declarations(), encoding="utf-8")
