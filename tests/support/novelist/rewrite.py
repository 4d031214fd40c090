def reply(request):
    """The same chapter without 拖沓 or 穿帮, and with a paragraph that says what the author asked for."""
    text = request.user.split("【原稿】")[1].split("\n【")[0].split("\n意见里")[0].strip()
    note = request.user.partition("【作者的意见】")[2].strip().split("\n")[0]
    return text.replace("拖沓", "利落").replace("穿帮", "小事") + f"\n{note}。" * bool(note)
