"""Reduce words to the terms by which two texts are compared."""

import unicodedata

import Stemmer

#: Words that say little about a text's subject. The shipped reader was trained with this list.
STOP_WORDS = frozenset(
    """'s a about after all also am an and any are as at be been before being between both but by
    can could did do does during each for from had has have he her him his how i if in into is it
    its many may me might much must my no not of on or other our shall she should so some such than
    that the their them then there these they this those to us was we were what when where which
    while who whom whose why will with would you your
    """.split()  # noqa: SIM905
)


def stem(form: str) -> str:
    """The Snowball stem, in lower case and without accents."""
    plain = form.casefold()
    if not plain.isascii():
        decomposed = unicodedata.normalize("NFKD", plain)
        plain = "".join(c for c in decomposed if not unicodedata.combining(c))
    # A stemmer holds state while it works, so threads cannot share one; making one is cheap.
    stemmed: str = Stemmer.Stemmer("english", 0).stemWord(plain)
    return stemmed


def is_content(form: str) -> bool:
    """Whether a word is neither punctuation nor a stop word."""
    return form.lower() not in STOP_WORDS and any(map(str.isalnum, form))
