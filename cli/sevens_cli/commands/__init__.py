"""One module for each `sevens` command."""
