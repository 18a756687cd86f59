"""Where the project's own data files are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries its copy inside the package; a checkout has the originals beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

ASSETS = _ROOT / "assets"
LECTURES = _ROOT / "lectures"
STREAMLIT_CONFIG = _ROOT / ".streamlit" / "config.toml"
FRONTEND = _PACKAGE / "frontend"
