#include "shape.h"
#include <cstdio>
void Shape::draw() { std::printf("draw %d\n", size); }
void Tool::use() { std::puts("use"); }
