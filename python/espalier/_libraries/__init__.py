"""One adapter for each library. Its solve() describes a model, solves it and puts the values back."""
