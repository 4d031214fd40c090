"""Any history of commits, rulings and crashes leaves stores that a replay would also give."""

import json
import os
import shutil
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from tests.support.books import answers, change, commit, event, new_book, person
from tests.support.crashes import Killed, dying_at
from webnovel_tui.errors import UserError
from webnovel_tui.facts.kinds import State
from webnovel_tui.workflows.ledger import commit_actions, ruling_actions
from webnovel_tui.workflows.project import Project

NAMES = {"linfeng": "林风", "jia": "甲子", "yi": "乙丑"}
LAST = 4
# Each section of a commit, and a key that only its rows have.
SECTIONS = {
    "people": "entity_type",
    "changes": "field",
    "events": "event_type",
    "accounts": "unit",
    "secrets": "known_by",
    "relationships_new": "to",
    "merges": "is",
}
chapters = st.integers(1, LAST)
people = st.sampled_from(list(NAMES))
values = st.sampled_from(["斗者", "斗师", "死亡"])
loops = st.sampled_from(["灯是谁点的", "信在哪里"])
members = st.sampled_from(["左臂骨折", "敛息诀", "痊愈"])
ops = st.sampled_from(["", "", "remove", "set"])
crashes = st.none() | st.integers(0, 14)
facts = st.one_of(
    st.builds(change, people, st.sampled_from(["realm", "status", "location"]), values),
    st.builds(
        change, people, st.sampled_from(["ability", "伤病", "knows"]), members, st.none() | members, op=ops
    ),
    st.builds(change, people, st.sampled_from(["灵石", "力量"]), st.sampled_from(["30", "-5", "很多"])),
    st.fixed_dictionaries(
        {"entity_id": people, "unit": st.just("灵石"), "change": st.sampled_from([30, -5])}
    ),
    st.fixed_dictionaries({"entity_id": people, "unit": st.just("灵石"), "balance": st.just(25)}),
    st.fixed_dictionaries(
        {"id": st.sampled_from(["s1", "s2"]), "known_by": st.lists(people, max_size=2)},
        optional={"content": members, "true": st.booleans(), "dropped_by": st.lists(people, max_size=1)},
    ),
    st.fixed_dictionaries(
        {"from": people, "to": people, "type": st.sampled_from(["师徒", "债主"]), "op": ops}
    ),
    st.fixed_dictionaries({"entity_id": people, "is": people}),
    st.builds(change, st.just("deng"), st.just("holder"), people),
    st.builds(lambda who: person(who, NAMES[who], aliases=["老三"]), people),
    st.builds(
        lambda a, b, kind: event("relationship_changed", a, to_entity=b, relationship_type=kind),
        people,
        people,
        st.sampled_from(["师徒", "仇敌"]),
    ),
    st.builds(
        lambda kind, what: event(kind, what, content=what),
        st.sampled_from(["open_loop_created", "open_loop_closed", "promise_created", "promise_paid_off"]),
        loops,
    ),
    st.builds(lambda what: event("world_rule_revealed", "rule", rule_content=what), loops),
)


def store_files(project):
    paths = project.book.paths
    found = {path.name: path.read_text(encoding="utf-8") for path in paths.summaries.glob("*.md")}
    return found | {p.name: json.loads(p.read_bytes()) for p in (paths.state, paths.memory, paths.resources)}


class History(RuleBasedStateMachine):
    deaths = 0

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.root = new_book(self.folder / "book").root
        self.project = Project.open(self.root)
        self.version = 0

    def teardown(self):
        self.project.close()
        shutil.rmtree(self.folder)

    def act(self, crash, action):
        """A refusal, such as having nothing to withdraw, is as much a part of a history as a success."""
        try:
            with suppress(UserError), dying_at(10**6 if crash is None else crash):
                action(self.project)
        except Killed:
            History.deaths += 1
            self.project.close()
            self.project = Project.open(self.root)
        self.project.sync()

    @contextmanager
    def record_alone(self):
        copy = self.folder / "copy"
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self.root, copy, ignore=shutil.ignore_patterns(".webnovel", "meta", ".lock"))
        with Project.writing(copy, sync=False) as project:
            yield project

    @initialize(listed=st.lists(st.lists(facts, min_size=3, max_size=8), min_size=3, max_size=3))
    def begin(self, listed):
        for number, stated in enumerate(listed, 1):
            self.commit(number, stated, False, None)

    @rule(number=chapters, stated=st.lists(facts, max_size=8), rejected=st.booleans(), crash=crashes)
    def commit(self, number, stated, rejected, crash):
        self.version += 1
        text = f"# 第{number}章\n\n　　林风和老三到了渡口，这是第{self.version}稿。\n"
        sections = {name: [fact for fact in stated if key in fact] for name, key in SECTIONS.items()}
        more = {"blockers": int(rejected), "summary_text": f"渡口第{self.version}稿"}
        self.act(crash, lambda project: commit(project, number, text, **sections, **more))

    @rule(
        number=chapters, action=st.sampled_from([commit_actions.withdraw, commit_actions.undo]), crash=crashes
    )
    def withdraw_or_undo(self, number, action, crash):
        self.act(crash, lambda project: action(project, number))

    @rule(number=chapters, who=people, other=people, value=values, kind=st.integers(0, 2), crash=crashes)
    def add(self, number, who, other, value, kind, crash):
        action = (
            lambda project: ruling_actions.add(project, [State(who, "realm", value, chapter=number)]),
            lambda project: ruling_actions.set_alias(project, who, "老三", number),
            lambda project: ruling_actions.merge(project, who, other, number),
        )
        self.act(crash, action[kind])

    @rule(number=chapters, which=st.integers(0, 9), value=st.none() | values, crash=crashes)
    def correct(self, number, which, value, crash):
        if booked := self.project.ledger.facts(number):
            old = booked[which % len(booked)]
            new = (
                replace(old, value=value)
                if value and isinstance(old, State) and old.field != "holder"
                else None
            )
            self.act(crash, lambda project: ruling_actions.correct(project, old, new))

    @rule(fold=st.sampled_from(["one", "several", "number"]))
    def declare(self, fold):
        self.act(None, lambda project: project.book.update_config({"attributes": {"力量": fold}}))

    @rule(which=st.integers(0, 9), crash=crashes)
    def take_back(self, which, crash):
        if made := self.project.rulings.all():
            self.act(crash, lambda project: ruling_actions.take_back(project, made[which % len(made)]))

    @invariant()
    def equals_replay_and_hides_the_future(self):
        at = 1 + self.version % (LAST - 1)
        with self.record_alone() as fresh:
            assert answers(self.project) == answers(fresh)
            assert store_files(self.project) == store_files(fresh)
            later = [one.ruling.id for one in ruling_actions.placed(fresh) if one.chapter > at]
            fresh.rulings.change(remove=later)
            for number in fresh.commits.stamps():
                if number > at:
                    fresh.commits.withdraw(number)
            fresh.sync()
            assert answers(self.project, at) == answers(fresh, at)


def test_incremental_equals_replay_and_no_answer_knows_the_future():
    quick = settings(
        max_examples=int(os.environ.get("WEBNOVEL_TEST_EXAMPLES", 12)),
        stateful_step_count=12,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(History, settings=quick)
    assert History.deaths > 5


def test_a_book_that_grows_chapter_by_chapter_equals_its_replay(tmp_path, monkeypatch):
    """Each new chapter is folded onto what was already read, which four chapters would hardly try."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    generated = import_module("generated")
    story = generated.Story(6, length=300)
    with Project.writing(generated.build(tmp_path / "book", story)) as project:
        for number in (*range(7, 20), 9, 20, 21):
            chapter, earlier = story.chapter(number), project.ledger.threads("loop")
            steps = [list(thread.steps) for thread in earlier]
            project.book.write_chapter(number, chapter.text, "test")
            commit_actions.commit(project, number, chapter.artifacts())
            assert [thread.steps for thread in earlier] == steps  # Another thread may be reading them.
        grown = answers(project, word=generated.HERO), store_files(project)
    with Project.writing(tmp_path / "book") as project:
        project.replay()
        assert (answers(project, word=generated.HERO), store_files(project)) == grown
        assert any(thread.closing for thread in project.ledger.threads("loop")[6:])
