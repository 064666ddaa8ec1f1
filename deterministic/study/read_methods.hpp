#pragma once

#include <ritzkit/common/study/entry.hpp>
#include <ritzkit/deterministic/domain/domain.hpp>
#include <ritzkit/deterministic/problem/methods.hpp>

#include <vector>

namespace ritzkit::dirichlet {

/// The methods under [dirichlet], in the order of the file.
[[nodiscard]] std::vector<Method> read_methods(const Entry& table, const Scope& scope,
                                               const Domain& domain);

}  // namespace ritzkit::dirichlet
