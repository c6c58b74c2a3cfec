/* Found as a system header, as those of an installed library are. */
struct mixture;
struct vessel {
  struct wall {
    double area;
  } wall;
};

void gas_init(double gamma, double weight);
void gas_note_time(double seconds);
double gas_pressure(int cell);
double gas_force(const struct vessel* vessel);
double gas_counted(int cell);
struct mixture* mixture_new(double share);
double mixture_share(const struct mixture* mixture);
