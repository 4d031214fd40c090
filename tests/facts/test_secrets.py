import pytest

from tests.support.books import change

SECRET = {
    "id": "s1",
    "content": "林风就是沈青崖",
    "known_by": ["su"],
    "keywords": ["沈青崖"],
    "reader_knows": False,
}


@pytest.fixture
def told(story):
    story.commit(2, secrets=[SECRET])
    return story


def knowers(story, *words):
    return [
        [(one["entity"], one["chapter"]) for one in s["known_by"]] for s in story.query("secrets", *words)
    ]


def test_a_later_chapter_gives_the_id_and_who_now_knows(told):
    told.commit(4, secrets=[{"id": "s1", "known_by": ["赵虎"]}])
    assert (knowers(told, "--at", 1), knowers(told, "--at", 3)) == ([], [[("su", 2)]])
    assert knowers(told) == knowers(told, "赵虎") == [[("su", 2), ("zhao", 4)]]
    assert knowers(told, "赵虎", "--at", 3) == []
    [secret] = told.query("secrets")
    assert (secret["true"], secret["reader_knows"]) == (True, False)


def test_an_id_used_again_for_another_secret_erases_nothing(told):
    told.commit(3, secrets=[{"id": "s1", "content": "玉印是假的", "known_by": ["zhao"]}])
    assert knowers(told) == [[("su", 2)], [("zhao", 3)]]


def test_an_unknown_id_is_queued_and_attached_to_nothing(told):
    made = told.commit(3, secrets=[{"id": "s9", "known_by": ["zhao"]}])
    assert knowers(told) == [[("su", 2)]] and "s9" in made["warnings"][0]
    assert [one["chapter"] for one in told.run("query", "pending")["references"]] == [3]


def test_a_lie_is_believed_until_it_is_seen_through(story):
    story.commit(
        2,
        secrets=[
            {"id": "l", "content": "玉印已经当了", "true": False, "told_by": "林风", "known_by": ["赵虎"]}
        ],
    )
    story.commit(3, secrets=[{"id": "l", "dropped_by": ["赵虎"]}])
    assert (knowers(story, "--at", 2), knowers(story)) == ([[("zhao", 2)]], [[]])
    assert "玉印已经当了（说谎的：林风；信以为真：赵虎）" in story.run("brief", 3)["text"]


def test_the_brief_says_who_on_stage_knows_and_who_does_not(told):
    (told.book.paths.outlines / "第3章.md").write_text("### 第3章\n- 目标：苏晴见赵虎\n", encoding="utf-8")
    assert "林风就是沈青崖（知情：苏晴；按前文不知情：赵虎；读者还不知道）" in told.run("brief", 3)["text"]


@pytest.mark.parametrize(
    ("text", "leaks"),
    [
        ("赵虎冷笑道：“沈青崖，你还想跑？”", True),
        ("“沈青崖，站住。”赵虎说。", True),
        ("苏晴对赵虎说：“他是沈青崖。”\n赵虎惊道：“沈青崖？”", False),
        ("苏晴低声道：“沈青崖，快走。”", False),
        ("林风说：“我叫沈青崖。”", False),
        ("赵虎不知道，沈青崖就在眼前。", False),
    ],
)
def test_only_someone_unaware_who_says_the_word_leaks_it(told, text, leaks):
    assert told.warnings(3, text) == (["secret-leak"] if leaks else [])


def test_learning_it_in_the_same_chapter_is_no_leak_and_a_leak_blocks_nothing(told):
    text = "赵虎冷笑道：“沈青崖，你还想跑？”"
    assert told.commit(3, text)["status"] == "accepted" and told.warnings(3) == ["secret-leak"]
    told.commit(3, text, secrets=[{"id": "s1", "known_by": ["zhao"]}])
    assert told.warnings(3) == []


def test_a_rename_reaches_secrets_and_accounts(told):
    told.commit(
        3, "林风来了。", accounts=[{"entity_id": "林风", "unit": "灵石", "change": 3, "note": "林风的月钱"}]
    )
    told.run("rename", "林风", "林峰", "--yes")
    assert told.query("secrets")[0]["content"] == "林峰就是沈青崖"
    assert told.query("accounts", "林峰")[0]["entries"][0]["note"] == "林峰的月钱"
    assert "林峰就是沈青崖" in str(told.run("search", "沈青崖")["hits"])


@pytest.mark.parametrize(
    ("look", "text", "wrong"),
    [
        ("一双蓝眼睛", "苏晴眨了眨黑色的眼睛。", True),
        ("一双蓝眼睛", "苏晴哭红了眼。赵虎瞪着一双黑眼睛。", False),
        ("失去左臂", "苏晴抬起左手，推开了门。", True),
        ("失去左臂", "苏晴抬起右手，左边的袖子空荡荡的。", False),
    ],
)
def test_a_stated_look_is_checked_against_the_recorded_one(story, look, text, wrong):
    story.commit(2, state_deltas=[change("苏晴", "appearance", look)])
    assert story.warnings(3, text) == (["look-differs"] if wrong else [])


def test_a_public_secret_is_known_to_everyone_from_then_on(told):
    told.commit(3, secrets=[{"id": "s1", "public": True}])
    assert told.warnings(4, "赵虎冷笑道：“沈青崖，你还想跑？”") == []
    assert [len(told.query("secrets", "赵虎", "--at", at)) for at in (2, 3)] == [0, 1]
