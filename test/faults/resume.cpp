// A run that is stopped or killed, and resumed, leaves exactly the files of one that never stopped.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ %s $(pkg-config --cflags --libs hdf5) -o serial
// RUN: hpcweave-c++ --aspects=checkpoint,mpi,omp %s $(pkg-config --cflags --libs hdf5) -o woven
// RUN: export OMP_NUM_THREADS=1 OMPI_MCA_orte_tmpdir_base=%t
// DEFINE: %{compare} = %S/Inputs/as-serial
// DEFINE: %{stopped} = STOP=60 $app >/dev/null || test $? = 75;
// DEFINE: %{killed} = KILL=85 $app >/dev/null || test $? = 137;
// DEFINE: %{resumes} = '%{stopped} %{killed} $ranks $app' '$app'
#include "Inputs/cases.hpp"

#include <hpcweave/arrays.hpp>

#include <hdf5.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>
#include <thread>

namespace {

namespace fs = std::filesystem;
using Body = std::function<double(int step, const Field<double, 2>& u)>;

bool is_set_to(const char* name, int step) {
  const char* value = std::getenv(name);
  return value != nullptr && std::atoi(value) == step;
}

/// Each step adds what `body` returns to the field.
void simulate(const Body& body) {
  const Grid<2> grid = small_grid();
  Field u(grid, "u", neumann());
  for (int step = 0; step < 100; ++step) {
    u.update([source = body(step, u)](auto u) { return u(0, 0) + source; });
    if (is_set_to("STOP", step)) std::raise(SIGUSR1);
    if (is_set_to("KILL", step)) std::raise(SIGKILL);
  }
  std::printf("mean %.17g\n", mean(u));
}

// RUN: %{compare} resume-append %{resumes}
// What others have added in between stays.
// RUN: %{compare} resume-append '%{stopped} echo note >> energy.log; $app; grep note energy.log; sed -i /note/d energy.log' '$app; echo note'
void append() {
  simulate([](int step, const auto& u) {
    if (step % 10 == 0)
      std::ofstream("energy.log", std::ios::app) << step << ' ' << total(u) << '\n';
    return 1;
  });
}

// RUN: %{compare} resume-own-files %{resumes}
void own_files() {
  int run = 0;
  while (fs::exists("run" + std::to_string(run))) ++run;
  const fs::path folder = "run" + std::to_string(run);
  fs::create_directory(folder);
  simulate([&](int step, const auto& u) {
    if (step % 25 == 0) write_png(folder / (std::to_string(step) + ".png"), u);
    return 1;
  });
}

// RUN: %{compare} resume-rename %{resumes}
void rename_pictures() {
  simulate([](int step, const auto& u) {
    if (step % 25 != 0) return 1;
    write_png("tmp.png", u);
    fs::rename("tmp.png", "latest.png");
    return 1;
  });
}

// RUN: %{compare} resume-system %{resumes}
void couple() {
  double flux = 0;
  simulate([&](int step, const auto&) {
    if (step % 10 != 0) return flux;
    std::ofstream("to_model.txt") << step << '\n';
    if (std::system("awk '{print $1 / 10}' to_model.txt | tee -a all.txt > from_model.txt") != 0)
      std::exit(1);
    std::ifstream("from_model.txt") >> flux;
    return flux;
  });
}

// The run reads its last result, keeps that as a backup, and replaces it. The file is too large to
// be held in the checkpoint.
// DEFINE: %{state} = seq 7 1000000 > state.txt;
// RUN: %{compare} resume-backup '%{state} %{stopped} %{killed} $ranks $app' '%{state} $app'
// RUN: not ls resume-backup/run.h5.*
void backup() {
  double start = 0;
  std::ifstream("state.txt") >> start;
  simulate([&](int step, const auto& u) {
    if (step % 40 != 0) return start;
    fs::rename("state.txt", "state.bak" + std::to_string(step));
    std::ofstream("state.txt") << total(u) << '\n';
    return start;
  });
}

// RUN: %{compare} resume-hdf5 %{resumes}
void own_hdf5() {
  const hid_t timeless = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_obj_track_times(timeless, false);
  const hid_t file = H5Fcreate("sums.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  simulate([&](int step, const auto& u) {
    const double sum = total(u);
    const hid_t data = H5Dcreate2(file, std::to_string(step).c_str(), H5T_NATIVE_DOUBLE,
                                  H5Screate(H5S_SCALAR), H5P_DEFAULT, timeless, H5P_DEFAULT);
    H5Dwrite(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &sum);
    H5Dclose(data);
    if (step % 30 == 0) H5Fflush(file, H5F_SCOPE_LOCAL);
    return 1;
  });
  H5Fclose(file);
}

// RUN: %{compare} resume-redirected %{resumes}
void redirected() {
  if (!std::freopen("out.txt", "a", stdout) || !std::freopen("errors.txt", "a", stderr)) return;
  std::atexit([] { std::ofstream("exits.txt", std::ios::app) << "exit\n"; });
  simulate([](int step, const auto&) {
    std::cout << step << std::endl; // NOLINT(performance-avoid-endl)
    std::cerr << -step << '\n';
    return 1;
  });
}

// An input is noticed where it first matters. Until then it may change.
// DEFINE: %{changed} = echo 1 40 > forcing.txt; %{stopped} echo 5 40 > forcing.txt;
// RUN: %{compare} resume-changed-input '%{changed} ! $ranks $app 2>../errors' 'echo 5 40 > forcing.txt'
// RUN: FileCheck %s --check-prefix=CHANGED < resume-changed-input/errors
// RUN: %{compare} resume-changed-input 'echo 1 70 > forcing.txt; %{stopped} echo 5 70 > forcing.txt; $app' \
// RUN:   'echo 5 70 > forcing.txt; $app' | grep 'mean 150'
// RUN: %{compare} resume-changed-input 'echo 1 40 | %{stopped} ! echo 5 40 | $app 2>../errors' true
// RUN: FileCheck %s --check-prefix=CHANGED < resume-changed-input/errors
// RUN: %{compare} resume-changed-input 'FORCING=1 %{stopped} ! FORCING=5 $app 2>../errors' true
// RUN: FileCheck %s --check-prefix=CHANGED < resume-changed-input/errors
// CHANGED: error: cannot resume from {{.*}}resume.cpp:{{[0-9]+}} gets other values than it did then
void changed_input() {
  double forcing = 0;
  int start = 40;
  if (const char* setting = std::getenv("FORCING"))
    forcing = std::atof(setting);
  else if (std::ifstream file("forcing.txt"); file)
    file >> forcing >> start;
  else
    std::cin >> forcing >> start;
  simulate([&](int step, const auto&) { return step < start ? 0 : forcing; });
}

// One byte of a large array, which is read after the steps that a resume computes again.
// DEFINE: %{array} = head -c 524288 /dev/zero > a.bin;
// RUN: %{compare} array-input '%{array} %{stopped} touch a.bin; $ranks $app' '%{array} $app'
// RUN: %{compare} array-input '%{array} %{stopped} echo | dd of=a.bin bs=1 seek=8000 conv=notrunc; ! $app 2>../errors; rm a.bin' true
// RUN: grep "a.bin' has changed since the run read an array from it" array-input/errors
void array_input() {
  const Grid<2> grid({256, 256});
  Field rates(grid, "rates");
  simulate([&](int step, const auto&) {
    if (step == 45) hpcweave::read_raw<double>("a.bin", rates);
    return rates.at(0, 0);
  });
}

// So is an input that reaches the program by another way, or that shows only in its files.
// DEFINE: %{given} = mkdir data; echo 1 | tee p.txt > data/a; echo cat p.txt > data/script;
// RUN: for way in update copy command script pipe listing log; do \
// RUN:   WAY=$way %{compare} indirect-input '%{given} %{stopped} touch p.txt; $app' '%{given} $app' && \
// RUN:   WAY=$way %{compare} indirect-input '%{given} %{stopped} echo 5 | tee p.txt > data/b; ! $app 2>../errors; rm -r *' true && \
// RUN:   grep 'error: cannot resume.*another problem' indirect-input/errors || exit 1; done
void indirect_input() {
  const std::string way = std::getenv("WAY");
  double source = 0, scale = 1;
  if (way == "update") std::fstream("p.txt") >> source;
  if (way == "log") std::ifstream("p.txt") >> scale;
  if ((way == "copy" && fs::copy_file("p.txt", "q.txt")) ||
      (way == "command" && std::system("cat <p.txt >q.txt") == 0) ||
      (way == "script" && std::system("sh data/script >q.txt") == 0) ||
      (way == "pipe" && pclose(popen("sh data/script >q.txt", "r")) == 0))
    std::ifstream("q.txt") >> source;
  if (way == "listing") source = double(std::distance(fs::directory_iterator("data"), {}));
  std::ofstream log("log.txt");
  simulate([&](int step, const auto&) {
    log << scale * step << '\n' << std::flush;
    return source;
  });
}

// A script may name a file that lies anywhere.
// DEFINE: %{far} = mkdir ../far; echo 1 > ../far/p.txt; echo cat ../far/p.txt > script; %{stopped}
// RUN: %{compare} far-input '%{far} echo 5 > ../far/p.txt; ! $app 2>../errors; rm script' true
// RUN: grep "far/p.txt' has changed since the run had 'sh script >/dev/null' read it" far-input/errors
// What the system says of itself is no input.
// DEFINE: %{system} = cat /proc/uptime >/dev/null; echo cat /proc/uptime > script;
// RUN: %{compare} far-input '%{system} %{stopped} $app' '%{system} $app'
void far_input() {
  simulate([status = std::system("sh script >/dev/null")](int, const auto&) { return status; });
}

// RUN: %{compare} appending-command %{resumes}
void appending_command() {
  std::FILE* pipe = popen("cat >> steps.txt", "w");
  simulate([&](int step, const auto&) {
    std::fprintf(pipe, "%d\n", step);
    return std::fflush(pipe);
  });
  pclose(pipe);
}

// A run that failed for a cause that the user has mended goes on.
// RUN: %{compare} resume-mended '%{stopped} ! $app 2>/dev/null; mkdir results; $app' 'mkdir results; $app'
void mended() {
  simulate([](int step, const auto& u) {
    if (step == 80) write_png("results/u.png", u);
    return 1;
  });
}

// RUN: %{compare} unsavable-after-catch %{resumes} | grep 'caught 3'
void after_catch() {
  const Grid<2> grid = small_grid();
  Field v(grid, "v");
  int caught = 0;
  simulate([&](int step, const auto& u) {
    try {
      if (step == 0) write_png("no_such_folder/preview.png", u);
      if (step == 10 || step == 50)
        v.fill([](Cell cell) { return cell.i == 40 ? throw std::domain_error("negative") : 1.0; });
    } catch (const std::exception&) {
      ++caught;
    }
    return caught;
  });
  std::printf("caught %d\n", caught);
}

// Each of three runs draws its own numbers, and the data of the last but one stays.
// RUN: env HPCWEAVE_CHECKPOINT_EVERY=0 %{compare} finished-checkpoint \
// RUN:   'for run in 1 2 3; do $app; done | sort -u | wc -l' | grep 3
// RUN: %python -c "import h5py; assert h5py.File('finished-checkpoint/run.h5.ended')['stores/0/values'].size"
// RUN: env HPCWEAVE_CHECKPOINT_EVERY=0 STATUS=3 %{compare} finished-checkpoint \
// RUN:   'for run in 1 2 3; do $app || true; done | sort -u | wc -l' | grep 3
void finished() {
  std::mt19937 engine(std::random_device{}());
  simulate([&](int, const auto&) { return double(engine()); });
  if (const char* status = std::getenv("STATUS")) std::exit(std::atoi(status));
}

// What a checkpoint relies on is on disk before it is, and no two ranks write into one page of it.
// RUN: cc -shared -fPIC %S/Inputs/trace.c -o trace.so
// RUN: env HPCWEAVE_CHECKPOINT=run.h5 STOP=30 not %mpirun -n 3 \
// RUN:   bash -c 'LD_PRELOAD=%t/trace.so exec ./woven on-disk 99>>trace'
// RUN: %python %S/Inputs/check_trace.py u.xdmf u.frames/000000.h5 u.png u.log < trace | grep '3 ranks'
// RUN: env HPCWEAVE_CHECKPOINT=run.h5 ./woven on-disk | grep 'mean 100' && rm run.h5
void on_disk() {
  Series series("u");
  std::ofstream log("u.log");
  simulate([&](int step, const auto& u) {
    log << step << std::flush;
    if (step == 0) series.write(0, u);
    if (step == 1) write_png("u.png", u);
    return 1;
  });
}

// RUN: env HPCWEAVE_CHECKPOINT=run.h5 not ./woven background-open 2>&1 | FileCheck %s --check-prefix=THREAD
// THREAD: error: a checkpoint cannot replay this open to write of 'late.txt', which is made on another thread
void background_open() {
  std::thread([] { std::ofstream("late.txt", std::ios::app) << "line\n"; }).join();
}

// RUN: env HPCWEAVE_CHECKPOINT=run.h5 not ./woven background-read 2>&1 | grep "cannot replay this open of 'own.txt'"
void background_read() {
  std::ofstream("own.txt") << "line\n";
  std::thread([] { std::ifstream("own.txt").get(); }).join();
}

} // namespace

int main(int /*argc*/, char** argv) {
  const Cases cases{
      {"resume-append", append},
      {"resume-own-files", own_files},
      {"resume-rename", rename_pictures},
      {"resume-system", couple},
      {"resume-backup", backup},
      {"resume-hdf5", own_hdf5},
      {"resume-redirected", redirected},
      {"resume-changed-input", changed_input},
      {"resume-mended", mended},
      {"unsavable-after-catch", after_catch},
      {"finished-checkpoint", finished},
      {"on-disk", on_disk},
      {"array-input", array_input},
      {"indirect-input", indirect_input},
      {"far-input", far_input},
      {"appending-command", appending_command},
      {"background-read", background_read},
      {"background-open", background_open},
  };
  cases.at(argv[1])();
}
