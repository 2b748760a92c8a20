"""Reading photos, finding fruit in them and cutting it out; training calls the same code."""
