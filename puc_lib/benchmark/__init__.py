"""Running seeded trials, and keeping and summarising their records."""
