import re

from tests.support.novelist import filler


def reply(request):
    """Prose that names the cast, covers each node, and states facts in sentences that `extract` can read."""
    brief = request.user
    number = re.search(r"第(\d+)章", brief)[1]
    length = int(re.search(r"正文约(\d+)字", brief)[1])
    hero = next(iter(re.findall(r"^- (\S+?)：主角", brief, re.M)), "他")
    nodes = re.split("[、，,；;]", next(iter(re.findall(r"必须覆盖节点[:：]\s*(.+)", brief)), ""))
    told = [f"{hero}来到了{number}号渡口。", *(f"这一天，{node}。" for node in nodes if node)]
    told.append(f"{hero}想不通{number}号渡口的灯是谁点的。")
    return "\n\n".join([told[0], filler(length - 60, seed=number), *told[1:]])
