#include "answer.hpp"

#include <cstdio>

int main() { std::printf("answer %d\n", answer()); }
