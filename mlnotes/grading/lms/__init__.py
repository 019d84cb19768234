"""What Canvas and Moodle write: the names of downloaded files, and their grade sheets."""
