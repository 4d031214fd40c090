import json

import pytest

from tests.support.model_server import Reply
from webnovel_tui.book.book import Book
from webnovel_tui.cli.main import main
from webnovel_tui.workflows.evaluate import cases
from webnovel_tui.workflows.evaluate.scoring import paraphrases

CASES = cases.load()
DIED = "九月十二，葛长顺死于瘦驴峡。"
WHIP = "葛长顺解下榆木鞭，塞进她手里"


def evaluate(capsys, *words):
    code = main(["eval", "--json", *words])
    return code, json.loads(capsys.readouterr().out)


def change(who, field, new, quote=DIED):
    return {"entity_id": who, "field": field, "new": new, "quote": quote}


def test_extraction_is_scored_against_the_demos_facts_and_paid_for_once(model, capsys):
    changes = [
        change("葛长顺", "生死", "身亡"),
        change("榆木鞭", "holder", "麦子", WHIP),
        change("乔麦", "identity", "垂云宗长老"),  # Wrong.
        change("乔麦", "realm", "叩石"),  # No news.
        change("瘦驴峡", "status", "崩塌", "这句话正文里没有"),  # Held, so not committed.
    ]
    model.script(
        {
            "entities_appeared": ["麦子", "葛长顺", "馒头山", "崔鹤亭"],
            "state_changes": changes,
            "summary_text": "过峡",
        }
    )
    words = ("--only", "extraction", "--from", "6", "--to", "6")
    assert (evaluate(capsys, *words)[0], model.requests) == (3, [])
    code, report = evaluate(capsys, *words, "--yes")
    assert code == 0
    assert [report["state_changes"][key] for key in ("right", "given", "wanted", "met")] == [2, 3, 3, False]
    assert (report["entities"]["right"], report["entities"]["wanted"]) == (3, 7)
    assert evaluate(capsys, *words, "--yes")[1] == report
    assert report["cost"]["calls"] == len(model.requests) == 1


def test_a_name_left_in_doubt_or_given_to_the_rival_is_not_a_right_answer(model, capsys):
    named = [["冯桂枝"], ["冯桂枝"], ["铁算盘"], ["宋有余"], *[[]] * (len(CASES.disambiguation) - 4)]
    model.script(*({"entities_appeared": names, "summary_text": "略"} for names in named))
    score = evaluate(capsys, "--only", "disambiguation", "--yes")[1]["disambiguation"]
    assert (score["right"], score["given"], score["wanted"]) == (2, 3, len(CASES.disambiguation))


def test_a_contradiction_is_caught_only_by_quoting_it(model, capsys):
    plants = [plant for plant in CASES.plants if plant.chapter >= 8]

    def review(request):
        planted = next((plant for plant in plants if plant.text in request.user), None)
        if planted == plants[0]:
            return "我不会。"
        quote = planted.text if planted and planted != plants[1] else "山在芦花荡卧了两天"
        return {"issues": [{"severity": "high", "description": "不对", "evidence": quote}]}

    model.script(*[Reply(review)] * 30)
    report = evaluate(capsys, "--only", "review", "--from", "8", "--yes")[1]
    assert [one["caught"] for one in report["contradictions"]] == [False, False, True, True, True, True]
    assert (report["clean_chapters"], report["false_alarms"], len(report["failures"])) == (3, 1, 1)


def test_every_chapter_has_plants_that_fit_it(demo):
    book = Book(demo)
    assert {plant.chapter for plant in CASES.plants} == set(cases.labels()) == set(range(1, 11))
    assert [plant for plant in CASES.plants if book.text(plant.chapter).count(plant.after) != 1] == []


def test_a_bad_key_stops_the_run_instead_of_scoring_zero(model, capsys):
    model.script(Reply(status=401))
    code, report = evaluate(capsys, "--yes")
    assert (code, report["error_code"], len(model.requests)) == (1, "llm.fault_key", 1)


@pytest.mark.parametrize(
    ("given", "wanted", "same"),
    [
        ("叩石境", "叩石", True),
        ("白沙河", "白沙渡", False),
        ("肋骨断了两根", "肋骨裂了两根", True),
        ("右胳膊断了", "左胳膊断了", False),
        ("", "乔麦", False),
    ],
)
def test_a_paraphrase_matches_where_rules_can_tell(given, wanted, same):
    assert paraphrases(given, wanted) == same
