"""Turn any vessel into a wave buoy. `__init__.pyi` lists the public names, which load on first use."""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
