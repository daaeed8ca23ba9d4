"""What turns notebooks into files.

Notebooks import from `fairgames.chapter`. Its names are offered here as well, since
readers' notebooks may import them from here.
"""

from ..chapter import *  # noqa: F403
from ..chapter import __all__ as __all__
