import re


def reply(request):
    hero = protagonist(request)
    return f"""# 节拍表

> 卷名: 渡口
> 核心冲突: {hero}要查清旧账，掌柜不许
> 卷末高潮: 账册当众打开

## 1) 开卷承诺
{hero}接下一本对不上的账。

## 2) 催化事件
老更夫留下半张旧票。

## 3) 升级危机链
| 节点 | 危机/冲突 | 代价/风险升级 | 结果/变化 |
|---|---|---|---|
| 1 | 账册受潮 | 丢了差事 | 结识船家 |
| 2 | 渡口封了 | 欠下船钱 | 查到仓房 |
| 3 | 仓房起火 | 被当成纵火的人 | 只得逃走 |

## 4) 中段反转
做假账的是账房先生。

## 5) 卷末最低谷
船家反口。

## 6) 卷末大兑现 + 新钩子
账目大白，末页却多出一个名字。
"""


def protagonist(request):
    found = re.search(r"》，主角(.+)", request.system)
    return found[1].strip() if found else "主角"


def asked(request):
    """The chapters named on the request's last line, as in `4-9、12`."""
    runs = re.findall(r"(\d+)(?:-(\d+))?", request.user.strip().splitlines()[-1])
    return [n for first, last in runs for n in range(int(first), int(last or first) + 1)]
