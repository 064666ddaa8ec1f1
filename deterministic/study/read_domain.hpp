#pragma once

#include <ritzkit/common/study/entry.hpp>
#include <ritzkit/deterministic/domain/domain.hpp>

#include <filesystem>
#include <map>

/// The domain of a study, and the data that are given on it.
namespace ritzkit::dirichlet {

/// The meshes read so far, which a sweep does not read again.
using MeshFiles = std::map<std::filesystem::path, Mesh>;

/// A domain that has passed its checks.
[[nodiscard]] Domain read_domain(const Entry& table, const Scope& scope, MeshFiles& meshes);

[[nodiscard]] Scope with_coordinates(Scope scope, const Domain& domain);

/// A coefficient or a source: a formula, or on a mesh a table by group. The scope has the
/// coordinates.
[[nodiscard]] Formula read_field(const Entry& entry, const Scope& scope, const Domain& domain);

/// How deep lists are nested at the start of an entry: 0 for a number, 2 for [[0, 1]].
[[nodiscard]] int depth(const Entry& entry);

}  // namespace ritzkit::dirichlet
