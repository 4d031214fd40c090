"""The frame of the IDE: the open book, the workbench, jobs and the action table. It knows no feature."""
