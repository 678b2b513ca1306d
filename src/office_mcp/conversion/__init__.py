"""Reading .xls, .xlsb, .ods, .doc and .ppt files, by converting them in memory to the modern formats."""
