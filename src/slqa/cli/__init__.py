"""The `slqa` command."""
