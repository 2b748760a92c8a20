"""Many recipes on the same folds: ranked, and with an honest score for the winner."""
