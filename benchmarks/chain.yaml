# nano with room for reasoning, for the run in docs/results.md.
extends: nano
max_tokens: 110
validation_items: 32
sft: {max_steps: 100, per_device_train_batch_size: 8, warmup_steps: 5}
grpo: {max_steps: 8, num_generations: 8, per_device_train_batch_size: 64, max_completion_length: 110}
