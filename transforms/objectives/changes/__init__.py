"""What the objectives that learn from commits share: changes offer drafts, and those that are drawn get ids."""
