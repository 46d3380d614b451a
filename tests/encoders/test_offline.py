import hashlib

import numpy as np
import pytest

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.encoders import load_encoder
from dreamlabel.encoders.shapes import shape_flags


@pytest.mark.parametrize(("by_word", "fingerprint"), [(False, "18dae60a6018"), (True, "fe49c5b2dbc3")])
def test_vectors_change_only_with_the_recipe_number(by_word, fingerprint, passages):
    encoder = load_encoder("offline", by_word=by_word, revision="1")
    values = encoder.encode(passages("Dr. McCoy-2 paid 30 € in Köln, twice twice. 東京に行く")).values
    assert hashlib.sha256(values.astype("<f2").tobytes()).hexdigest()[:12] == fingerprint


def test_another_recipe_is_refused():
    with pytest.raises(DreamlabelError, match="version '0' of the offline encoder"):
        load_encoder("offline", by_word=False, revision="0")


@pytest.mark.parametrize(
    "texts",
    [
        ("Refund my payment", "refunded payments", "the screen stays black"),
        ("возврат платежа", "возвраты платежей", "экран не горит"),
        ("我想申请退款", "请问退款什么时候到", "屏幕一直是黑的"),
        ("ขอคืนเงินด้วย", "ยังไม่ได้คืนเงิน", "หน้าจอดับ"),
    ],
)
def test_texts_that_share_parts_of_words_are_near_in_any_script(texts, passages):
    text, like, unlike = load_encoder("offline", by_word=False).encode(passages(*texts)).values.astype(float)
    assert text @ like > text @ unlike + 0.15


def test_a_word_sees_two_neighbours_each_way(passages):
    vectors = load_encoder("offline", by_word=True).encode(passages("a b c d e f g", "a b c X e f g"))
    assert (vectors[0] != vectors[1]).any(axis=1).tolist() == [False, *[True] * 5, False]


def test_shape_flags():
    flags = shape_flags(["Ana", "NATO", "left", "iPod", "1,5", "b2", "?!", "e-mail", "u.s.", "東"])
    on = [np.flatnonzero(row).tolist() for row in flags]
    assert on == [[0, 9], [0, 1], [2], [3], [4], [2, 5], [6], [2, 7], [2, 8], []]
