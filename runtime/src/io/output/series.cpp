// Turns a Frame into one HDF5 file and an entry in the index.
#include "geometry.hpp"
#include "names.hpp"
#include "xdmf.hpp"
#include "xdmf_index.hpp"

#include <hpcweave/output.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <set>

namespace hpcweave::output {
namespace {

std::string frame_name(Index number) { return frame_stem(number) + ".h5"; }

bool is_frame_suffix(std::string_view suffix) { return suffix == ".h5" || suffix == ".h5.partial"; }

class Writer final : public detail::SeriesWriter, Sink {
public:
  Writer(const std::string& stem, const SeriesOptions& options)
      : options_(options), folder_(stem + ".frames"), index_(stem) {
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
    lattices_.clear();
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
    for (const auto& [lattice, geometry] : lattices_) write_geometry(*file_, lattice, *geometry);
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
    const bool has_vertices = job.role == Role::cells && job.mesh->cell_count == vertex_cells_;
    if (has_vertices) keep_only_nodes(*job.mesh);
    if (job.mesh && !was_written_earlier(data)) {
      data.file = dataset("", {}).file;
      data.path = job.path;
      has_vertices ? write_vertex_cells(data) : write_rows(data);
    }
    if (job.role == Role::points && job.mesh->is_particles) write_vertices(*file_, *job.mesh);
    if (data.is_split()) file_->add_components(data);
    jobs_.pop_front();
    begin_array();
  }

  void commit() override {
    file_->close();
    // The index never lists a file that is missing, or that is another run's.
    if (!index_.is_started()) {
      index_.start_at(number_);
      remove_frames(folder_, number_ + 1, is_frame_suffix);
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
      for (KnownMesh& mesh : meshes_) mesh.is_measured = true;
      remember_meshes();
    } else if (made_folder_) {
      rmdir(folder_.c_str());
    }
  }

  void skip(Index number, double time, const Frame& frame) override {
    plan(number, time, frame);
    remember_meshes();
  }

private:
  enum class Role { points, cells, on_points, on_cells };
  /// One array to be streamed.
  struct Job {
    Role role;
    const Source* source;
    Dataset* data;
    MeshData* mesh;   ///< null on a Lattice
    std::string path; ///< of `data`, if this frame holds it
  };
  struct KnownMesh {
    const void* identity;
    std::uint64_t revision;
    const MeshData* data;
    bool is_measured = false; ///< otherwise only skipped frames had it, and `data` lacks its sizes
  };

  void remember_meshes() {
    earlier_meshes_.swap(meshes_);
    earlier_pieces_.swap(pieces_);
  }

  /// Whether `data` belongs to a skipped frame, and the run that wrote that left it as it is now.
  bool was_written_earlier(const Dataset& data) const {
    return data.file != dataset("", {}).file &&
           refers_to(listed_frames(index_.path())[number_ - 1], data);
  }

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
    MeshData* mesh = lattice ? nullptr : &contents.geometry.emplace<MeshData>();
    if (mesh) {
      plan_mesh(std::get<Mesh>(piece.geometry), group, *mesh);
    } else {
      contents.geometry = geometry_of(*lattice, dataset(group, {}));
      lattices_.emplace_back(*lattice, &contents.geometry);
    }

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
                         &contents.attributes.back().data, mesh, data.path});
      }
  }

  void plan_mesh(const Mesh& mesh, const std::string& group, MeshData& data) {
    const std::size_t axes = mesh.points.format.components;
    if (axes != 2 && axes != 3) throw Error("points in output have 2 or 3 coordinates, not ", axes);
    meshes_.push_back({mesh.identity, mesh.revision, &data});
    data.points = dataset(group + ".points", mesh.points.format);
    data.cells = dataset(group + ".cells", Format::of<Index>());
    data.is_particles = !mesh.cells;
    if (data.is_particles) data.topology = MeshData::vertices;
    for (const KnownMesh& known : earlier_meshes_)
      if (mesh.revision != 0 && known.revision == mesh.revision &&
          known.identity == mesh.identity) {
        data = *known.data;
        meshes_.back().is_measured = known.is_measured;
      }
    if (meshes_.back().is_measured) return;
    jobs_.push_back({Role::points, &mesh.points.source, &data.points, &data, group + ".points"});
    if (mesh.cells)
      jobs_.push_back({Role::cells, &mesh.cells, &data.cells, &data, group + ".cells"});
  }

  void begin_array() {
    received_ = vertex_cells_ = 0;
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
    constexpr std::array mirrored{0, 2, 1, 3, 5, 4};
    const bool mirrors = shape == CellShape::prism && options_.prisms_for_old_vtk && count == 6;
    for (Index i = 0; i < count; ++i) {
      const Index& node = nodes[mirrors ? mirrored[i] : i];
      if (node < 0 || node >= job.mesh->points.shape.x)
        throw Error("cannot write cell ", key, ": its node ", node, " is not among the ",
                    job.mesh->points.shape.x, " points");
      row(key, &node);
    }
    ++job.mesh->cell_count;
    if (shape == CellShape::point && count == 1) ++vertex_cells_;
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

  /// meshio misreads vertices among mixed cells, so a mesh of nothing else keeps only their nodes.
  static void keep_only_nodes(MeshData& mesh) {
    mesh.topology = MeshData::vertices;
    mesh.cells.shape.x = mesh.cell_count;
    mesh.cells.is_table = true;
  }

  void write_vertex_cells(const Dataset& data) {
    file_->begin_dataset(data);
    Index seen = 0, written = 0;
    rows_->drain([&](ByteView rows) {
      std::vector<Index> nodes;
      for (ByteReader reader(rows); !reader.done();)
        if (const auto entry = reader.value<Index>(); ++seen % 3 == 0) nodes.push_back(entry);
      file_->write(Box::run(written, written + std::ssize(nodes)), std::as_bytes(std::span(nodes)));
      written += std::ssize(nodes);
    });
  }

  SeriesOptions options_;
  std::string folder_;
  XdmfIndex index_;
  std::deque<PieceContents> pieces_, earlier_pieces_;
  std::vector<KnownMesh> meshes_, earlier_meshes_; ///< they point into the pieces

  // The open frame.
  Index number_ = 0;
  double time_ = 0;
  std::vector<std::pair<Lattice, const PieceContents::Geometry*>> lattices_;
  std::deque<Job> jobs_; ///< the first is being streamed
  bool made_folder_ = false;
  std::optional<detail::PendingFile> pending_;
  std::unique_ptr<Hdf5File> file_;
  std::optional<detail::SortedRows> rows_;
  Index received_ = 0, vertex_cells_ = 0;
};

} // namespace
} // namespace hpcweave::output

std::unique_ptr<hpcweave::detail::SeriesWriter>
hpcweave::detail::SeriesWriter::make(const std::string& path, const SeriesOptions& options) {
  return std::make_unique<output::Writer>(output::series_stem(path), options);
}
