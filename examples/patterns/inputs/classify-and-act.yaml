message: When I export more than 1,000 rows to CSV, the file downloads but is empty.
