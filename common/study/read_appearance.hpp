#pragma once

#include <ritzkit/common/report/appearance.hpp>
#include <ritzkit/common/study/entry.hpp>

#include <array>

namespace ritzkit {

/// The top-level tables of a study that say how its results look.
inline constexpr std::array appearance_keys{"figures", "tables", "units", "labels"};

/// Reads those tables of the study's `root`. Throws InputError.
[[nodiscard]] Appearance read_appearance(const Entry& root, const Scope& scope);

}  // namespace ritzkit
