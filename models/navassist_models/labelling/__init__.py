"""Model-labelling photos with large teachers, to train the fast network on."""
