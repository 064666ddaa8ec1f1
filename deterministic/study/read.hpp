#pragma once

#include <ritzkit/common/study/entry.hpp>
#include <ritzkit/deterministic/dirichlet.hpp>

#include <filesystem>
#include <map>
#include <vector>

namespace ritzkit::dirichlet {

/// The meshes read so far, which a sweep does not read again.
using MeshFiles = std::map<std::filesystem::path, Mesh>;

/// The problem in a study's [dirichlet] table. Throws InputError.
[[nodiscard]] Problem read_problem(const Entry& table, const Scope& scope, MeshFiles& meshes);

/// Its methods, in the order of the file. Throws InputError.
[[nodiscard]] std::vector<Method> read_methods(const Entry& table, const Scope& scope,
                                               const Domain& domain);

}  // namespace ritzkit::dirichlet
