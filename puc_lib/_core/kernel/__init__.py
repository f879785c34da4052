"""The paper's method: weighted least squares on Gaussian kernels, and its cross-validation."""
