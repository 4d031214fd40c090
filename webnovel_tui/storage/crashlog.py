"""The crash log, errors.log: an unexpected error goes there, and the author sees one sentence."""

import traceback
from datetime import datetime

from webnovel_tui.errors import UserError
from webnovel_tui.storage import files, userdirs

_KEPT_CHARACTERS = 200_000


def explain(error: BaseException) -> UserError:
    """`error` itself if it is meant for the author; otherwise log it and say where."""
    if isinstance(error, UserError):
        return error
    path = userdirs.config_dir() / "errors.log"
    entry = f"\n{datetime.now():%Y-%m-%d %H:%M:%S}\n" + "".join(traceback.format_exception(error))
    try:
        earlier = files.text_if_any(path)
        log = (earlier + entry)[-_KEPT_CHARACTERS:].encode(errors="replace")
        files.write_bytes(path, log, mode=0o600)
    except UserError as second:
        return UserError("cli.unexpected_unlogged", kind=type(error).__name__, cause=second)
    return UserError("cli.unexpected", kind=type(error).__name__, path=path)
