import json

import numpy
import pytest

from tests.support.books import change, commit, new_book, person
from webnovel_tui.facts.kinds import Alias
from webnovel_tui.workflows.ledger import ruling_actions
from webnovel_tui.workflows.project import Project

VOCABULARY = "狗猫雨剑灯河城门"
SYNONYMS = {"犬": "狗", "霖": "雨"}


@pytest.fixture
def book(tmp_path):
    root = new_book(tmp_path / "书").root
    with Project.writing(root) as project:
        text = "# 第1章\n\n林风进了城。\n\n一条黄狗跟着他。\n"
        commit(project, 1, text, people=[person("yeying", "夜鹰")], summary_text="主角初到青州。")
        text = "# 第2章\n\n夜鹰在[/b]门外[bold]等了一夜。\n\n下起了大雨。\n"
        commit(project, 2, text, changes=[change("林风", "realm", "筑基")])
        commit(project, 3, "# 第3章\n\n老周摘下面具。\n")
        ruling_actions.add(project, [Alias("yeying", "老周", chapter=3)])
        project.book.write_chapter(4, "# 第4章\n\n林风拔出了断剑。\n", "test")
    (root / "设定集" / "兵器.md").write_bytes("# 兵器\r\n\r\n断剑原名秋水。\r\n".encode("gb18030"))
    return root


def _message(*fields):
    """Just enough protobuf to write an ONNX file."""

    def varint(number):
        return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])

    def encoded(tag, value):
        if isinstance(value, int):
            return varint(tag << 3) + varint(value)
        value = value.encode() if isinstance(value, str) else value
        return varint(tag << 3 | 2) + varint(len(value)) + value

    return b"".join(encoded(*field) for field in fields)


@pytest.fixture
def make_model(tmp_path):
    """A real ONNX model of one layer. It knows eight characters and two synonyms, and needs no download."""
    from tokenizers import Regex, Tokenizer, models, pre_tokenizers

    def make(name="tiny", dimensions=16):
        folder, words = tmp_path / name, ["[UNK]", *VOCABULARY, *SYNONYMS]
        table = numpy.eye(dimensions, dtype="float32")[[words.index(SYNONYMS.get(w, w)) for w in words]]
        table[0] /= 100

        def port(name, kind):
            return _message((1, name), (2, _message((1, _message((1, kind))))))

        graph = _message(
            (1, _message((1, "table"), (1, "input_ids"), (2, "last_hidden_state"), (4, "Gather"))),
            (5, _message((1, len(words)), (1, dimensions), (2, 1), (8, "table"), (9, table.tobytes()))),
            *((11, port(name, 7)) for name in ("input_ids", "attention_mask")),
            (12, port("last_hidden_state", 1)),
        )
        (folder / "onnx").mkdir(parents=True)
        (folder / "onnx" / "model.onnx").write_bytes(_message((1, 8), (7, graph), (8, _message((2, 13)))))
        tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(words)}, "[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex("."), "isolated")
        tokenizer.save(str(folder / "tokenizer.json"))
        settings = {"model_max_length": 512, "pad_token": "[UNK]"}
        (folder / "tokenizer_config.json").write_text(json.dumps(settings), encoding="utf-8")
        return folder

    return make
