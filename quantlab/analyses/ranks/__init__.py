"""Systems compared and ranked. docs/methods.md has the methods."""
