"""Writes a checkpoint as a 16-bit GGUF file for llama.cpp, whose conda package has no converter.

    pip install '.[hf]' gguf
    python tools/make_gguf.py HuggingFaceTB/SmolLM2-135M-Instruct smol.gguf
    llama-quantize smol.gguf smol-q8.gguf Q8_0

It knows the SmolLM2 models and ibm-granite/granite-4.0-350m, which calls tools. Give a hub name or a folder.
"""

import argparse
import json
from collections.abc import Iterator
from typing import Any

import gguf
from transformers import AutoModelForCausalLM, AutoTokenizer

# A checkpoint's model type: llama.cpp's names for its architecture and its way of splitting text.
KINDS = {"llama": ("llama", "smollm"), "granitemoehybrid": ("granite", "dbrx")}


def add_shape(writer: Any, config: Any) -> None:
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    if writer.arch == "granite":
        writer.add_attention_scale(config.attention_multiplier)
        writer.add_embedding_scale(config.embedding_multiplier)
        writer.add_residual_scale(config.residual_multiplier)
        writer.add_logit_scale(config.logits_scaling)


def add_tokenizer(writer: Any, tokenizer: Any, size: int, splitting: str) -> None:
    types = [gguf.TokenType.NORMAL] * size
    for index, token in tokenizer.added_tokens_decoder.items():
        types[index] = gguf.TokenType.CONTROL if token.special else gguf.TokenType.USER_DEFINED
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitting)
    writer.add_token_list(tokenizer.convert_ids_to_tokens(list(range(size))))
    writer.add_token_types(types)
    writer.add_token_merges([" ".join(pair) for pair in merges])
    writer.add_bos_token_id(tokenizer.bos_token_id)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_add_bos_token(False)
    writer.add_chat_template(tokenizer.chat_template)


def weights(model: Any) -> Iterator[tuple[str, Any]]:
    """The model's matrices, named and laid out as in a Llama for llama.cpp."""
    head = model.config.hidden_size // model.config.num_attention_heads
    for key, parameter in model.named_parameters():
        key = key.replace("shared_mlp", "mlp").replace("output_linear", "down_proj")
        values = parameter.detach().float().numpy()
        if "input_linear" in key:  # Granite keeps two matrices in one
            gate, up = values.reshape(2, -1, values.shape[1])
            yield key.replace("input_linear", "gate_proj"), gate
            yield key.replace("input_linear", "up_proj"), up
        elif "q_proj" in key or "k_proj" in key:  # llama.cpp interleaves the two rotary halves of each head
            yield key, values.reshape(-1, 2, head // 2, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        else:
            yield key, values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkpoint")
    parser.add_argument("output")
    flags = parser.parse_args()
    model = AutoModelForCausalLM.from_pretrained(flags.checkpoint)
    if model.config.model_type not in KINDS:
        parser.error(f"for a {model.config.model_type} model, use llama.cpp's convert_hf_to_gguf.py")
    architecture, splitting = KINDS[model.config.model_type]
    writer = gguf.GGUFWriter(flags.output, architecture)
    add_shape(writer, model.config)
    add_tokenizer(writer, AutoTokenizer.from_pretrained(flags.checkpoint), model.config.vocab_size, splitting)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, model.config.num_hidden_layers)
    for key, values in weights(model):
        name = names.get_name(key, try_suffixes=(".weight",))
        writer.add_tensor(name, values.astype("float16") if values.ndim == 2 else values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
