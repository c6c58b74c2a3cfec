struct Shape { int size = 0; void draw(); };
