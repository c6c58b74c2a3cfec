#pragma once

#include <hpcweave/detail/weave_check.hpp>

#ifndef ANSWER
#define ANSWER 21
#endif

int answer();
