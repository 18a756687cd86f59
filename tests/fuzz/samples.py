"""Valid input of each kind, small enough that damage often lands on something that matters."""

import json

from bpviz.formats.models.model_file import from_document

DISCRETE = {
    "format": 1,
    "title": "Rain",
    "variables": {"A": ["no", "yes"], "B": ["0", "1"], "C": ["x", "y", "z"]},
    "factors": [
        {"name": "f", "scope": ["A"], "table": [1, "1/3"]},
        {"name": "g", "scope": ["A", "B"], "table": [[2, 0], [0.5, 4]]},
        {"scope": ["B", "C"], "table": [[1, 2, 3], [3, 0, 1]]},
        {"name": "h", "scope": ["B"], "same_as": "f"},
    ],
    "evidence": {"B": "1", "C": [1, 2, 0]},
    "root": "A",
    "positions": {"A": [0, 0], "factor:g": [104, 0]},
    "view": {"mode": "max"},
    "data": "A,B,C\nno,0,x\nyes,1,z\nyes,0,y\n",
    "features": "agree = g(same)",
    "fixed": ["f"],
    "picture": {"width": 3, "truth": "010"},
    "spare": {"transitions": {"next": [[1, 2], [3, 4]]}},
}
GAUSSIAN = {
    "variables": {"A": "real", "B": "real", "C": "real"},
    "factors": [
        {"name": "f", "scope": ["A"], "mean": [1], "covariance": [[4]]},
        {"name": "g", "scope": ["A", "B"], "precision": [[2, -1], [-1, 1]], "information": [0, 3]},
        {"name": "h", "scope": ["B", "C"], "weights": [2], "offset": 1, "variance": 0.5},
        {"name": "k", "scope": ["C"], "precision": 1, "log_constant": 2},
    ],
    "evidence": {"C": 2.5},
}
GAUSSIAN_LOOP = {
    "variables": GAUSSIAN["variables"],
    "factors": [
        *GAUSSIAN["factors"],
        {"name": "m", "scope": ["C", "A"], "mean": [1, 2], "covariance": [[2, 1], [1, 2]]},
    ],
}
MODEL = from_document(DISCRETE)

TAGGER = {
    "format": 1,
    "tags": ["n", "v"],
    "templates": ["word"],
    "objective": 0,
    "transitions": [[0, 1], [1, 0]],
    "features": {"word=go": [0, 2], "word=home": [1, -1]},
}
NEURAL_TAGGER = TAGGER | {"network": {"bias": [0, 1], "output": [[1, 2], [3, 4]]}}

DATA = [
    DISCRETE["data"],
    'sep=;\r\nSurvey\r\n\r\nid;C;"A";B\r\n1;x;NO;1,0\r\n2;"y" ;yes;0\r\n',
    "A\tB\tC\nno\t0\tx\n",
]
CORPORA = [
    "-DOCSTART- O\n\n" + "time NOUN\nflies VERB\n\n#1 NUM\ngo VERB\n \n" * 3,
    (
        "# text = go home\n1-2\tgohome\t_\t_\t_\t_\t_\t_\t_\t_\n1\tgo\t_\tVERB\t_\t_\t0\t_\t_\t_\n"
        "1.1\tto\t_\t_\t_\t_\t_\t_\t_\t_\n2\thome\t_\tNOUN\t_\t_\t1\t_\t_\t_\n\n"
    )
    * 2,
]
PASTED = [
    "1\t2\n3\t4",
    "Table\n;0;1\nyes;1,5;2\nno;3;4",
    "[[2, 1], [1, 2]]",
    "2 1/3",
    "2,1\n1,2",
    "3",
]
WEIGHTS = ["3", "0,25", "1/3", "1e-9", "25%", "1 234,5", "−2.5"]
SEQUENCES = ["a b ? a", "aab", '"two words", b; a.', "time flies", "A, B, C"]
NUMBER_LISTS = ["1 2 3", "(1,5; 2,5)", "[0.5, 2, 4]", "0 1 1 0"]
FEATURES = ["# two\nagree = *(same) - 2 * g(no, _)\nlean = 0.5 * f(yes) + f1(different)"]
ANSWERS = ["(2, 4)", "1*3 + 2×4; 1/3", "0.25 1e-3", "144000, 25%"]
ROSTERS = [
    "Ada Lovelace\nTuring, Alan\n",
    'Class\nID,First name,Last name\n1,Ada,"Lovelace"\n2,Alan,Turing\n',
    "Student;Mark\nPoints Possible;9\nAda;3\n",
]
LESSON = """\
# A lesson

Its *summary*.

## One

```view
model: edinburgh-tree
step: F -> x5
notation: raw
```

A **message**, {{message(F, x5)}}, is $μ_{α→i}^2 = \\sum x$. See [this](#two) and `that`.

1. First
   - inner

What is Z?

- [ ] 9
  > No.
- [x] {{message(E, x3=0)}}

```view
step: 3
panel: tables E
```

## Two

$$Z = {{Z}}$$
"""

TEXTS = [json.dumps(model) for model in (DISCRETE, GAUSSIAN, GAUSSIAN_LOOP)]
