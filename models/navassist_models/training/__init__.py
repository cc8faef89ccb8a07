"""Training from a recipe. Photos stay on the training device, and are augmented there."""
