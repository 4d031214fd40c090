"""`models`: the model for each role, and with `--check` one small call to each."""

import argparse
from itertools import zip_longest

from webnovel_tui.cli.output import Result, table
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm import configure, model_list
from webnovel_tui.llm.settings import TOPIC, Settings, role_label
from webnovel_tui.storage import userconfig


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help=t("llm.check_help"))
    parser.add_argument("--list", action="store_true", help=t("llm.list_help"))


def _thinking(settings: Settings, role: str) -> str:
    return f"{t('llm.thinking_title')}: {t(f'llm.thinking_{settings.thinking(role)}')}"


def run(args: argparse.Namespace, job: Job) -> Result:
    settings, path = Settings.load(), userconfig.path(TOPIC)
    roles = {role: settings.connections(role) for role in settings.role_names}
    used = list({each.model_dump_json(): each for found in roles.values() for each in found}.values())
    trials = [configure.check_connection(connection, job) for connection in used] if args.check else []
    listed = [
        {"role": role, "thinking": settings.thinking(role)}
        | dict(zip_longest(("model", "fallback"), (each.model for each in found)))
        for role, found in roles.items()
    ]
    asked = {each.base: each for each in used if args.list and each.base}
    offers = {each.host: model_list.offered(each) for each in asked.values()}
    offered = {host: {"models": one.models, "trouble": one.error} for host, one in offers.items()}
    data = {"roles": listed, "checks": trials, "config": path, "offered": offered}
    if not used:
        return Result(data, t("llm.none_set_up", path=path), code=int(args.check))
    parts = (
        table(
            (role_label(role), " → ".join(each.label for each in found) or "-", _thinking(settings, role))
            for role, found in roles.items()
        ),
        table(
            (
                each.label,
                each.address,
                configure.key_label(each),
                configure.price_label(settings, each.model, each.host),
            )
            for each in used
        ),
        "\n".join(f"{'✓' if trial.ok else '✗'} {trial}" for trial in trials),
        *("\n".join(filter(None, (host, one.error, *one.models))) for host, one in offers.items()),
    )
    return Result(data, "\n\n".join(filter(None, parts)), code=int(not all(trial.ok for trial in trials)))
