#include "lifeline.hpp"

#include "console.hpp"
#include "stand_ins.hpp"

#include <hpcweave/detail/own_files.hpp>
#include <hpcweave/settings.hpp>

#include <ifaddrs.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <thread>
#include <vector>

namespace hpcweave::mpi {
namespace {

using Text = std::array<char, 64>;
/// The names of the job's other hosts, by their addresses.
using Hosts = std::map<Text, Text>;

/// Empty for what is no address of the internet.
Text text_of(const sockaddr* address) {
  Text text{};
  if (address)
    getnameinfo(address, sizeof(sockaddr_in6), text.data(), text.size(), nullptr, 0,
                NI_NUMERICHOST);
  return text;
}

struct Host {
  Text name{};
  std::array<Text, 16> addresses{};
};

Host this_host() {
  Host host;
  gethostname(host.name.data(), host.name.size() - 1);
  ifaddrs* first = nullptr;
  getifaddrs(&first);
  std::size_t count = 0;
  for (const ifaddrs* it = first; it && count < host.addresses.size(); it = it->ifa_next)
    if (const Text text = text_of(it->ifa_addr); text != Text{}) host.addresses[count++] = text;
  freeifaddrs(first);
  return host;
}

/// Collective.
Hosts other_hosts(MPI_Comm world, MPI_Comm node) {
  int rank = 0, count = 0;
  HPCWEAVE_REAL(MPI_Comm_rank)(node, &rank);
  const Host own = this_host();
  MPI_Comm firsts = MPI_COMM_NULL;
  HPCWEAVE_REAL(MPI_Comm_split)(world, rank == 0 ? 0 : MPI_UNDEFINED, 0, &firsts);
  if (rank == 0) MPI_Comm_size(firsts, &count);
  HPCWEAVE_REAL(MPI_Bcast)(&count, 1, MPI_INT, 0, node);
  std::vector<Host> all(count);
  if (rank == 0) {
    HPCWEAVE_REAL(MPI_Allgather)(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE,
                                 firsts);
    MPI_Comm_free(&firsts);
  }
  HPCWEAVE_REAL(MPI_Bcast)(all.data(), count * int(sizeof own), MPI_BYTE, 0, node);

  Hosts hosts;
  for (const Host& host : all)
    for (const Text& address : host.addresses) hosts[address] = host.name;
  hosts.erase(Text{});
  for (const Text& address : own.addresses) hosts.erase(address);
  return hosts;
}

/// Empty unless `descriptor` is a connection.
Text peer_of(int descriptor) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  return getpeername(descriptor, address, &size) == 0 ? text_of(address) : Text{};
}

void probe_every(int seconds, int connection) {
  const auto set = [&](int level, int option, int value) {
    setsockopt(connection, level, option, &value, sizeof value);
  };
  constexpr int most_probes = 127; // so that the kernel does not give up first
  set(IPPROTO_TCP, TCP_KEEPCNT, most_probes);
  set(IPPROTO_TCP, TCP_KEEPIDLE, seconds);
  set(IPPROTO_TCP, TCP_KEEPINTVL, seconds);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
}

bool is_silent_for(int seconds, int connection) {
  tcp_info info{};
  socklen_t size = sizeof info;
  getsockopt(connection, IPPROTO_TCP, TCP_INFO, &info, &size);
  const bool has_asked_again = info.tcpi_probes >= 3 || info.tcpi_retransmits >= 3;
  return has_asked_again &&
         std::min(info.tcpi_last_ack_recv, info.tcpi_last_data_recv) / 1000 >= unsigned(seconds);
}

// Only MPI_Abort ends MPICH's launcher. It may hang, as another thread can be inside MPI.
[[noreturn]] void end_job(const std::string& lost_host, int seconds) {
  console::print("hpcweave: error: host " + lost_host + " has not answered for " +
                 std::to_string(seconds) + " seconds; start the job again without it\n");
  console::stay_silent();
  std::thread([] {
    const detail::OwnFiles own;
    HPCWEAVE_REAL(MPI_Abort)(MPI_COMM_WORLD, 1);
  }).detach();
  std::this_thread::sleep_for(std::chrono::seconds(3));
  std::_Exit(1);
}

// MPI connects to a peer when it first needs to, so each round looks for new connections.
[[noreturn]] void watch(const Hosts& hosts, int patience) {
  const detail::OwnFiles own;
  const int interval = std::max(1, patience / 12);
  for (std::error_code ignored;;) {
    std::this_thread::sleep_for(std::chrono::seconds(interval));
    for (const auto& file : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
      const int descriptor = std::stoi(file.path().filename());
      const auto host = hosts.find(peer_of(descriptor));
      if (host == hosts.end()) continue;
      probe_every(interval, descriptor);
      if (is_silent_for(patience, descriptor)) end_job(host->second.data(), patience);
    }
  }
}

} // namespace

void watch_hosts(MPI_Comm world, MPI_Comm node) {
  int ranks = 0, ranks_here = 0;
  MPI_Comm_size(world, &ranks);
  MPI_Comm_size(node, &ranks_here);
  if (ranks_here == ranks) return;
  constexpr double day = 86400;
  const double patience = number_setting("HPCWEAVE_MPI_SILENCE_SECONDS", 1).value_or(60);
  std::thread(watch, other_hosts(world, node), int(std::min(patience, day))).detach();
}

} // namespace hpcweave::mpi
