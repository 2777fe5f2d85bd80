"""Publishing: a release is built aside, checked, and then made current in one step."""
