#ifdef __clang__
#define LIBRARY_CHOICE 1
#else
#define LIBRARY_CHOICE 2
#endif
