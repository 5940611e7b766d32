# A new model of 2 million parameters. It needs no download, and learns in minutes on a CPU.
model: nano
max_tokens: 4
validate_every: 200
validation_items: 1000
generation_batch: 32
patience: 1000
sft:
  max_steps: 1000
  per_device_train_batch_size: 32
  learning_rate: 1e-3
  warmup_steps: 30
  weight_decay: 0.1
  logging_steps: 50
  save_steps: 200
grpo:
  max_steps: 200
  num_generations: 8
  per_device_train_batch_size: 256
  max_completion_length: 4
  learning_rate: 5e-5
  warmup_steps: 10
  logging_steps: 20
