"""A sentence's chain that carries its tagger, so that another sentence can be typed in its place.

The tagger is the text of its file, compressed and in base 64, under the model's `tagger` key.
"""

import base64
import zlib
from dataclasses import replace

from bpviz import limits
from bpviz.errors import InputError
from bpviz.formats.tagger_file import read_tagger, write_tagger
from bpviz.learning.tagger import Tagger
from bpviz.model.chains.chain import Chain
from bpviz.model.chains.free_chain import TAGGER, with_words
from bpviz.model.graph import FactorGraph


def carrying(model: FactorGraph, tagger: Tagger) -> FactorGraph:
    """The model with the tagger in it, unless that would make it too large for the app."""
    text = write_tagger(tagger).encode()
    packed = base64.b64encode(zlib.compress(text)).decode()
    fits = len(text) <= limits.APP_FILE_BYTES and len(packed) <= limits.APP_DATA_CHARACTERS
    return replace(model, about={**model.about, TAGGER: packed}) if fits else model


def with_sentence(chain: Chain, text: str) -> FactorGraph:
    """The chain over another sentence, whose words get their weights from the chain's tagger."""
    try:
        packed = base64.b64decode(chain.model.about[TAGGER])
        tagger = read_tagger(zlib.decompressobj().decompress(packed, limits.APP_FILE_BYTES))
    except (ValueError, zlib.error):
        raise InputError(
            "The tagger in this model is damaged. Open the model again from the Learning page."
        ) from None
    if tagger.tags != chain.states(0):
        raise InputError(
            "The chain's states are no longer its tagger's tags, so it cannot weigh new words. "
            "Undo that change, or open the model again from the Learning page."
        )
    limits.check_typed(text)
    words = tagger.words(text)
    limits.refuse_above(limits.APP_POSITIONS, len(words), "The sentence has", "words")
    entries = len(words) * len(tagger.tags) ** 2
    limits.refuse_above(limits.APP_TOTAL_ENTRIES, entries, "The chain would have", "entries")
    tables = [factor.table for factor in tagger.graph(words).factors if len(factor.scope) == 1]
    return with_words(chain, words, tables)
