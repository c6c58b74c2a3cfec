/// Gives the whole program hpcweave's maths functions, if any one of its units includes this. Envs
/// and Random do. Other programs get the C library's, as they would from their compiler alone.
#pragma once

// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak.
extern "C" [[gnu::weak, gnu::visibility("default")]] const bool hpcweave_maths_is_wanted = true;
