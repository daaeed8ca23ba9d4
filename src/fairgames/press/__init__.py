"""What turns notebooks into files.

Notebooks import from `fairgames.chapter`. Its names are offered here as well, since
readers' notebooks may import them from here.
"""

import sys

from ..chapter import *  # noqa: F403
from ..chapter import __all__ as __all__

# Where JupyterLab is installed, jsonschema would spend two seconds of every command
# importing this optional grammar, which no notebook's schema uses.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
