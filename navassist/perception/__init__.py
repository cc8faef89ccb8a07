"""Picture in; water logits and a vanishing point out."""
