import re

from tests.support.novelist import filler


def reply(request):
    wanted = re.search(r"约 (\d+) 字", request.user)
    return filler(int(wanted[1]) if wanted else 40, request.user)
