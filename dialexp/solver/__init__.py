"""The ℓ1/ℓp multi-task solver and the ℓ2 refit. It sees arrays only."""
