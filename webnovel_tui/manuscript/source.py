"""A manuscript file or folder as lines, with whatever its format says about headings."""

import codecs
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from webnovel_tui.errors import UsageError, UserError, WrongEncoding
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.manuscript import markdown
from webnovel_tui.manuscript.headings import STARRED
from webnovel_tui.manuscript.order import reading_order
from webnovel_tui.storage import files
from webnovel_tui.text.prose import normalise

MAX_BYTES = 300_000_000
MAX_FILES = 20_000
SUFFIXES = {".txt", ".md", ".markdown", ".docx"}
OTHER_FORMATS = {".doc", ".wps", ".rtf", ".odt", ".pdf", ".epub", ".mobi", ".zip", ".rar", ".7z", ".html"}
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x19\ufffd]")
_SAMPLE = 200_000
_MAX_DAMAGE = 0.02


@dataclass
class Source:
    name: str
    lines: list[str] = field(default_factory=list)
    # Line → level, for the lines that Markdown, Word or a site marks as headings.
    styled: dict[int, int] = field(default_factory=dict)
    # Line → name, where each file and subfolder of a folder starts.
    files: dict[int, str] = field(default_factory=dict)
    folders: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read(path: Path, encoding: str | None, job: Job) -> Source:
    with files.reading(path):
        source = _read_folder(path, encoding, job) if path.is_dir() else _read_file(path, encoding)
    if not any(map(str.strip, source.lines)):
        raise UserError("import.empty", path=path)
    return source


def _check_size(size: int, path: Path) -> None:
    if size > MAX_BYTES:
        raise UserError("import.too_large", path=path, limit=MAX_BYTES // 1_000_000)


def _read_file(path: Path, encoding: str | None) -> Source:
    suffix = path.suffix.lower()
    _check_size(path.stat().st_size, path)
    if suffix in OTHER_FORMATS:
        raise UserError("import.other_format", path=path, suffix=suffix)
    if suffix == ".docx":
        return _read_docx(path)
    text = _decode(path, encoding)
    source = Source(path.stem, text.split("\n"))
    if encoding and (damaged := text.count("\ufffd")):
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        source.notes.append(t("import.damaged", name=path.name, count=damaged, line=line))
    is_markdown = suffix in (".md", ".markdown")
    for index, written in enumerate(source.lines):
        if written.startswith("#") and (heading := markdown.HEADING.fullmatch(written)):
            source.styled[index] = len(heading[1])
        elif written.startswith(STARRED):
            source.styled[index] = 2
        if is_markdown and "\\" in written:
            source.lines[index] = markdown.unescape(written)
    return source


def _decode(path: Path, encoding: str | None) -> str:
    data = path.read_bytes()
    if encoding:
        try:
            text = data.decode(codecs.lookup(encoding).name, errors="replace")
        except (LookupError, UnicodeError) as error:
            raise UsageError("import.unknown_encoding", encoding=encoding) from error
    else:
        text = files.characters(data, path, "import.undecodable")
    # Download tools pad files with NUL, and DOS ended them with ^Z.
    sample = text.rstrip("\x00\x1a")[:_SAMPLE] or text[:_SAMPLE]
    if len(_NOT_TEXT.findall(sample)) > max(3, len(sample) * _MAX_DAMAGE):
        if encoding:
            raise WrongEncoding("import.wrong_encoding", path=path, encoding=encoding)
        raise UserError("import.binary", path=path)
    return normalise(text.rstrip("\x00\x1a"))


def _read_docx(path: Path) -> Source:
    from webnovel_tui.manuscript import word

    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()), path)
        paragraphs, left_out = word.read(path)
    except word.BROKEN as error:
        raise UserError("import.broken_docx", path=path) from error
    source = Source(path.stem, notes=[t("import.docx_extras", name=path.name)] if left_out else [])
    for text, level in paragraphs:
        if level and text.strip():
            source.styled[len(source.lines)] = level
        source.lines += normalise(text).split("\n")
    return source


def _read_folder(folder: Path, encoding: str | None, job: Job) -> Source:
    source = Source(folder.resolve().name)
    paths, skipped, size = [], [], 0
    for path in folder.rglob("*"):
        relative = path.relative_to(folder)
        # Word keeps a lock file, ~$name.docx, beside an open document.
        if any(part.startswith((".", "~$")) for part in relative.parts) or not path.is_file():
            continue
        if path.suffix.lower() in SUFFIXES:
            paths.append(relative)
            size += path.stat().st_size
        else:
            skipped.append(relative.as_posix())
        _check_size(size, folder)
        if len(paths) + len(skipped) > MAX_FILES:
            raise UserError("import.too_many_files", path=folder, limit=MAX_FILES)
    if skipped:
        source.notes.append(t("import.skipped", count=len(skipped), names=", ".join(sorted(skipped)[:5])))
    parent = Path()
    for done, relative in enumerate(reading_order(paths)):
        job.status(t("import.reading", name=relative.name), done, len(paths))
        one = _read_file(folder / relative, encoding)
        if relative.parent != parent and relative.parent.name:
            source.folders[len(source.lines)] = relative.parent.name
            source.lines.append("")
        parent = relative.parent
        # A spare line holds the cut of a file that has no heading inside.
        source.files[len(source.lines)] = relative.stem
        source.lines.append("")
        source.styled |= {len(source.lines) + line: level for line, level in one.styled.items()}
        source.lines += one.lines
        source.notes += one.notes
    return source
