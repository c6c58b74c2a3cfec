/// The XDMF text that describes what a frame holds.
#pragma once

#include "contents.hpp"

namespace hpcweave::output {

inline constexpr std::string_view xdmf_start = R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="3.0">
<Domain>
)";

/// One member of a temporal collection.
std::string xdmf_of_frame(double time, const std::deque<PieceContents>& pieces);

// What can be told from such a text, or from one that an earlier run left in an index.

double time_of(const std::string& frame);
/// Whether the frame uses that very dataset, with that shape and type.
bool refers_to(const std::string& frame, const Dataset& data);
/// VTK's readers make one kind of data set for a whole series, and leave it empty in frames of
/// another. Frames with the same result here share a kind.
std::string kind_of(const std::string& frame);
/// The frame as a collection of pieces. All of those share a kind.
std::string as_collection(std::string frame);

/// A whole file with just that piece and no time, for a folder beside the index.
std::string xdmf_of_piece(const PieceContents& piece);

} // namespace hpcweave::output
