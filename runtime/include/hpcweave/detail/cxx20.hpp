/// Comes first, so that a build with an older standard gets this error before any other.
#pragma once

#if __cplusplus < 202002L
#error "hpcweave needs C++20: drop the -std flag, or give -std=c++20"
#endif
