"""Zip files, as workbooks are. What they say of their own size is checked, not trusted."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.formats.streams import source

MAGIC = b"PK\3\4"


@contextmanager
def opened(file: IO[bytes]) -> Iterator[ZipFile]:
    """An archive that is known to unpack within the limit."""
    try:
        with ZipFile(file) as archive:
            source.check_size(sum(member.file_size for member in archive.infolist()))
            size = 0
            for member in archive.infolist():
                if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or member.flag_bits & 1:
                    raise DreamlabelError("it is locked with a password, or packed in an unusual way.")
                unbounded = copy(member)
                unbounded.file_size = 2 * source.LARGEST_FILE
                with archive.open(unbounded) as stream:
                    while chunk := stream.read(source.CHUNK):
                        source.check_size(size := size + len(chunk))
            yield archive
    except DreamlabelError:
        raise
    except (BadZipFile, EOFError, NotImplementedError, OverflowError, ValueError, zlib.error) as error:
        raise DreamlabelError(f"the file is damaged or cut short ({error}).") from None
