struct Shape { int size = 0; void draw(); };
struct Tool { virtual ~Tool() = default; void use(); };
