from tests.support.novelist.plan_beats import asked, protagonist


def section(number, hero="主角"):
    return f"""### 第 {number} 章：旧账{number}
- 目标: 核对第{number}页账册
- 阻力: 掌柜不肯开柜
- 代价: 欠下船家一个人情
- Strand: {"fire" if number % 4 == 0 else "quest"}
- 钩子类型: 悬念钩
- 章末未闭合问题: 是谁改了账
- 关键实体: {hero}、掌柜
- CBN: {hero} | 来到 | 渡口
- CPNs:
  - {hero} | 翻开 | 账册
  - 掌柜 | 藏好 | 旧票
- CEN: {hero} | 认出 | 笔迹
- 必须覆盖节点: 翻开账册
- 本章禁区: 真凶现身
"""


def reply(request):
    return "\n".join(section(number, protagonist(request)) for number in asked(request))
