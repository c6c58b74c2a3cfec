#include "shape.h"
#include <cstdio>
void Shape::draw() { std::printf("draw %d\n", size); }
