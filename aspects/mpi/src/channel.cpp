#include "channel.hpp"

#include "console.hpp"
#include "stand_ins.hpp"

#include <hpcweave/layer/counters.hpp>
#include <hpcweave/settings.hpp>

#include <limits>
#include <string_view>
#include <utility>

namespace hpcweave::mpi {
namespace {

constexpr std::size_t stamp_bytes = sizeof(std::uint64_t);
constexpr double seconds_between_probes = 0.5;
constexpr int all_ranks = -1;

std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return (hash ^ hash >> 29) | 1; // 0 marks stamps that differed
}

std::uint64_t hash_of(std::string_view text) { return std::hash<std::string_view>()(text); }

/// MPI hands an operation no context of its own.
const Channel::Merge* current_merge = nullptr;
std::size_t current_size = 0;

void merge_records(void* in, void* in_out, int* /*count*/, MPI_Datatype* /*type*/) {
  const auto* from = static_cast<const std::byte*>(in);
  auto* into = static_cast<std::byte*>(in_out);
  if (std::memcmp(from + current_size, into + current_size, stamp_bytes) == 0)
    (*current_merge)({into, current_size}, {from, current_size});
  else
    std::memset(into + current_size, 0, stamp_bytes);
}

} // namespace

Channel::Channel(Job& job, MPI_Comm communicator)
    : job_(job), communicator_(communicator),
      piece_bytes_(
          std::min<double>(number_setting("HPCWEAVE_MPI_MESSAGE_BYTES", 1).value_or(1 << 30),
                           std::numeric_limits<int>::max())),
      fingerprint_(job, communicator), relay_(job.task(), communicator) {
  MPI_Op_create(merge_records, /*commute=*/1, &merge_op_);
}

void Channel::begin(const char* what, std::uint64_t detail) {
  relay_.settle();
  what_ = what;
  const std::uint64_t before = mix(position_.stamp, fingerprint_.value());
  position_ = {position_.count + 1, mix(mix(before, hash_of(what)), detail)};
  history_[position_.count % history_.size()] = position_.stamp;
  console::forget_output();
  if (position_.count % 256 == 0) console::forget();
}

void Channel::begin_kernel(const std::source_location& site) {
  site_ = site;
  begin("the kernel",
        mix(hash_of(site.file_name()), std::uint64_t(site.line()) << 16 | site.column()));
}

void Channel::add_stamp(Bytes& bytes) const { ByteWriter(bytes).value(position_.stamp); }

void Channel::remove_stamp(Bytes& bytes, int sender) {
  if (ByteReader(ByteView(bytes).last(stamp_bytes)).value<std::uint64_t>() != position_.stamp)
    diverged(sender, "rank " + std::to_string(sender) + " is not");
  bytes.resize(bytes.size() - stamp_bytes);
}

void Channel::post(Message& message, bool sending, bool synchronous) {
  if (sending) traffic.bytes_sent += message.bytes.size();
  if (sending)
    add_stamp(message.bytes);
  else
    message.bytes.resize(message.bytes.size() + stamp_bytes);
  for (std::size_t first = 0; first < message.bytes.size(); first += piece_bytes_) {
    std::byte* piece = &message.bytes[first];
    const int size = int(std::min(piece_bytes_, message.bytes.size() - first));
    MPI_Request* request = &requests_.emplace_back();
    check(sending
              ? (synchronous ? MPI_Issend : MPI_Isend)(piece, size, MPI_BYTE, message.task,
                                                       data_tag, communicator_, request)
              : MPI_Irecv(piece, size, MPI_BYTE, message.task, data_tag, communicator_, request));
  }
}

void Channel::start(std::span<Message> outgoing, std::span<Message> incoming) {
  for (Message& message : incoming_ = incoming) post(message, false);
  for (Message& message : outgoing_ = outgoing) post(message, true);
}

void Channel::finish() {
  wait();
  for (Message& message : outgoing_) message.bytes.resize(message.bytes.size() - stamp_bytes);
  for (Message& message : incoming_) remove_stamp(message.bytes, message.task);
  outgoing_ = incoming_ = {};
}

void Channel::send(Message message) {
  Message size{message.task, {}};
  ByteWriter(size.bytes).value(message.bytes.size());
  post(size, true, true);
  wait();
  start({&message, 1}, {});
  finish();
}

Bytes Channel::receive(int rank) {
  Message message{rank, Bytes(sizeof(std::size_t))};
  start({}, {&message, 1});
  finish();
  message.bytes.resize(ByteReader(message.bytes).value<std::size_t>());
  start({}, {&message, 1});
  finish();
  return std::move(message.bytes);
}

Bytes Channel::trade(Message outgoing, int sender) {
  Message size{outgoing.task, {}}, incoming{sender, Bytes(sizeof(std::size_t))};
  ByteWriter(size.bytes).value(outgoing.bytes.size());
  start({&size, 1}, {&incoming, 1});
  finish();
  incoming.bytes.resize(ByteReader(incoming.bytes).value<std::size_t>());
  start({&outgoing, outgoing.bytes.empty() ? 0U : 1U},
        {&incoming, incoming.bytes.empty() ? 0U : 1U});
  finish();
  return std::move(incoming.bytes);
}

// A notice hops to its receiver by the powers of two in its distance. So a rank handles about as
// many as it has peers in each round, where an all-to-all would give it one from every rank.
std::vector<Channel::Notice> Channel::forward(std::vector<Notice> notices) {
  const int rank = job_.task().id, ranks = job_.task().count;
  for (int hop = 1; hop < ranks; hop *= 2) {
    const auto leaving = std::ranges::partition(notices, [&](const Notice& notice) {
      return ((notice.receiver - rank + ranks) % ranks & hop) == 0;
    });
    Message next{(rank + hop) % ranks, {}};
    ByteWriter(next.bytes).raw(std::as_bytes(std::span(leaving)));
    notices.erase(leaving.begin(), leaving.end());
    const Bytes arrived = trade(std::move(next), (rank - hop + ranks) % ranks);
    for (ByteReader reader(arrived); !reader.done();) notices.push_back(reader.value<Notice>());
  }
  std::ranges::sort(notices, {}, &Notice::sender);
  return notices;
}

std::vector<Message> Channel::deliver(std::vector<Message> outgoing) {
  std::erase_if(outgoing, [](const Message& message) { return message.bytes.empty(); });
  std::vector<Notice> notices;
  notices.reserve(outgoing.size());
  for (const Message& message : outgoing)
    notices.push_back({job_.task().id, message.task, message.bytes.size()});
  std::vector<Message> incoming;
  for (const Notice& notice : forward(std::move(notices)))
    incoming.push_back({notice.sender, Bytes(notice.size)});
  start(outgoing, incoming);
  finish();
  return incoming;
}

void Channel::reduce(Bytes& bytes, const Merge& merge) {
  current_merge = &merge;
  current_size = bytes.size();
  traffic.bytes_sent += bytes.size();
  // A loop that the user writes hands its values over after its step has begun.
  const std::uint64_t stamp = mix(position_.stamp, fingerprint_.value());
  ByteWriter(bytes).value(stamp);
  // As one element of its own type, the record is never cut into segments.
  const auto [type, is_new] = record_types_.try_emplace(bytes.size());
  if (is_new) {
    MPI_Type_contiguous(int(bytes.size()), MPI_BYTE, &type->second);
    MPI_Type_commit(&type->second);
  }
  check(MPI_Iallreduce(MPI_IN_PLACE, bytes.data(), 1, type->second, merge_op_, communicator_,
                       &requests_.emplace_back()));
  wait();
  if (ByteReader(ByteView(bytes).last(stamp_bytes)).value<std::uint64_t>() != stamp)
    diverged(all_ranks, "another rank is not");
  bytes.resize(bytes.size() - stamp_bytes);
  fingerprint_.verified();
}

void Channel::broadcast(Bytes& bytes, int root) {
  if (job_.task().id == root) traffic.bytes_sent += bytes.size();
  if (job_.task().id == root)
    add_stamp(bytes);
  else
    bytes.resize(bytes.size() + stamp_bytes);
  for (std::size_t first = 0; first < bytes.size(); first += piece_bytes_) {
    check(MPI_Ibcast(&bytes[first], int(std::min(piece_bytes_, bytes.size() - first)), MPI_BYTE,
                     root, communicator_, &requests_.emplace_back()));
    wait();
  }
  remove_stamp(bytes, root);
}

void Channel::announce(Bytes& bytes, int root) {
  Bytes size;
  ByteWriter(size).value(bytes.size());
  broadcast(size, root);
  bytes.resize(ByteReader(size).value<std::size_t>());
  if (!bytes.empty()) broadcast(bytes, root);
}

void Channel::meet() {
  Bytes nothing;
  reduce(nothing, [](std::span<std::byte>, ByteView) {});
}

Bytes Channel::join_in_turn(const Bytes& mine) {
  Bytes all;
  for (int rank = 0; rank < job_.task().count; ++rank) {
    Bytes part = rank == job_.task().id ? mine : Bytes();
    announce(part, rank);
    ByteWriter(all).raw(part);
  }
  return all;
}

Bytes Channel::join(const Bytes& mine) {
  std::vector<std::array<std::uint64_t, 2>> sizes(job_.task().count,
                                                  {mine.size(), position_.stamp});
  check(MPI_Iallgather(MPI_IN_PLACE, 2, MPI_UINT64_T, sizes.data(), 2, MPI_UINT64_T, communicator_,
                       &requests_.emplace_back()));
  wait();
  std::vector<int> counts, offsets;
  std::uint64_t total = 0;
  for (const auto [size, stamp] : sizes) {
    if (stamp != position_.stamp)
      diverged(all_ranks, "rank " + std::to_string(counts.size()) + " is not");
    counts.push_back(int(size));
    offsets.push_back(int(total));
    total += size;
  }
  if (total > piece_bytes_) return join_in_turn(mine);
  traffic.bytes_sent += mine.size();
  Bytes all(total);
  check(MPI_Iallgatherv(mine.data(), int(mine.size()), MPI_BYTE, all.data(), counts.data(),
                        offsets.data(), MPI_BYTE, communicator_, &requests_.emplace_back()));
  wait();
  return all;
}

void Channel::meet_at_exit(int status) {
  const std::lock_guard lock(mutex_);
  exit_status_ = status & 0xff;
  begin("its exit", exit_status_);
  meet();
  watch();
  relay_.finish();
  if (probe_request_ != MPI_REQUEST_NULL) MPI_Request_free(&probe_request_);
  for (auto& [size, type] : std::exchange(record_types_, {})) MPI_Type_free(&type);
}

void Channel::answer_with(Answerer answerer, unsigned round) {
  answerer_ = answerer;
  question_tag_ = question_tag + int(round % 2);
}

void Channel::ask(int rank, ByteView question, std::span<std::byte> answer) {
  std::vector<MPI_Request> under_way = std::exchange(requests_, {});
  check(MPI_Irecv(answer.data(), int(answer.size()), MPI_BYTE, rank, answer_tag, communicator_,
                  &requests_.emplace_back()));
  check(MPI_Isend(question.data(), int(question.size()), MPI_BYTE, rank, question_tag_,
                  communicator_, &requests_.emplace_back()));
  wait();
  requests_ = std::move(under_way);
}

void Channel::answer_questions() {
  int arrived = 0, size = 0;
  MPI_Status status;
  HPCWEAVE_REAL(MPI_Iprobe)(MPI_ANY_SOURCE, question_tag_, communicator_, &arrived, &status);
  if (!arrived) return;
  MPI_Get_count(&status, MPI_BYTE, &size);
  Bytes question(size);
  check(HPCWEAVE_REAL(MPI_Recv)(question.data(), size, MPI_BYTE, status.MPI_SOURCE, question_tag_,
                                communicator_, MPI_STATUS_IGNORE));
  const Bytes answer = answerer_(question);
  traffic.bytes_sent += answer.size();
  check(MPI_Send(answer.data(), int(answer.size()), MPI_BYTE, status.MPI_SOURCE, answer_tag,
                 communicator_));
}

void Channel::wait() {
  if (requests_.empty()) return;
  const double started = MPI_Wtime();
  statuses_.resize(requests_.size());
  double next_probe = 0;
  for (unsigned polls = 1;; ++polls) {
    int done = 0;
    check(MPI_Testall(int(requests_.size()), requests_.data(), &done, statuses_.data()));
    if (done) break;
    if (answerer_ && polls % 4 == 0) answer_questions();
    if (polls % 256 != 0) continue;
    relay_.serve(position_.count);

    const double now = MPI_Wtime();
    if (next_probe == 0) next_probe = now + seconds_between_probes;
    if (now < next_probe) continue;
    next_probe = now + seconds_between_probes;
    watch();
    // A synchronous send, so that a neighbour that is merely slow has one probe waiting at most.
    int last_taken = 0;
    HPCWEAVE_REAL(MPI_Test)(&probe_request_, &last_taken, MPI_STATUS_IGNORE);
    if (!last_taken) continue;
    probe_ = {position_, exit_status_ >= 0, {}};
    where().copy(probe_.where.data(), probe_.where.size() - 1);
    MPI_Issend(&probe_, sizeof probe_, MPI_BYTE, (job_.task().id + 1) % job_.task().count,
               probe_tag, communicator_, &probe_request_);
  }
  requests_.clear();
  traffic.seconds_waited += MPI_Wtime() - started;
}

// If ranks have diverged and all are stuck, some rank's probe reaches a neighbour that has been
// through the same number of operations, but not the same ones.
void Channel::watch() {
  fingerprint_.answer_inquiry();
  int arrived = 0;
  MPI_Status status;
  HPCWEAVE_REAL(MPI_Iprobe)(MPI_ANY_SOURCE, probe_tag, communicator_, &arrived, &status);
  if (!arrived) return;
  Probe theirs;
  HPCWEAVE_REAL(MPI_Recv)(&theirs, sizeof theirs, MPI_BYTE, status.MPI_SOURCE, probe_tag,
                          communicator_, MPI_STATUS_IGNORE);
  const std::uint64_t count = theirs.position.count;
  const bool differ = count > position_.count ? exit_status_ >= 0
                      : position_.count - count < history_.size()
                          ? history_[count % history_.size()] != theirs.position.stamp
                          : theirs.exiting;
  if (differ)
    diverged(status.MPI_SOURCE,
             "rank " + std::to_string(status.MPI_SOURCE) + " is at " + theirs.where.data());
}

std::string Channel::where() const {
  std::string text = what_;
  if (exit_status_ >= 0) text += " with status " + std::to_string(exit_status_);
  if (site_.line() == 0) return text;
  return text + (text == "the kernel" ? " at " : " after the kernel at ") + site_.file_name() +
         ":" + std::to_string(site_.line());
}

void Channel::check(int code) {
  if (code == MPI_SUCCESS) return;
  int kind = 0;
  int peer = (job_.task().id + 1) % job_.task().count;
  MPI_Error_class(code, &kind);
  for (std::size_t i = 0; i < statuses_.size() && kind == MPI_ERR_IN_STATUS; ++i)
    if (statuses_[i].MPI_ERROR != MPI_SUCCESS && statuses_[i].MPI_ERROR != MPI_ERR_PENDING) {
      MPI_Error_class(code = statuses_[i].MPI_ERROR, &kind);
      if (!incoming_.empty() && statuses_[i].MPI_SOURCE >= 0) peer = statuses_[i].MPI_SOURCE;
    }
  if (kind == MPI_ERR_TRUNCATE) diverged(peer, "another rank is not");
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  job_.abort("MPI failed on rank " + std::to_string(job_.task().id) + " at " + where() + ": " +
             text.data());
}

void Channel::diverged(int peer, const std::string& other) {
  if (exit_status_ > 0) console::show_recent();
  if (peer == all_ranks)
    fingerprint_.compare_with_all();
  else
    fingerprint_.compare_with(peer);
  job_.fail("ranks have taken different paths: rank " + std::to_string(job_.task().id) + " is at " +
                where() + ", but " + other +
                "; the code between kernels must do the same on every rank",
            std::max(exit_status_, 1));
}

} // namespace hpcweave::mpi
