"""A path in an S3 bucket, with the part of `pathlib.Path` that results folders need."""

import errno
import functools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

_ENDINGS = (b"PAR1", b"\n")  # of a whole Parquet file, and of whole lines
_MOST_READS = 8
_PASSING = (
    "NETWORK_CONNECTION|REQUEST_TIMEOUT|SLOW_DOWN|SERVICE_UNAVAILABLE|INTERNAL_FAILURE|status 5"
)
_ADVICE = {
    "NETWORK_CONNECTION": "{server} does not answer; check AWS_ENDPOINT_URL and the network",
    "NO_SUCH_BUCKET": "there is no bucket {bucket} at {server}",
    "ACCESS_DENIED|INVALID_ACCESS_KEY_ID|SIGNATURE_DOES_NOT_MATCH": (
        "{server} denies access; check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and their rights"
    ),
}


@dataclass(frozen=True, order=True)
class S3Path:
    """An object or a folder in a bucket. Methods with no docstring do what `Path`'s do."""

    key: PurePosixPath  # it starts with the bucket

    def __str__(self) -> str:
        return f"s3://{self.key}"

    def __truediv__(self, name: str) -> S3Path:
        return S3Path(self.key / name)

    @property
    def name(self) -> str:
        return self.key.name

    @property
    def stem(self) -> str:
        return self.key.stem

    @property
    def suffix(self) -> str:
        return self.key.suffix

    @property
    def parent(self) -> S3Path:
        return S3Path(self.key.parent)

    @property
    def parents(self) -> list[S3Path]:
        return [S3Path(key) for key in self.key.parents[:-1]]

    def resolve(self) -> S3Path:
        return self

    def match(self, pattern: str) -> bool:
        return self.key.match(pattern)

    def iterdir(self) -> list[S3Path]:
        return self.glob("*")

    def glob(self, pattern: str) -> list[S3Path]:
        """A folder that is missing holds nothing, but a missing bucket is an error."""
        from pyarrow.fs import FileSelector, FileType

        selector = FileSelector(str(self.key), allow_not_found=True, recursive="/" in pattern)
        with self._client() as client:
            keys = [PurePosixPath(info.path) for info in client.get_file_info(selector)]
            if not keys and _type_of(client, self.key.parts[0]) == FileType.NotFound:
                raise OSError("NO_SUCH_BUCKET")
        return [S3Path(key) for key in keys if key.relative_to(self.key).full_match(pattern)]

    def modified(self) -> float:
        """When it was last written, by the store's clock."""
        with self._client() as client:
            if (time := client.get_file_info(str(self.key)).mtime) is None:
                raise FileNotFoundError
            return time.timestamp()

    def read_bytes(self) -> bytes:
        """pyarrow asks for the size and then for so many bytes. If the object is replaced or
        deleted in between, that gives a part of it or an error, so it is read again."""
        with self._client() as client:
            for _ in range(_MOST_READS - 1):
                with client.open_input_file(str(self.key)) as file, suppress(OSError):
                    if (content := file.read()).endswith(_ENDINGS):
                        return content
            with client.open_input_file(str(self.key)) as file:
                return file.read()

    def write_bytes(self, content: bytes) -> None:
        """The object changes all at once, or not at all."""
        from concurrent.futures import ThreadPoolExecutor

        def upload() -> None:
            with self._client() as client, client.open_output_stream(str(self.key), None) as file:
                file.write(content)

        # Ctrl-C reaches only the main thread, where it could close the stream while it is empty.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(upload).result()

    def replace(self, target: S3Path) -> None:
        """Copy, and then delete."""
        with self._client() as client:
            client.move(str(self.key), str(target.key))

    def unlink(self) -> None:
        with self._client() as client:
            client.delete_file(str(self.key))

    @contextmanager
    def _client(self) -> Iterator[Any]:
        """Its errors come out in plain words; as a `ConnectionError`, if they may pass."""
        bucket = self.key.parts[0]
        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
        settings = frozenset(item for item in os.environ.items() if item[0].startswith("AWS_"))
        try:
            yield _connect(bucket, endpoint, settings)
        except FileNotFoundError:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT)) from None
        except OSError as error:
            server = re.sub("[^/]*@", "", endpoint or "Amazon S3")
            advice = (text for codes, text in _ADVICE.items() if re.search(codes, str(error)))
            reason = next((text.format(server=server, bucket=bucket) for text in advice), error)
            kind = ConnectionError if re.search(_PASSING, str(error)) else OSError
            raise kind(errno.EIO, str(reason)) from None


@functools.cache
def _connect(bucket: str, endpoint: str | None, settings: frozenset[tuple[str, str]]) -> Any:
    """The client reads its keys once, so other `settings` need another client."""
    from pyarrow import fs

    region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    return fs.S3FileSystem(
        endpoint_override=endpoint,
        region=region or ("us-east-1" if endpoint else fs.resolve_s3_region(bucket)),
        connect_timeout=3,
        request_timeout=5,  # of silence
        allow_delayed_open=True,  # so that a small object takes one request
    )


def _type_of(client: Any, bucket: str) -> Any:
    try:
        return client.get_file_info(bucket).type
    except OSError:  # a key may have rights in one folder alone
        return None
