"""How much one server takes on. docs/server.md states each of these."""

from slqa.documents.formats import MEGABYTE

LARGEST_BODY = 10 * MEGABYTE
LARGEST_UPLOAD = 50 * MEGABYTE
MOST_BYTES_IN_HAND = 250 * MEGABYTE  # the bodies of all requests that have no reply yet
STALL_SECONDS = 30.0  # between two parts of a body

MOST_WAITING = 64  # requests, besides those being worked on
MOST_TEXTS = 1000  # contexts, candidates or files in one request
MOST_CHARACTERS = 1_000_000  # of context in one request, since all of it is read
MOST_ANSWERS = 100

MOST_UPLOADED_CHARACTERS = 50_000_000  # kept for the page, of all files together
