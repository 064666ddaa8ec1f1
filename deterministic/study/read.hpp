#pragma once

#include <ritzkit/common/study/study.hpp>
#include <ritzkit/deterministic/study/read_domain.hpp>
#include <ritzkit/deterministic/study/side.hpp>

namespace ritzkit::dirichlet {

/// Reads a study's table [dirichlet].
[[nodiscard]] ProblemKind kind();

/// The same table as plain data. Its formulas may have these `parameters`, such as "b" and "u[3]",
/// which the scope does not declare. A coordinate hides one of its name.
[[nodiscard]] Setup read_setup(const Entry& table, const Scope& definitions, MeshFiles& meshes,
                               const std::vector<std::string>& parameters = {});

/// The name that the table gives its unknown, from the statement alone.
[[nodiscard]] std::string read_unknown(const Entry& table, const Scope& definitions);

}  // namespace ritzkit::dirichlet
