from webnovel_tui.cli.main import run

run()
