"""The files that the user's code opens during its searches, which no digest can know beforehand."""

import re
import time
from collections.abc import Iterable
from pathlib import Path

from searchlab import usercode
from searchlab.errors import InputError
from searchlab.problems.instances import file_label
from searchlab.rows.folder import Folder, read_log
from searchlab.rows.store import Store
from searchlab.sweep.planning.bundle import Bundle
from searchlab.usercode import files
from searchlab.usercode.files import Files

FILES_LOG = "_files.jsonl"  # which code read which file, with its digest; a null digest revokes


class DataFiles:
    """Logs which code read which data file, so that a resume can tell which rows are out of date."""

    def __init__(self, folder: Folder, bundle: Bundle) -> None:
        self._logged: dict[tuple[str, str], str | None] = {}
        for entry in read_log(folder, FILES_LOG):
            self._logged[entry["code"], entry["file"]] = entry["digest"]
        self._began_ns, self._stamps = time.time_ns(), dict(bundle.stamps)
        self._digests = dict(bundle.data_digests)
        self._ignored = set(bundle.shipment.sources)
        # Each file that has changed since the stored rows were made, with the code that read it.
        self.changed = [
            (code, name)
            for (code, name), digest in self._logged.items()
            if digest and digest != self._digest(Path(name).absolute())
        ]
        codes = "|".join(re.escape(code) for code, _ in self.changed)
        self._names_changed_code = re.compile(rf"(^|[ =+*(,])({codes}):")

    def outdates(self, problem: str, variant: str) -> bool:
        """Whether the rows with these labels come from code that read a file that has changed."""
        return bool(self._names_changed_code.search(f"{problem} {variant}"))

    def forget_changed(self, store: Store) -> None:
        """To be called once their rows have been moved away."""
        for code, name in self.changed:
            self._log(store, code, name, None)

    def note(self, store: Store, references: Iterable[str], opened: Files) -> None:
        """Take in what one run opened. Raises if a file is no longer what earlier runs read."""
        for path in opened.written - self._ignored:  # the code's own output, such as a cache
            self._ignored.add(path)
            for code, name in [key for key in self._logged if key[1] == file_label(path)]:
                self._log(store, code, name, None)
        for path in opened.read.keys() - self._ignored:
            stamp = files.stamp(path)
            if path not in self._digests:
                # A file that is newer than the sweep was made by a program that the code started.
                if not (stamp and stamp.changed_ns < self._began_ns and files.is_data(path)):
                    self._ignored.add(path)
                    continue
            elif stamp != self._stamps[path] and files.digest(path) != self._digests[path]:
                raise InputError(
                    f"{file_label(path)} changed during the sweep, so the sweep has stopped. "
                    "The same command starts again with the new file"
                )
            self._stamps[path] = stamp
            for code in map(usercode.place_of, references):
                self._log(store, code, str(file_label(path)), self._digest(path))

    def _digest(self, path: Path) -> str | None:
        if path not in self._digests:
            self._stamps[path], self._digests[path] = files.stamp(path), files.digest(path)
        return self._digests[path]

    def _log(self, store: Store, code: str, name: str, digest: str | None) -> None:
        if self._logged.get((code, name)) != digest:
            self._logged[code, name] = digest
            store.note(FILES_LOG, {"code": code, "file": name, "digest": digest})
