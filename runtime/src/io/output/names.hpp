/// What the files and datasets of a series are called.
#pragma once

#include <hpcweave/geometry.hpp>

#include <string>

namespace hpcweave::output {

/// Throws unless XML can hold `name`: UTF-8 without control characters, and not empty.
void check_name(const std::string& name);

/// HDF5 gives '/' and '.' a meaning, and XDMF ':' and white space, so these are escaped.
std::string hdf5_name(const std::string& name);

/// Six digits or more, with which the names of a frame's files start.
std::string frame_stem(Index number);

/// `path` without ".xdmf". Throws if XDMF could not refer to files of that name.
std::string series_stem(std::string path);

/// Removes the files of the frames from `first` on, if what follows the number `is_ours`.
void remove_frames(const std::string& folder, Index first, bool (*is_ours)(std::string_view));

} // namespace hpcweave::output
