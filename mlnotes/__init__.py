"""The reference implementations, checks and hints of the mlnotes course."""
