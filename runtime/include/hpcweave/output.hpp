/// Time series of any DSL's fields, as XDMF and HDF5 files that ParaView opens.
///
///   Series out("heat");      // heat.xdmf, and a file for each frame in heat.frames/
///   out.write(time, u, v);
///
/// The files are the same on any number of tasks, and no task holds a whole field. A frame appears
/// whole or not at all. docs/formats.md has the layout, and frame.hpp what a DSL must provide.
#pragma once

#include <hpcweave/frame.hpp>
#include <hpcweave/tasks.hpp>

namespace hpcweave {

struct SeriesOptions {
  /// VTK 9.7 has reversed the order of a prism's nodes. This writes that of earlier versions.
  bool prisms_for_old_vtk = false;
};

namespace detail {

/// The steps of writing one frame. Those marked "lead" are for the lead task alone.
class SeriesWriter {
public:
  static std::unique_ptr<SeriesWriter> make(const std::string& path, const SeriesOptions& options);
  virtual ~SeriesWriter() = default;

  virtual void check_folder() const = 0; ///< lead
  /// Checks the frame, and returns the sources that are to feed `sink`, in order.
  virtual std::vector<output::Source> plan(Index number, double time, const output::Frame&) = 0;
  virtual void open() = 0; ///< lead
  virtual output::Sink& sink() = 0;
  virtual void end_array() = 0; ///< lead
  virtual void commit() = 0;    ///< lead
  /// Ends the frame; one that was not committed leaves no trace.
  virtual void close(bool committed) noexcept = 0;
  /// In place of all those steps, for a frame that an earlier run wrote.
  virtual void skip(Index number, double time, const output::Frame&) = 0;
};

} // namespace detail

// Its members are templates so that only a program that uses them compiles them.
class Series {
public:
  /// Collective. `path` is that of the index, with or without ".xdmf"; throws if its folder cannot
  /// be written. Nothing is written until the first frame, which replaces any series of that name.
  template <class = void>
  explicit Series(const std::string& path, const SeriesOptions& options = {})
      : writer_(detail::SeriesWriter::make(path, options)) {
    once([&] { writer_->check_folder(); });
  }

  /// Collective. Adds a frame. If it throws, the earlier frames stay as they were.
  template <class... Fields> void write(double time, const Fields&... fields) {
    static_assert(sizeof...(fields) > 0, "Series::write takes a time and at least one field");
    output::Frame frame;
    (describe(frame, fields), ...);
    bool is_written = false;
    detail::write_output([&] {
      write_frame(time, frame);
      is_written = true;
    });
    if (!is_written) writer_->skip(frames_, time, frame);
    ++frames_;
  }

private:
  template <class = void> void write_frame(double time, const output::Frame& frame) {
    const std::vector<output::Source> sources = writer_->plan(frames_, time, frame);
    try {
      once([&] { writer_->open(); });
      for (const output::Source& source : sources) {
        source(writer_->sink());
        once([&] { writer_->end_array(); });
      }
      once([&] { writer_->commit(); });
    } catch (...) {
      writer_->close(false);
      throw;
    }
    writer_->close(true);
  }

  std::unique_ptr<detail::SeriesWriter> writer_;
  Index frames_ = 0;
};

} // namespace hpcweave
