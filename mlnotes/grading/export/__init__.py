"""From the gradebook to an LMS's grade sheet: each student's total, their row, and its column."""
