def reply(request):
    return {
        "next_volume_anchor": {
            "volume_name": "下游",
            "core_conflict": "追查末页的名字",
            "volume_end_climax": "对质",
        },
        "foreshadow_writeback": [{"content": "半张旧票的另一半", "buried_chapter": 1, "payoff_chapter": 60}],
        "settings": [{"kind": "人物", "name": "老更夫", "text": "在渡口打了三十年更。"}],
    }
