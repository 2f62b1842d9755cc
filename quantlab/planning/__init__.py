"""How many labels, which ones, and the sheet on which they are collected."""
