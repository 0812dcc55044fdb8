"""How good the predictions are: counts, AP, curves and confusion, all read from one matching."""
