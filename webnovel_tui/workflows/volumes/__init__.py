"""Starting, renaming and merging volumes, with every file that names one."""
