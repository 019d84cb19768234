"""One module for each command that runs or grades notebooks."""
