"""CRFsuite's side of the tagging benchmark. As a script, it loads nothing of bpviz or NumPy."""

import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pycrfsuite

Corpus = Sequence[tuple[Sequence[str], Sequence[str]]]


def features(words: Sequence[str]) -> list[list[str]]:
    lower = ["<start>", *map(str.lower, words), "<end>"]
    return [
        [
            "bias",
            f"word={own}",
            f"suffix2={own[-2:]}",
            f"suffix3={own[-3:]}",
            *(["capital"] if word[0].isupper() else []),
            f"previous={before}",
            f"next={after}",
        ]
        for word, before, own, after in zip(words, lower, lower[1:], lower[2:], strict=False)
    ]


def trainer_for(corpus: Corpus) -> pycrfsuite.Trainer:
    trainer = pycrfsuite.Trainer(params={"c1": 0, "c2": 0.1, "max_iterations": 100}, verbose=False)
    for words, tags in corpus:
        trainer.append(features(words), tags)
    return trainer


def accuracy(model: str, corpus: Corpus) -> float:
    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    hits = [
        found == wanted
        for words, tags in corpus
        for found, wanted in zip(tagger.tag(features(words)), tags, strict=True)
    ]
    return sum(hits) / len(hits)


def read_conllu(path: str) -> Corpus:
    corpus = []
    for block in Path(path).read_text(encoding="utf-8").strip().split("\n\n"):
        rows = [cells for line in block.split("\n") if (cells := line.split("\t"))[0].isdigit()]
        corpus.append(([cells[1] for cells in rows], [cells[3] for cells in rows]))
    return corpus


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        saved = str(Path(folder) / "model")
        trainer_for(read_conllu(sys.argv[1])).train(saved)
        print(json.dumps({"accuracy": accuracy(saved, read_conllu(sys.argv[2]))}))
