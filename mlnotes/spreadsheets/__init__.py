"""CSV files and workbooks, and the numbers in them, as people and spreadsheets write them."""
