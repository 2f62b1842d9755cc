"""Confusion matrices, however they were printed or saved.

The sheet is cut into cells (`grids`), and a block is found among them (`blocks`). It is read only if every number
in it is accounted for (`accounting`); otherwise the user is shown the grid and asked. The words around the block
say what its axes and classes mean (`axes`, `meaning`).
"""

from quantlab.readers.matrices.grids import is_small
from quantlab.readers.matrices.search import find_matrices

__all__ = ["find_matrices", "is_small"]
