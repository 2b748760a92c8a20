"""Reading users' data, and splitting it without leaks."""
