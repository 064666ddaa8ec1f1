#pragma once

#include <ritzkit/deterministic/domain/domain.hpp>

#include <filesystem>

namespace ritzkit::dirichlet {

/// Reads a Gmsh file. Throws InputError.
[[nodiscard]] Mesh read_mesh(const std::filesystem::path& file, const Location& named_at = {});

/// Whether this build has finite elements.
[[nodiscard]] bool fem_available();

}  // namespace ritzkit::dirichlet
