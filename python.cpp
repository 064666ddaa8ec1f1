#include <ritzkit/common/python/binding.hpp>

#include "built_in.hpp"

PYBIND11_MODULE(_core, module) {
  ritzkit::python::bind(module, ritzkit::built_in_kinds,
                        ritzkit::Examples(ritzkit::built_in_examples()));
}
