"""Take a cohort's patients one after another, from their files to masks and one table."""
