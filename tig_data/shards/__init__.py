"""Work that is cut into shards, so that memory follows a shard and any number of workers can share it."""
