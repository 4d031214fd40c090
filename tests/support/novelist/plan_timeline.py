from tests.support.novelist.plan_beats import asked

HEAD = "| 章节 | 时间锚点 | 章内跨度 | 与上章间隔 | 倒计时状态 | 备注 |\n|---|---|---|---|---|---|\n"


def rows(numbers):
    return HEAD + "\n".join(
        f"| 第{n}章 | 第{n}天 | 半天 | 一天 | 封河 D-{9000 - n} | 查账 |" for n in numbers
    )


def reply(request):
    return f"| 项目 | 值 |\n|---|---|\n| 时间基准 | 到渡口那天 |\n\n{rows(asked(request))}\n"
