// Turns a Frame into one HDF5 file and an entry in the index.
#include "hdf5_file.hpp"
#include "xdmf.hpp"

#include <hpcweave/output.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <numeric>
#include <set>

namespace hpcweave::output {
namespace {

/// HDF5 gives '/' and '.' a meaning, and XDMF ':' and white space.
std::string hdf5_name(const std::string& name) {
  std::string result;
  for (const unsigned char c : name) {
    if (c <= ' ' || std::strchr("/.:%|&<>\"'", c))
      result += {'%', "0123456789ABCDEF"[c / 16], "0123456789ABCDEF"[c % 16]};
    else
      result += char(c);
  }
  return result;
}

std::string frame_name(Index number) {
  const std::string digits = std::to_string(number);
  return std::string(6 - std::min<std::size_t>(6, digits.size()), '0') + digits + ".h5";
}

std::string stem_of(std::string path) {
  if (path.ends_with(".xdmf")) path.resize(path.size() - std::strlen(".xdmf"));
  const std::string name = std::filesystem::path(path).filename();
  if (name.empty() || name.front() == ' ' || name.find_first_of(":|") != std::string::npos)
    throw Error("cannot name a series '", path, "': XDMF needs a file name that has no ':' or '|' ",
                "and does not start with a space");
  check_name(name);
  return path;
}

class Writer final : public detail::SeriesWriter, Sink {
public:
  explicit Writer(const std::string& stem) : folder_(stem + ".frames"), index_(stem + ".xdmf") {
    Hdf5File::require(index_.path());
  }

  void check_folder() const override {
    const auto folder = std::filesystem::path(index_.path()).replace_filename(".");
    if (access(folder.c_str(), W_OK) != 0) detail::cannot_write(index_.path());
  }

  std::vector<Source> plan(Index number, double time, const Frame& frame) override {
    if (!std::isfinite(time)) throw Error("cannot write '", index_.path(), "' at the time ", time);
    number_ = number;
    time_ = time;
    pieces_.clear();
    jobs_.clear();
    meshes_.clear();
    for (const Piece& piece : frame.pieces()) plan_piece(piece);
    std::vector<Source> sources;
    sources.reserve(jobs_.size());
    for (const Job& job : jobs_) sources.push_back(*job.source);
    return sources;
  }

  void open() override {
    made_folder_ = mkdir(folder_.c_str(), 0777) == 0;
    if (!made_folder_ && errno != EEXIST) detail::cannot_write(index_.path());
    pending_.emplace(folder_ + '/' + frame_name(number_));
    file_ = Hdf5File::create(*pending_, time_);
    begin_array();
  }

  Sink& sink() override { return *this; }

  void end_array() override {
    const Job& job = jobs_.front();
    Dataset& data = *job.data;
    Index expected = data.shape.x * data.shape.y * data.shape.z;
    if (job.mesh) {
      received_ = expected = data.shape.x = rows_->size();
      if (job.role == Role::on_cells) expected = job.mesh->cell_count;
      if (job.role == Role::on_points) expected = job.mesh->points.shape.x;
    }
    if (received_ != expected)
      throw Error("cannot write '", data.path, "': it has ", received_, " values for ", expected,
                  job.role == Role::on_cells ? " cells" : " points");
    if (job.mesh) write_rows(data);
    if (job.role == Role::points && job.mesh->is_particles) write_vertices(*job.mesh);
    jobs_.pop_front();
    begin_array();
  }

  void commit() override {
    file_->close();
    // The index never lists a file that is missing, or that is another run's.
    if (!index_.is_started()) {
      index_.start_at(number_);
      remove_later_frames();
    }
    pending_->commit();
    try {
      index_.append(number_, time_, pieces_);
    } catch (const Error&) {
      unlink(pending_->path().c_str());
      throw;
    }
  }

  void close(bool committed) noexcept override {
    rows_.reset();
    file_.reset();
    pending_.reset();
    if (committed) {
      earlier_meshes_.swap(meshes_);
      earlier_pieces_.swap(pieces_);
    } else if (made_folder_) {
      rmdir(folder_.c_str());
    }
  }

private:
  enum class Role { points, cells, on_points, on_cells };
  /// One array to be streamed.
  struct Job {
    Role role;
    const Source* source;
    Dataset* data;
    MeshData* mesh; ///< null on a Lattice
  };
  struct KnownMesh {
    const void* identity;
    std::uint64_t revision;
    const MeshData* data;
  };

  Dataset dataset(const std::string& path, const Format& format) const {
    return {std::filesystem::path(folder_).filename() / frame_name(number_), path, format};
  }

  std::string unused_name(const std::string& wanted) const {
    check_name(wanted);
    std::string name = wanted;
    for (int copy = 2; std::ranges::count(pieces_, name, &PieceContents::name) != 0; ++copy)
      name = wanted + '_' + std::to_string(copy);
    return name;
  }

  void plan_piece(const Piece& piece) {
    const std::string name =
        unused_name(std::visit([](const auto& geometry) { return geometry.name; }, piece.geometry));
    const std::string group = '/' + hdf5_name(name);
    PieceContents& contents = pieces_.emplace_back(PieceContents{name, {}, {}});
    const auto* lattice = std::get_if<Lattice>(&piece.geometry);
    if (lattice)
      contents.geometry = *lattice;
    else
      plan_mesh(std::get<Mesh>(piece.geometry), group, contents.geometry.emplace<MeshData>());

    std::set<std::string> names;
    for (const bool on_cells : {true, false})
      for (const Array& array : on_cells ? piece.on_cells : piece.on_points) {
        check_name(array.name);
        if (!names.insert(array.name).second)
          throw Error("cannot write two fields named '", array.name, "' to '", index_.path(), "'");
        Dataset data = dataset(group + '/' + hdf5_name(array.name), array.format);
        if (lattice) {
          data.rank = lattice->dimensions;
          for (int axis = 0; axis < data.rank; ++axis)
            data.shape[axis] = lattice->cells[axis] + (on_cells ? 0 : 1);
        }
        contents.attributes.push_back({array.name, on_cells, data});
        jobs_.push_back({on_cells ? Role::on_cells : Role::on_points, &array.source,
                         &contents.attributes.back().data,
                         std::get_if<MeshData>(&contents.geometry)});
      }
  }

  void plan_mesh(const Mesh& mesh, const std::string& group, MeshData& data) {
    const std::size_t axes = mesh.points.format.components;
    if (axes != 2 && axes != 3) throw Error("points in output have 2 or 3 coordinates, not ", axes);
    meshes_.push_back({mesh.identity, mesh.revision, &data});
    for (const KnownMesh& known : earlier_meshes_)
      if (mesh.revision != 0 && known.revision == mesh.revision &&
          known.identity == mesh.identity) {
        data = *known.data;
        return;
      }
    data.points = dataset(group + ".points", mesh.points.format);
    data.cells = dataset(group + ".cells", Format::of<Index>());
    data.is_particles = !mesh.cells;
    jobs_.push_back({Role::points, &mesh.points.source, &data.points, &data});
    if (mesh.cells) jobs_.push_back({Role::cells, &mesh.cells, &data.cells, &data});
  }

  void begin_array() {
    received_ = 0;
    rows_.reset();
    if (jobs_.empty()) return;
    const Job& job = jobs_.front();
    if (job.mesh)
      rows_.emplace(folder_, job.data->format.size());
    else
      file_->begin_dataset(*job.data);
  }

  void box(const Box& box, ByteView rows) override {
    const Dataset& data = *jobs_.front().data;
    if (box.empty()) return;
    if (rows_ || !Box{{}, data.shape}.contains(box) ||
        rows.size() != box.volume() * data.format.size())
      throw Error(rows.size(), " bytes from ", box.lo, " to ", box.hi - ones, " do not fit '",
                  data.path, "'");
    file_->write(box, rows);
    received_ += box.volume();
  }

  void row(Index key, const void* row) override {
    if (!rows_) throw Error("'", jobs_.front().data->path, "' is on a lattice, so it takes boxes");
    rows_->add(key, row);
  }

  void cell(Index key, CellShape shape, std::span<const Index> nodes) override {
    const Job& job = jobs_.front();
    if (job.role != Role::cells) throw Error("'", job.data->path, "' takes no cells");
    const auto code = Index(shape), count = Index(nodes.size());
    row(key, &code);
    // XDMF's polyvertex and polyline state their length.
    if (shape == CellShape::point || shape == CellShape::line) row(key, &count);
    for (const Index& node : nodes) {
      if (node < 0 || node >= job.mesh->points.shape.x)
        throw Error("cannot write cell ", key, ": its node ", node, " is not among the ",
                    job.mesh->points.shape.x, " points");
      row(key, &node);
    }
    ++job.mesh->cell_count;
  }

  const std::string& folder() const override { return folder_; }

  void write_rows(const Dataset& data) {
    file_->begin_dataset(data);
    Index first = 0;
    rows_->drain([&](ByteView rows) {
      const Index last = first + Index(rows.size() / data.format.size());
      file_->write(Box::run(first, last), rows);
      first = last;
    });
  }

  /// Some readers show points only if each is a cell.
  void write_vertices(MeshData& mesh) {
    mesh.cells.shape.x = mesh.cell_count = mesh.points.shape.x;
    file_->begin_dataset(mesh.cells);
    constexpr Index batch = Index{1} << 16;
    for (Index first = 0; first < mesh.cell_count; first += batch) {
      std::vector<Index> numbers(std::min(batch, mesh.cell_count - first));
      std::iota(numbers.begin(), numbers.end(), first);
      file_->write(Box::run(first, first + Index(numbers.size())),
                   std::as_bytes(std::span(numbers)));
    }
  }

  void remove_later_frames() const {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder_, ignored)) {
      const std::string name = entry.path().filename();
      const Index number = std::atoll(name.c_str());
      if (number > number_ &&
          (name == frame_name(number) || name == frame_name(number) + ".partial"))
        unlink(entry.path().c_str());
    }
  }

  std::string folder_;
  XdmfIndex index_;
  std::deque<PieceContents> pieces_, earlier_pieces_;
  std::vector<KnownMesh> meshes_, earlier_meshes_; ///< they point into the pieces

  // The open frame.
  Index number_ = 0;
  double time_ = 0;
  std::deque<Job> jobs_; ///< the first is being streamed
  bool made_folder_ = false;
  std::optional<detail::PendingFile> pending_;
  std::unique_ptr<Hdf5File> file_;
  std::optional<detail::SortedRows> rows_;
  Index received_ = 0;
};

} // namespace
} // namespace hpcweave::output

std::unique_ptr<hpcweave::detail::SeriesWriter>
hpcweave::detail::SeriesWriter::make(const std::string& path) {
  return std::make_unique<output::Writer>(output::stem_of(path));
}
