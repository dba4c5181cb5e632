"""Real gradient steps on a tiny model."""

import math
import shutil

import pytest

from adapters.errors import AdapterError
from adapters.policy.card import Card
from adapters.policy.step import Choice, Step
from adapters.policy.turns import Question, completion
from adapters.policy.weights import Weights

torch = pytest.importorskip("torch")
MENU = ("grind", "induction m", "induction n", "simp", "simp_all", "recall")
FIRST, SECOND = Question("⊢ n ≤ twos n\nNext tactic:", MENU), Question("⊢ 0 = 0\nNext tactic:", MENU, ("grind",))


def network_of(model, **fields):
    from adapters.policy.network import Network

    return Network(Card(model=model, **{"rank": 4, "layers": 2, **fields}))


def plain_chances(model, tokenizer, question):
    """Token by token, with a whole pass for each."""
    prompt = tokenizer(question.prompt).input_ids
    actions = {offer: tokenizer(completion(offer), add_special_tokens=False).input_ids for offer in question.offers}
    chances = dict.fromkeys(actions, 0.0)
    for offer, tokens in actions.items():
        logits = model(input_ids=torch.tensor([prompt + tokens])).logits[0, len(prompt) - 1 :].detach()
        for depth, token in enumerate(tokens):
            rivals = {other[depth] for other in actions.values() if other[:depth] == tokens[:depth]}
            chances[offer] += float(logits[depth, token] - logits[depth, list(rivals)].logsumexp(0))
    return chances


@pytest.mark.parametrize("kind", ["llama", "mistral", "qwen2", "qwen3"])
def test_one_cached_pass_gives_what_the_plain_model_gives(tiny_model, tmp_path, kind):
    import transformers

    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2, "num_key_value_heads": 1}
    config = transformers.AutoConfig.for_model(kind, num_hidden_layers=3, initializer_range=0.2, **sizes)
    config.vocab_size = 512
    model = transformers.AutoModelForCausalLM.from_config(config)
    shutil.copytree(tiny_model, tmp_path / kind)
    model.save_pretrained(tmp_path / kind)
    for layers in (0, 1):
        network = network_of(str(tmp_path / kind), layers=layers)
        for question, scores in zip((FIRST, SECOND), network.score([FIRST, SECOND], restricted=True), strict=True):
            expected = plain_chances(model, network.tokenizer, question)
            assert network.chances(None, question) == pytest.approx(expected, abs=1e-3)
            assert scores[-1].item() == pytest.approx(expected["recall"], abs=1e-3)
            assert sum(map(math.exp, expected.values())) == pytest.approx(1, abs=1e-3)


def test_imitation_and_grpo_move_the_weights_the_right_way_and_peft_loads_them(tiny_model, tmp_path):
    import peft
    import transformers

    from adapters.policy.learner import Learner

    network, weights = network_of(tiny_model), Weights(tmp_path)
    (tmp_path / ".training").mkdir()
    learner = Learner(network)
    shown = (Choice(FIRST, "induction n", 1), Choice(SECOND, "simp", 1))
    taught = learner.learn(Step("", "", shown, 2e-2, 20, 2, 0), weights)
    for choice in shown:
        chances = network.chances(weights.path(taught), choice.question)
        assert max(chances, key=chances.get) == choice.action

    def reinforced(learner, parent):
        choices = (Choice(FIRST, "grind", 1), Choice(FIRST, "induction n", -1))
        return learner.learn(Step(parent, taught, choices, 2e-3, 1, 2, 0, True, 0.01), weights)

    once = reinforced(learner, taught)
    twice = reinforced(learner, once)
    curve = [network.chances(weights.path(name), FIRST)["grind"] for name in (taught, once, twice)]
    assert curve[0] < curve[1] < curve[2]
    assert reinforced(Learner(network_of(tiny_model)), once) == twice  # as after a kill

    base = transformers.AutoModelForCausalLM.from_pretrained(tiny_model)
    loaded = peft.PeftModel.from_pretrained(base, weights.path(twice))
    expected = plain_chances(loaded, network.tokenizer, FIRST)
    assert network.chances(weights.path(twice), FIRST) == pytest.approx(expected, abs=1e-3)
    with pytest.raises(AdapterError, match="do not fit"):
        network_of(tiny_model, rank=2).chances(weights.path(twice), FIRST)


def test_a_model_that_cannot_be_used_is_named(tiny_model, tmp_path):
    with pytest.raises(AdapterError, match="cannot be loaded"):
        network_of(str(tmp_path))
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}', encoding="utf-8")
    with pytest.raises(AdapterError, match="is a gpt2"):
        network_of(str(tmp_path))
