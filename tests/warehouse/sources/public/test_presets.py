"""Both presets, from an empty folder to a published warehouse, against hosts that misbehave."""
