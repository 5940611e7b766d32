# A new model of 2 million parameters. It needs no download, and learns in minutes on a CPU.
model: nano
max_tokens: 4
validate_every: 400
validation_items: 1000
generation_batch: 32
patience: 1000
sft:
  max_steps: 1200
  per_device_train_batch_size: 32
  learning_rate: 3e-3
  warmup_steps: 30
  weight_decay: 0.1
  logging_steps: 100
  save_steps: 200
grpo:
  max_steps: 50
  num_generations: 16
  per_device_train_batch_size: 512
  max_completion_length: 4
  learning_rate: 1e-4
  warmup_steps: 5
  logging_steps: 10
