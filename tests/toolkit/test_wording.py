from priorkit import toolkit


def test_only_one_is_singular_and_large_counts_keep_their_digits():
    texts = [toolkit.counted(number, "point") for number in (0, 1, 1.0, 0.5, 12_345_678)]
    assert texts == ["0 points", "1 point", "1 point", "0.5 points", "12,345,678 points"]


def test_a_name_keeps_its_spaces_and_joiners_but_no_control_codes():
    name = "山田\u3000太郎 می\u200cر"
    assert toolkit.printable(name) == name
    assert toolkit.printable("a\x1b\n\u202e\udcffb") == "a????b"
