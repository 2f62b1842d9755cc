"""The default method: from a study to a fit."""
