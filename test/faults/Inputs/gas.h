/* Found as a system header, as those of an installed library are. */
struct mixture;

void gas_init(double gamma, double weight);
void gas_note_time(double seconds);
double gas_pressure(int cell);
double gas_counted(int cell);
struct mixture* mixture_new(double share);
double mixture_share(const struct mixture* mixture);
