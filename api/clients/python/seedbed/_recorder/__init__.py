"""seedbed.torch.record. Only `hooks` and `calls` need torch; the rest works on their notes."""
