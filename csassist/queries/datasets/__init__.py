"""What models learn from and look at: imports and people's decisions, never a model's own output."""
