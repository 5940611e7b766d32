# SmolLM2-135M on a CPU, for labels alone. With a teacher's traces, raise both budgets.
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 24
validation_items: 100
generation_batch: 8
sft:
  max_steps: 200
  per_device_train_batch_size: 8
  learning_rate: 1e-4
  warmup_steps: 10
  save_steps: 20
grpo:
  max_steps: 50
  num_generations: 8
  per_device_train_batch_size: 8
  gradient_accumulation_steps: 4
  max_completion_length: 24
  learning_rate: 5e-6
  logging_steps: 5
  save_steps: 10
