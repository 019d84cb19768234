"""What people read: grades.csv, feedback pages, the class report, and Formgrader's notebook."""
