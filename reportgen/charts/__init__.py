"""Numbers -> Drawing -> matplotlib Figure. No pyplot."""
