"""Give every question an id of its own, so that no prediction takes the place of another."""

import re
import sqlite3

_REPEAT = re.compile(r"(?:#row-\d+)+\Z")


def id_in_file(unique_id: str) -> str:
    """The id as the file gave it, before it was told apart from an earlier row's."""
    return _REPEAT.sub("", unique_id)


class UniqueIds:
    """Remembers ids in a temporary database, which spills to disk: memory stays level."""

    def __init__(self) -> None:
        self._seen = sqlite3.connect("", check_same_thread=False)
        self._seen.execute("CREATE TABLE ids (id BLOB PRIMARY KEY) WITHOUT ROWID")
        self.count = 0

    def assign(self, given: str) -> str:
        """The next row's id: `given`, or `row-7` for none, or `given#row-7` for a repeat."""
        self.count += 1
        unique = given or f"row-{self.count}"
        while not self._add(unique):
            unique += f"#row-{self.count}"
        return unique

    def close(self) -> None:
        self._seen.close()

    def _add(self, unique: str) -> bool:
        data = unique.encode("utf-8", "surrogatepass")
        return self._seen.execute("INSERT OR IGNORE INTO ids VALUES (?)", (data,)).rowcount == 1
