#include "shape.h"
struct Circle : Shape { Shape hole; };
static_assert(sizeof(Circle) == 2 * sizeof(int));
void draw(Shape& shape) { shape.draw(); }
struct Pen : Tool {};
const bool is_used_early = (Pen().use(), true);
int main() {
  Circle circle;
  circle.size = 1;
  Circle copy = circle;
  draw(copy);
  draw(copy.hole);
  Tool().use();
}
