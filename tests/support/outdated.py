"""A book whose text has run ahead of its plans."""

from tests.support.books import change, commit, event, person

DEATH = "赵虎倒在雪里，再没起来。"


def overtake(project):
    """Two chapters, by the end of which one of every kind of thing has died, gone or been settled."""
    people = [
        person("zhao", "赵虎"),
        person("su", "苏晴"),
        person("han", "韩照"),
        person("pill", "回春丹", "物品"),
        person("seal", "听涛玉印", "物品"),
    ]
    commit(
        project,
        1,
        people=people,
        events=[
            event("open_loop_created", "loop_fire", content="是谁放火烧了藏经阁"),
            event("open_loop_created", "loop_han", content="韩照的来历"),
            event("promise_created", "promise_leg", content="林风答应治好苏晴的腿伤"),
        ],
        secrets=[
            {"id": "s1", "content": "林风就是沈家少主", "known_by": ["su"]},
            {"id": "s2", "content": "韩照私吞了宗门的矿税", "known_by": ["linfeng"]},
        ],
    )
    commit(
        project,
        2,
        f"# 第2章\n\n　　{DEATH}\n",
        changes=[
            change("zhao", "status", "死亡", quote=DEATH),
            change("pill", "condition", "用尽"),
            change("seal", "condition", "遗失"),
            change("linfeng", "ability", "敛息诀"),
        ],
        events=[
            event("open_loop_closed", "loop_fire", content="是谁放火烧了藏经阁"),
            event("promise_paid_off", "promise_leg", content="林风答应治好苏晴的腿伤"),
        ],
        secrets=[{"id": "s2", "public": True}],
    )


def outline(project, *bodies, first=3):
    """Write volume 1's outline file, with one body for each chapter from `first` on."""
    path = project.book.volume_file(1, "详细大纲")
    sections = (f"### 第{number}章：雪夜\n{body}\n" for number, body in enumerate(bodies, first))
    path.write_text("# 第1卷\n\n" + "\n".join(sections), encoding="utf-8")
    return path
