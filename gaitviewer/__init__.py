"""See, correct and recognise how people walk.

`__init__.pyi` lists the public names. Each is imported on first use, so that the commands and the window start quickly.
"""

import lazy_loader

from gaitviewer.common import paths as _paths

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_paths.place_kernel_cache()
