"""The zip archive of a DOCX or EPUB file. Parts are read into memory, and never unpacked to disk."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from webnovel_tui.errors import UserError, WrongEncoding
from webnovel_tui.storage import decoding

# A part that is missing is a KeyError, and XML that does not parse a SyntaxError.
BROKEN = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    SyntaxError,
    KeyError,
    ValueError,
    NotImplementedError,
    RecursionError,
    WrongEncoding,
)
# Word's markup packs to about a fiftieth. Small parts may pack better, and do no harm.
_MAX_RATIO, _HARMLESS_BYTES = 200, 20_000_000
_ENCRYPTED = 0x1


class Package:
    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path, self._archive = path, archive
        # Links inside a book that was made on Windows often differ from the names in case.
        self._members = {_key(member.filename): member for member in archive.infolist()}
        for member in archive.infolist():
            if not member.filename.isascii() and not member.flag_bits & 0x800:
                # Many tools write UTF-8 names without the flag that says so.
                self._members[_key(member.filename.encode("cp437").decode(errors="replace"))] = member
        self.unpacked_size = sum(member.file_size for member in archive.infolist())

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._members

    def text(self, name: str) -> str:
        member = self._members[_key(name)]
        if member.flag_bits & _ENCRYPTED:
            raise UserError("import.locked", path=self.path)
        if self.unpacked_size > max(_HARMLESS_BYTES, _MAX_RATIO * self.path.stat().st_size):
            raise UserError("import.inflates", path=self.path)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise NotImplementedError("Both formats forbid the other methods, whose output has no bound.")
        with self._archive.open(member) as file:
            # With a size, no more is inflated than the archive declares.
            return decoding.characters(file.read(member.file_size + 1), self.path)

    def xml(self, name: str) -> Element:
        """Tags and attributes lose their namespaces, which differ between versions of one format."""
        root = ElementTree.fromstring(self.text(name).lstrip())
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            if element.attrib:
                element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
        return root


def _key(name: str) -> str:
    return name.replace("\\", "/").lower()


def resolve(link: str, base: str = "") -> str:
    """The name of the part that a link in the part `base` leads to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(link))).lstrip("/")


@contextmanager
def opened(path: Path) -> Iterator[Package]:
    with zipfile.ZipFile(path) as archive:
        yield Package(path, archive)
