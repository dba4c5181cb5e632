import pytest

from adapters import edits
from adapters.history import History
from swarm.find_adapter import find_adapter
from swarm.training.invention import VOCABULARY, as_toml

FAMILY = """def {f} : Nat → Nat
  | 0 => {k}
  | n + 1 => {f} n + {k}
theorem {f}_eq (n : Nat) : {f} n = {k} * n + {k} := by sorry
theorem le_{f} (n : Nat) : n ≤ {f} n := by sorry
"""
STEPS = ("rfl", "omega", "simp", "grind", "induction")


@pytest.fixture
def basic():
    steps = as_toml(step for step in VOCABULARY.steps if step.name in STEPS)
    return edits.apply(find_adapter("bare"), [edits.Edit("", edits.skill("basic", "Single tactics", "", steps))])


@pytest.fixture
def folder(tmp_path, monkeypatch, toolchain, basic):
    """The working folder: two families of problems, the first with a false one, and an adapter."""
    false = "theorem twos_odd (n : Nat) : twos n % 2 = 1 := by sorry\n"
    (tmp_path / "Twos.lean").write_text(FAMILY.format(f="twos", k=2) + false, encoding="utf-8")
    (tmp_path / "Threes.lean").write_text(FAMILY.format(f="threes", k=3), encoding="utf-8")
    History(tmp_path / "basic").put_in_place(basic)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A randomly initialised Llama of three layers, with a tokenizer of its own."""
    pytest.importorskip("trl")
    import tokenizers
    import torch
    import transformers

    torch.set_num_threads(1)
    words = tokenizers.ByteLevelBPETokenizer()
    text = f"{FAMILY} {' '.join(STEPS)} track commit recall note is equation after Next tactic:"
    words.train_from_iterator([text] * 2, special_tokens=["<end>"], show_progress=False)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words._tokenizer, eos_token="<end>")
    tokenizer.chat_template = "{% for message in messages %}{{ message.content }}{% endfor %}"
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=3,
        num_attention_heads=2,
        max_position_embeddings=8192,
        initializer_range=0.2,
        bos_token_id=0,
        eos_token_id=0,
    )
    torch.manual_seed(0)
    path = tmp_path_factory.mktemp("model")
    transformers.LlamaForCausalLM(config).save_pretrained(path)
    tokenizer.save_pretrained(path)
    return str(path)
