"""From users' files to the two sides of a study."""
