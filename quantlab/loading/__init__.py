"""From users' files to the two sides of a study. The commands and the pages read files through `load` alone."""

from quantlab.loading.given_files import File, kind_of
from quantlab.loading.loaded import FileReport, Loaded, rows_of
from quantlab.loading.loader import load, try_load

__all__ = ["File", "FileReport", "Loaded", "kind_of", "load", "rows_of", "try_load"]
