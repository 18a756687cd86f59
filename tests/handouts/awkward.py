"""A model whose names would be markup, formulas or commands if they were let be."""

from bpviz import Factor, FactorGraph

NAMES = ["</script>", "x_1 & 50%", "=1+1"]
MODEL = FactorGraph(
    {
        "</script>": ["=1+1", "@a|b"],
        "x_1 & 50%": ["<b>", r"\end{document}", "[~^#]"],
        "Größe θ₁": ["Дождь", "雨☔"],
    },
    [
        Factor("=1+1", ["</script>", "x_1 & 50%"], [[1, 2, 3], [0.5, 0, 1e-9]]),
        Factor('*`q` "r" $5', ["x_1 & 50%", "Größe θ₁"], [[1, 2], [3, 4], [5, 1]]),
        Factor("Nguyễn Đức Thảo", ["Größe θ₁"], [1, 3]),
    ],
    about={"title": "</title></script><!-- 100% $x$"},
)
