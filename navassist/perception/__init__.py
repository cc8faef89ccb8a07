"""Picture in; the water, the objects, the own boat, the horizon and the vanishing point out."""
