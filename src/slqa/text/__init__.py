"""Words, sentences and windows, with offsets into the text as given."""
