"""What a study is to find out, and the runs that this needs."""
