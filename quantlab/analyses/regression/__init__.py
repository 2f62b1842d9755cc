"""Regression with a predicted outcome or covariate."""
