from tests.support.novelist.init_ideas import KNOWN, form


def reply(request):
    fields = {key: KNOWN.get(key, f"渡口的{label}") for key, label in form(request).items()}
    volumes = [
        {"volume_name": name, "core_conflict": "查账", "volume_end_climax": "对质"}
        for name in ("渡口", "下游")
    ]
    return fields | {"co_protagonists": None, "volumes": volumes}
