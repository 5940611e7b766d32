# NOT RUN at this size.
extends: qwen2.5-14b
model: Qwen/Qwen2.5-7B-Instruct
grpo: {vllm_tensor_parallel_size: 2}
