#include "answer.hpp"

int answer() { return ANSWER; }
