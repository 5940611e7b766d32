# SmolLM2-135M on a CPU, for labels alone. With a teacher's traces, raise the budgets for replies.
model: HuggingFaceTB/SmolLM2-135M-Instruct
# Only the upper half is adapted, so that the backward pass stops there.
lora: {r: 16, lora_alpha: 32, layers_to_transform: [14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29],
  target_modules: [q_proj, k_proj, v_proj, o_proj, down_proj]}
max_tokens: 16
validate_every: 200
validation_items: 64
generation_batch: 8
patience: 16
sft:
  max_steps: 160
  per_device_train_batch_size: 8
  learning_rate: 1e-3
  warmup_steps: 8
  logging_steps: 10
  save_steps: 20
grpo:
  max_steps: 16
  num_generations: 8
  per_device_train_batch_size: 32
  max_completion_length: 16
  learning_rate: 5e-5
  logging_steps: 4
  save_steps: 8
