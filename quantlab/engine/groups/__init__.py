"""An answer for each group, where the labelled rows say which group they are in."""
