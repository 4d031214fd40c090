import jieba

from webnovel_tui.text import words
from webnovel_tui.workflows.init.demo import SOURCE


def test_text_is_cut_as_jieba_cuts_it_with_its_whole_dictionary():
    whole, ours = jieba.Tokenizer(), words.load()
    whole.FREQ, whole.total = whole.gen_pfdict(whole.get_dict_file())
    whole.initialized = True
    text = "".join(path.read_text(encoding="utf-8") for path in (SOURCE / "book" / "正文").iterdir())
    text += "做了B超，穿着T恤，学C++和AT&T，龟 龠\n龢"
    assert ours.total == whole.total
    assert words.cut(text) == whole.lcut(text)
    assert ours.lcut_for_search(text, HMM=False) == whole.lcut_for_search(text, HMM=False)
