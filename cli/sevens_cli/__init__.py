"""The `sevens` command: argument parsing and printing."""
