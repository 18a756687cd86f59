"""The fields of a view that belong to the page on exponential families."""

from typing import Literal

from pydantic import BaseModel


class FamilySettings(BaseModel):
    aspect: Literal["family"] = "family"
