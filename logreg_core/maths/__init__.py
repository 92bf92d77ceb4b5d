"""Arrays in, arrays out: likelihoods, the penalty, optimizers and the exact solver."""
