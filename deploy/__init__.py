"""Getting a station onto boards, and its records back."""
