def reply(request):
    """The last chapter's summary stands for the volume."""
    ending = request.user.splitlines()[-1].partition("：")[2]
    return {"recap": f"这一卷里，{ending[:150]}", "one_line": ending[:40]}
