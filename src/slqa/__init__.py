"""Answer questions by quoting your own documents."""
