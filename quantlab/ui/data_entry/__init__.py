"""Where the user gives data, sees how it was read, and answers questions about it."""
