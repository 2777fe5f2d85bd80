"""The public sources: where their files are, and downloading them."""
