import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tiny_models
import torch
from safetensors.numpy import load_file, save_file
from transformers import AutoModel, AutoTokenizer

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.encoders import hub, load_encoder, runner
from dreamlabel.encoders.defaults import ENGLISH_WORDS, OTHER_WORDS
from dreamlabel.encoders.joined import JOIN
from dreamlabel.encoders.revision import RECIPE
from dreamlabel.encoders.windows import even_windows, overlapping_windows


def plain_states(folder, text, layer=-1):
    """The whole model on one unpadded text, or list of words; also each piece's word."""
    words = text if isinstance(text, list) else []
    sentence = "".join(f" {word}" for word in words) or text
    inputs = AutoTokenizer.from_pretrained(folder)(sentence, return_tensors="pt", return_offsets_mapping=True)
    ends = inputs.pop("offset_mapping")[0, :, 1].numpy()
    # A piece that is only a space ends where the next word starts, and belongs to that word.
    owners = np.searchsorted(np.cumsum([1 + len(word) for word in words]), ends)
    owners[[0, -1]] = -1
    with torch.no_grad():
        states = AutoModel.from_pretrained(folder)(**inputs, output_hidden_states=True).hidden_states
    return states[layer][0].numpy(), owners


def plain_words(folder, words, layer=-1):
    states, owners = plain_states(folder, words, layer)
    return np.array([states[owners == index].mean(axis=0) for index in range(len(words))])


def unit(rows):
    return rows / np.linalg.norm(rows.astype(float), axis=-1, keepdims=True)


def encoded(name, given, *, by_word):
    encoder = load_encoder(str(name), by_word=by_word)
    return encoder.encode(given).values[:, : -encoder.flags or None].astype(float)


@pytest.mark.parametrize("family", ["bert", "roberta", "modernbert"])
def test_documents_and_words_are_means_of_pieces(family, request, passages, float32):
    folder = request.getfixturevalue(family)
    document = unit(plain_states(folder, "Ana left, é")[0].mean(axis=0))
    assert encoded(folder, passages("Ana left, é"), by_word=False)[0] == pytest.approx(document, abs=1e-3)
    words = plain_words(folder, ["Ana", "left", ",", "é"])
    assert encoded(folder, passages("Ana left, é"), by_word=True) == pytest.approx(words, abs=3e-3)


@pytest.mark.parametrize("family", ["roberta", "modernbert"])
def test_a_byte_level_tokenizer_does_not_glue_words_together(family, request):
    pieces = load_encoder(str(request.getfixturevalue(family)), by_word=True).network().pieces
    found = pieces.of_words(["The", "court", "in", "Geneva", "ruled"]).values.tolist()
    assert pieces.tokenizer.decode(found) == " The court in Geneva ruled"


@pytest.mark.parametrize(("layers", "used"), [(4, 4), (8, 6), (14, 7)])
def test_words_come_from_the_first_half_but_at_least_six_layers(layers, used, tmp_path, passages, float32):
    folder = tiny_models.bert(tmp_path, layers)
    expected = plain_words(folder, ["Ana", "left"], used)
    assert encoded(folder, passages("Ana left"), by_word=True) == pytest.approx(expected, abs=3e-3)


def test_long_passages_read_each_word_with_context_on_both_sides(bert, passages, float32, rng):
    words = rng.choice(list("abcdef"), 56).tolist()
    expected = np.vstack([plain_words(bert, words[:32])[:28], plain_words(bert, words[24:])[4:]])
    vectors = encoded(bert, passages("x " * 70, " ".join(words)), by_word=True)
    assert vectors[70:] == pytest.approx(expected, abs=3e-3)


@pytest.mark.parametrize("room", [1, 2, 9, 32])
def test_windows_fit_and_keep_every_piece_once(room):
    for length in range(150):
        even, overlapping = even_windows(length, room), overlapping_windows(length, room)
        for kept in even, [kept for _, kept in overlapping]:
            assert [piece for part in kept for piece in range(*part)] == list(range(length))
        assert all(end - start <= room for start, end in even + [read for read, _ in overlapping])
        assert all(start <= left < right <= end for (start, end), (left, right) in overlapping)


@pytest.mark.parametrize(
    ("settings", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda states: states[0]),
        ({"pooling_mode": "lasttoken"}, lambda states: states[-1]),
        (
            {"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True},
            lambda states: np.concatenate([states.max(axis=0), states.mean(axis=0)]),
        ),
    ],
)
def test_a_sentence_transformers_folder_sets_pooling_and_window(settings, pool, own_bert, passages, float32):
    (own_bert / "1_Pooling").mkdir()
    (own_bert / "1_Pooling/config.json").write_text(json.dumps(settings))
    (own_bert / "sentence_bert_config.json").write_text('{"max_seq_length": 6, "do_lower_case": true}')
    first, second = (pool(plain_states(own_bert, text)[0]) for text in ("abc", "defg"))
    vectors = encoded(own_bert, passages("ABC defg"), by_word=False)
    assert vectors[0] == pytest.approx(unit(3 * first + 4 * second), abs=1e-3)


def test_batches_are_bounded_by_pieces(bert, passages, monkeypatch, float32):
    sizes, run = [], runner.Runner._run

    def spy(self, windows):
        sizes.append(len(windows) * self._padded(windows[0]))
        return run(self, windows)

    monkeypatch.setattr(runner.Runner, "_run", spy)
    encoded(bert, passages("a " * 5000, *["b"] * 300), by_word=False)
    assert runner.BATCH_PIECES / 2 < max(sizes) <= runner.BATCH_PIECES


def test_each_batch_gets_one_thread_and_the_hosts_setting_is_kept(bert, passages, monkeypatch):
    given, seen, run = passages(*("ab " * size for size in range(1, 40))), set(), runner.Runner._run

    def spy(self, windows):
        seen.add(torch.get_num_threads())
        with ThreadPoolExecutor(1) as meanwhile:
            hosts.add(meanwhile.submit(torch.get_num_threads).result())
        return run(self, windows)

    monkeypatch.setattr(runner.Runner, "_run", spy)
    before, vectors, hosts = torch.get_num_threads(), [], set()
    try:
        for threads in 1, 3:
            torch.set_num_threads(threads)
            hosts.clear()
            vectors.append(encoded(bert, given, by_word=False))
            assert hosts == {threads}
            with ThreadPoolExecutor(1) as later:
                assert torch.get_num_threads() == later.submit(torch.get_num_threads).result() == threads
    finally:
        torch.set_num_threads(before)
    assert seen == {1}
    assert vectors[0] == pytest.approx(vectors[1], abs=1e-3)


def test_missing_weights_are_refused_not_drawn_at_random(own_bert, passages):
    weights = load_file(own_bert / "model.safetensors")
    save_file({k: v for k, v in weights.items() if ".1.output" not in k}, own_bert / "model.safetensors")
    with pytest.raises(DreamlabelError, match=r"weights lack encoder\.layer\.1\.output"):
        encoded(own_bert, passages("a"), by_word=False)


@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_damaged_model_gives_one_line(own_bert, passages, file):
    (own_bert / file).write_bytes((own_bert / file).read_bytes()[:100])
    with pytest.raises(DreamlabelError, match=r"^cannot use .* does not load .*--encoder offline.*$"):
        encoded(own_bert, passages("a"), by_word=False)


def test_a_model_that_needs_its_own_code_is_refused(own_bert, passages):
    config = {"model_type": "homemade", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (own_bert / "config.json").write_text(json.dumps(config))
    (own_bert / "own.py").write_text("raise SystemExit('the code ran')")
    with pytest.raises(DreamlabelError, match="custom code"):
        encoded(own_bert, passages("a"), by_word=False)


@pytest.mark.parametrize(
    ("present", "device", "dtype"),
    [
        ({"avx512_f"}, "cpu", torch.float32),
        ({"avx512_bf16"}, "cpu", torch.bfloat16),
        ({"intel", "avx512_bf16"}, "cpu", torch.float32),
        ({"intel", "avx512_bf16", "amx_bf16"}, "cpu", torch.bfloat16),
        ({"bf16"}, "cpu", torch.bfloat16),
        ({"mps", "bf16"}, "mps", torch.float32),
        ({"cuda", "avx512_bf16"}, "cuda", torch.float32),
        ({"cuda", "cuda_bf16"}, "cuda", torch.bfloat16),
    ],
)
def test_a_narrow_type_only_where_it_is_native(present, device, dtype, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: "cuda" in present)
    monkeypatch.setattr(
        torch.cuda,
        "is_bf16_supported",
        lambda including_emulation: including_emulation or "cuda_bf16" in present,
    )
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: "mps" in present)
    maker = {"cpu_name": "Intel Xeon" if "intel" in present else "AMD EPYC"}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(present, True) | maker)
    assert runner.choose_device() == (device, dtype)


@pytest.mark.hub
@pytest.mark.parametrize("name", [*ENGLISH_WORDS.split(JOIN), OTHER_WORDS])
def test_the_default_models_for_words_match_a_plain_float32_run(name, passages, monkeypatch):
    text = "Ana Ruiz flew from Zürich to Oslo on 3 May , and the airline lost her bag ."
    expected = plain_words(hub.download(name, hub.find_commit(name), RECIPE), text.split(), layer=6)
    for precision, least in ("", 0.998), ("float32", 0.9999):
        monkeypatch.setenv("DREAMLABEL_PRECISION", precision)
        vectors = encoded(name, passages(text), by_word=True)
        assert (unit(vectors) * unit(expected)).sum(axis=1).min() > least
