"""Moved to quantlab.readers.counting."""

from quantlab.readers.counting import has_several_classes
from quantlab.readers.counting import with_all_classes as among

__all__ = ["among", "has_several_classes"]
