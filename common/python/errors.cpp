#include <ritzkit/common/python/binding.hpp>

#include <system_error>

namespace py = pybind11;

namespace ritzkit::python {
namespace {

/// A message may quote a file's name, which can be any bytes.
py::object decoded(const std::string& text) {
  return py::bytes(text).attr("decode")("utf-8", "replace");
}

void raise_ours(const char* type, const std::string& message) {
  PyErr_SetObject(py::module_::import("ritzkit._errors").attr(type).ptr(), decoded(message).ptr());
}

}  // namespace

/// A value in a dict has a key, but only a string has a text to point into.
std::string message_of(const InputError& error) {
  const std::shared_ptr<const Source>& source = error.location().source;
  if (!source || !source->text.empty()) return error.what();
  return source->name + ": " + error.message();
}

void bind_errors() {
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(std::move(thrown));
    } catch (const InputError& error) {
      raise_ours("InputError", message_of(error));
    } catch (const SolveError& error) {
      raise_ours("SolveError", error.what());
    } catch (const std::system_error& error) {
      PyErr_SetObject(PyExc_OSError,
                      py::make_tuple(error.code().value(), decoded(error.what())).ptr());
    }
  });
}

}  // namespace ritzkit::python
