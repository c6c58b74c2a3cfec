/// The names that programs on every DSL share. A DSL's namespace takes them in with
/// `using namespace hpcweave::vocabulary`, so that a program needs no other.
#pragma once

#include <hpcweave/arrays.hpp>
#include <hpcweave/error.hpp>
#include <hpcweave/options.hpp>
#include <hpcweave/output.hpp>
#include <hpcweave/picture.hpp>
#include <hpcweave/progress.hpp>
#include <hpcweave/random.hpp>
#include <hpcweave/reduction.hpp>
#include <hpcweave/target.hpp>
#include <hpcweave/tasks.hpp>
#include <hpcweave/vec.hpp>

namespace hpcweave::vocabulary {

using hpcweave::at_least;
using hpcweave::Error;
using hpcweave::FrameOptions;
using hpcweave::Hdf5Options;
using hpcweave::Index;
using hpcweave::Max;
using hpcweave::Min;
using hpcweave::NpyOptions;
using hpcweave::once;
using hpcweave::one_of;
using hpcweave::parse_options;
using hpcweave::PictureOptions;
using hpcweave::positive;
using hpcweave::Progress;
using hpcweave::progress;
using hpcweave::Random;
using hpcweave::RawOptions;
using hpcweave::read_frame;
using hpcweave::read_hdf5;
using hpcweave::read_npy;
using hpcweave::read_raw;
using hpcweave::required;
using hpcweave::Series;
using hpcweave::SeriesOptions;
using hpcweave::Sum;
using hpcweave::Target;
using hpcweave::Vec;
using hpcweave::Vec2;
using hpcweave::Vec3;
using hpcweave::write_npy;

} // namespace hpcweave::vocabulary
