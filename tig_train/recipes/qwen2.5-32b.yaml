# NOT RUN at this size. Meant for sixteen 80 GB GPUs.
extends: qwen2.5-14b
model: Qwen/Qwen2.5-32B-Instruct
sft: {per_device_train_batch_size: 2}
grpo: {max_steps: 160, gradient_accumulation_steps: 2, vllm_tensor_parallel_size: 8}
