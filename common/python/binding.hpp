#pragma once

#include <ritzkit/common/study/examples.hpp>
#include <ritzkit/common/study/study.hpp>

#include <pybind11/pybind11.h>

#include <functional>
#include <vector>

/// The module `ritzkit._core`, which the package beside this file wraps. `ritzkit/_core.pyi` says
/// what is in it. Arrays cross by the buffer protocol, so one build serves any version of NumPy.
namespace ritzkit::python {

using Kinds = std::function<std::vector<ProblemKind>()>;

void bind_errors();
void bind_arrays(pybind11::module_& module);
void bind_entries(pybind11::module_& module);
void bind_runs(pybind11::module_& module, const Kinds& kinds, const Examples& examples);

/// For work that may take long, and touches no Python object.
using WithoutLock = pybind11::call_guard<pybind11::gil_scoped_release>;

inline void bind(pybind11::module_& module, const Kinds& kinds, const Examples& examples) {
  bind_errors();
  bind_arrays(module);
  bind_entries(module);
  bind_runs(module, kinds, examples);
}

/// The place or the key, and then the message.
[[nodiscard]] std::string message_of(const InputError& error);

}  // namespace ritzkit::python
