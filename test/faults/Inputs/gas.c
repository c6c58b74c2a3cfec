/* A library with state of its own, which is summarised but not woven. */
#include "gas.h"

#include <stdlib.h>

static struct {
  double gamma, seconds;
  double* weights;
} gas;
static double low[2], high[2];
static const double* limits;
static long calls;

void gas_init(double gamma, double weight) {
  gas.gamma = gamma;
  gas.weights = (double*)calloc(64, sizeof(double));
  gas.weights[63] = weight;
  low[1] = high[1] = 1;
  limits = gamma < 0 ? low : high;
}

void gas_note_time(double seconds) { gas.seconds = seconds; }

static double weight_of(int cell) { return gas.weights[cell]; }

double gas_pressure(int cell) {
  static double coefficients[] = {0.5, 0.25};
  return gas.gamma * coefficients[cell % 2] + weight_of(cell) + limits[cell % 2] +
         (getenv("GAS_IS_REAL") != NULL);
}

double gas_force(const struct vessel* vessel) { return vessel->wall.area; }

double gas_counted(int cell) {
  calls += cell;
  return cell;
}

struct mixture {
  double share;
};

struct mixture* mixture_new(double share) {
  struct mixture* made = (struct mixture*)malloc(sizeof(struct mixture));
  made->share = share;
  return made;
}

double mixture_share(const struct mixture* mixture) { return mixture->share; }
