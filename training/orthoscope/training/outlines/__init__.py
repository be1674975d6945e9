"""Labels for outlines, carried from an atlas, and the network that learns from them."""
