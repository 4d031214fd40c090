import re


def reply(request):
    """Asks two questions, and makes the instruction out of the author's answers."""
    answers = re.findall(r"^作者：(.+)", request.user, re.M)
    questions = [("主角是谁？", ["账房学徒", "退隐的捕快"]), ("写多长？", ["共2章，每章400字", "共60章"])]
    question, options = questions[len(answers) - 1] if len(answers) <= len(questions) else ("", [])
    return {"instruction": "，".join(answers), "question": question, "options": options}
