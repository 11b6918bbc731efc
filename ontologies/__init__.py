"""Class expressions, and the knowledge bases that give them members."""

from pathlib import Path
from typing import TYPE_CHECKING

import lazy_loader

from ..base.errors import InputError as InputError
from ..base.errors import OstendError as OstendError

if TYPE_CHECKING:
    from .exports import *  # noqa: F403 # pyright: ignore[reportMissingModuleSource]

# The names in exports.pyi are imported on first use, so that a command loads only what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, str(Path(__file__).with_name("exports.pyi")))
