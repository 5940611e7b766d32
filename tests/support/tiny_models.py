"""Real architectures at tiny size, with random weights and a tokenizer trained on our prompts."""

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from support.rows import state
from tig_bench import Prompter

CHAT_TEMPLATE = (
    "{% for message in messages %}<|user|>{{ message.role }}\n{{ message.content }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|user|>assistant\n{% if enable_thinking %}<think>\n{% endif %}{% endif %}"
)
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "max_position_embeddings": 4096}
NO_DROPOUT = {"attn_pdrop": 0.0, "embd_pdrop": 0.0, "resid_pdrop": 0.0}
GROUPED = {"intermediate_size": 64, "num_key_value_heads": 2, "head_dim": 8}


def save_tiny_model(folder, architecture="llama", chat_template=CHAT_TEMPLATE, **changes):
    trained = ByteLevelBPETokenizer()
    texts = [Prompter(language=language).prompt(state()) for language in ("en", "zh")]
    trained.train_from_iterator(
        texts, 900, min_frequency=1, show_progress=False, special_tokens=["<|end|>", "<|user|>"]
    )
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=trained._tokenizer, eos_token="<|end|>", pad_token="<|end|>", chat_template=chat_template
    )
    tokenizer.save_pretrained(folder)
    sizes = SIZES | (NO_DROPOUT if architecture == "gpt2" else GROUPED) | changes
    # Large weights make the output depend on every token, so that a wrong mask or position shows.
    config = AutoConfig.for_model(
        architecture, vocab_size=len(tokenizer), bos_token_id=0, eos_token_id=0, initializer_range=0.3, **sizes
    )
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return str(folder)
