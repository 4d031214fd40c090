"""Reading a manuscript file or folder into a `Source`."""

import codecs
import re
from pathlib import Path

from webnovel_tui.errors import UsageError, UserError, WrongEncoding
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.manuscript import markdown
from webnovel_tui.manuscript.headings import STARRED
from webnovel_tui.manuscript.order import reading_order
from webnovel_tui.manuscript.source import Source
from webnovel_tui.storage import decoding, files
from webnovel_tui.text.prose import normalise, shorten

MAX_BYTES = 300_000_000
MAX_FILES = 20_000
SUFFIXES = {".txt", ".md", ".markdown", ".docx"}
OTHER_FORMATS = {".doc", ".wps", ".rtf", ".odt", ".pdf", ".mobi", ".azw3", ".zip", ".rar", ".7z", ".html"}
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x19\ufffd]")
# Four Chinese characters in UTF-8. GBK or Big5 text has no such run of bytes.
_UTF8_CHINESE = re.compile(rb"(?:[\xe4-\xe9][\x80-\xbf]{2}){4}")
_SAMPLE = 200_000
_MAX_DAMAGE = 0.02


def read(path: Path, encoding: str | None, job: Job) -> Source:
    with files.reading(path):
        source = _read_folder(path, encoding, job) if path.is_dir() else _read_file(path, encoding)
    for what, names in source.left_out.items():
        source.notes.append(t(f"import.left_{what}", name=shorten("、".join(names), 60)))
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
    if suffix in (".docx", ".epub"):
        return _read_package(path)
    data = path.read_bytes()
    text = _decode(data, path, encoding)
    source = Source(path.stem, text.split("\n"))
    if encoding and (damaged := text.count("\ufffd")):
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        source.notes.append(t("import.damaged", name=path.name, count=damaged, line=line))
    if (utf8 := _UTF8_CHINESE.search(data)) and utf8[0].decode(errors="replace") not in text:
        line = len(data[: utf8.end()].splitlines())
        source.notes.append(t("import.mixed_encodings", name=path.name, line=line))
    is_markdown = suffix in (".md", ".markdown")
    for index, written in enumerate(source.lines):
        if written.startswith(("#", "＃")) and (heading := markdown.HEADING.fullmatch(written)):
            source.styled[index] = len(heading[1])
        elif written.startswith(STARRED):
            source.styled[index] = 2
        if is_markdown and "\\" in written:
            source.lines[index] = markdown.unescape(written)
    return source


def _decode(data: bytes, path: Path, encoding: str | None) -> str:
    if encoding:
        try:
            text = data.decode(codecs.lookup(encoding).name, errors="replace")
        except (LookupError, UnicodeError) as error:
            raise UsageError("import.unknown_encoding", encoding=encoding) from error
    else:
        text = decoding.characters(data, path, "import.undecodable")
    # Download tools pad files with NUL, and DOS ended them with ^Z.
    sample = text.rstrip("\x00\x1a")[:_SAMPLE] or text[:_SAMPLE]
    if len(_NOT_TEXT.findall(sample)) > max(3, len(sample) * _MAX_DAMAGE):
        if encoding:
            raise WrongEncoding("import.wrong_encoding", path=path, encoding=encoding)
        raise UserError("import.binary", path=path)
    return normalise(text.rstrip("\x00\x1a"))


def _read_package(path: Path) -> Source:
    from webnovel_tui.manuscript import epub_reader, package, word_reader

    suffix = path.suffix.lower()
    try:
        with package.opened(path) as archive:
            _check_size(archive.unpacked_size, path)
            return epub_reader.read(archive) if suffix == ".epub" else word_reader.read(archive)
    except package.BROKEN as error:
        raise UserError(
            "import.broken_epub" if suffix == ".epub" else "import.broken_docx", path=path
        ) from error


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
        if relative.parent != parent:
            source.folders[len(source.lines)] = relative.parent.name
            source.lines.append("")
        parent = relative.parent
        # A spare line holds the cut of a file that has no heading inside.
        source.files[len(source.lines)] = relative.stem
        source.lines.append("")
        source.styled |= {len(source.lines) + line: level for line, level in one.styled.items()}
        source.lines += one.lines
        source.notes += one.notes
        for what in one.left_out:
            source.leave_out(what, relative.name)
    return source
