/* Stands for a library that the weaver never sees. */
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

double wall_time(void) {
  struct timeval now;
  gettimeofday(&now, NULL);
  return (double)now.tv_sec + 1e-6 * (double)now.tv_usec;
}

int append_line(const char* path, const char* line) {
  FILE* file = fopen(path, "a");
  return file != NULL && fprintf(file, "%s\n", line) > 0 && fclose(file) == 0;
}

int first_byte(const char* path) {
  FILE* file = fopen(path, "r");
  const int byte = file == NULL ? EOF : fgetc(file);
  if (file != NULL) fclose(file);
  return byte;
}

int has_divided_by_zero(void) { return fetestexcept(FE_DIVBYZERO) != 0; }

const double* new_table(void) { return calloc(64, sizeof(double)); }

double next_random(void) {
  static unsigned state = 1;
  state = state * 1664525u + 1013904223u;
  return state / 4294967296.0;
}
