import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from made_indexes import write_files
from slqa import Index, Reader
from slqa.server.app import open_app
from slqa.server.guard import Access
from slqa.server.listening import listen, server_for, url_of
from tiny_models import write_reader

NOTES = {
    "bridge.md": "# Bridge\n\nThe **bridge** opened in 1932. It was designed by John Bradfield.\n",
    "food/rice.txt": "Boil the rice for ten minutes.",
}


@contextmanager
def _running(reader, access=None, **options):
    with listen("127.0.0.1", 0) as listener, open_app(reader, access or Access(), **options) as app:
        server, url = server_for(app), url_of(listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=120, trust_env=False, verify=False) as client:
                client.get("/health")
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve():
    """Starts a real server on a free port of this machine, and returns a client of it."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(_running(*arguments, **options))


@pytest.fixture(scope="session")
def eager_model(tmp_path_factory, tiny_language_model):
    """It never abstains."""
    return write_reader(tmp_path_factory.mktemp("eager") / "m", tiny_language_model, min_score=0.0)


@pytest.fixture(scope="session")
def eager_reader(eager_model):
    return Reader.load(eager_model, threads=1)


@pytest.fixture(scope="session")
def silent_reader(tmp_path_factory, tiny_language_model):
    """It always abstains."""
    folder = tmp_path_factory.mktemp("silent") / "m"
    return Reader.load(write_reader(folder, tiny_language_model, min_score=1.0), threads=1)


@pytest.fixture(scope="session")
def index_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    write_files(folder / "notes", NOTES)
    with Index.open(folder / "notes.slqa") as index:
        index.add(folder / "notes")
    return folder / "notes.slqa"


@pytest.fixture(scope="session")
def ranker(tmp_path_factory, tiny_language_model):
    from tiny_matchers import write_matcher

    return str(write_matcher(tmp_path_factory.mktemp("ranker") / "m", tiny_language_model))


@pytest.fixture(scope="module")
def client(eager_reader, index_file, ranker):
    with _running(eager_reader, index_file=index_file, ranker=ranker) as client:
        yield client
