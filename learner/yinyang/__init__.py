"""YinYang, the learner of Palmisano, Iannone, Redavid and Semeraro (2006). See docs/yinyang.md."""

from .paper import paper
from .proposer import by_quick_yinyang, by_yinyang

__all__ = ["by_quick_yinyang", "by_yinyang", "paper"]
