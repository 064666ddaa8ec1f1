#include <ritzkit/common/python/binding.hpp>
#include <ritzkit/common/study/row_arrays.hpp>

#include <pybind11/stl.h>

namespace py = pybind11;

namespace ritzkit::python {
namespace {

template <class T>
py::bytearray copied(const T* items, Index count) {
  return {reinterpret_cast<const char*>(items), static_cast<std::size_t>(count) * sizeof(T)};
}

template <class Dense>
py::buffer_info buffer_of(Dense& dense) {
  constexpr Index step = sizeof(double);
  if constexpr (Dense::IsVectorAtCompileTime) return {dense.data(), dense.size()};
  return {dense.data(), {dense.rows(), dense.cols()}, {step, step * dense.rows()}};
}

/// NumPy sees its memory, with no copy made.
template <class Dense>
py::class_<Dense> bind_dense(py::module_& module, const char* name) {
  return py::class_<Dense>(module, name, py::buffer_protocol(), py::module_local())
      .def_buffer(&buffer_of<Dense>);
}

void bind_sparse(py::module_& module) {
  using Sparse = Eigen::SparseMatrix<double>;
  py::class_<Sparse>(module, "Sparse", py::module_local())
      .def_property_readonly("shape", [](const Sparse& a) { return std::pair(a.rows(), a.cols()); })
      .def("compressed_columns", [](Sparse& a) {
        a.makeCompressed();
        return py::make_tuple(copied(a.valuePtr(), a.nonZeros()),
                              copied(a.innerIndexPtr(), a.nonZeros()),
                              copied(a.outerIndexPtr(), a.cols() + 1));
      });
}

}  // namespace

void bind_arrays(py::module_& module) {
  bind_dense<Points>(module, "Points").def(py::init([](Index rows, Index columns) {
    return Points(rows, columns);
  }));
  bind_dense<Array>(module, "Array");
  bind_dense<Vector>(module, "Vector");
  bind_dense<Matrix>(module, "Matrix");
  bind_sparse(module);

  using Sample = RowArrays::Sample;
  py::class_<Sample>(module, "Sample")
      .def_readonly("names", &Sample::names)
      .def_readonly("values", &Sample::values)
      .def_readonly("chains", &Sample::chains);

  py::class_<RowArrays, std::shared_ptr<RowArrays>>(module, "RowArrays")
      .def("variables", &RowArrays::variables)
      .def("solution", &RowArrays::solution, WithoutLock())
      .def("density", &RowArrays::density, WithoutLock())
      .def("marginal", &RowArrays::marginal, WithoutLock())
      .def("draws", &RowArrays::draws, WithoutLock())
      .def("matrices", &RowArrays::matrices, WithoutLock());
}

}  // namespace ritzkit::python
