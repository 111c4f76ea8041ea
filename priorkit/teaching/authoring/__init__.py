"""What a plugin's author writes: units, exercises, worked examples and comparators."""
