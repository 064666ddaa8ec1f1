#include <ritzkit/common/python/binding.hpp>

#include <pybind11/stl.h>

namespace py = pybind11;

namespace ritzkit::python {
namespace {

using Names = std::vector<std::string>;

/// Each value is a source of its own, named by the keys that lead to it: "bayes.data.y".
Entry entry_at(Entry::Kind kind, const std::string& path, const std::string& key,
               const std::string& text = "") {
  const Location place{std::make_shared<Source>(Source{path})};
  const Location inside =
      text.empty() ? place : Location{std::make_shared<Source>(Source{path, text})};
  return {.kind = kind, .key = {key, place}, .location = inside, .string = text};
}

template <Entry::Kind kind>
Entry with_value(const std::string& path, const std::string& key, double value) {
  Entry entry = entry_at(kind, path, key);
  entry.value = value;
  return entry;
}

template <Entry::Kind kind>
Entry with_children(const std::string& path, const std::string& key, std::vector<Entry> children) {
  Entry entry = entry_at(kind, path, key);
  entry.children = std::move(children);
  return entry;
}

Entry text_entry(const std::string& path, const std::string& key, const std::string& text) {
  return entry_at(Entry::Kind::text, path, key, text);
}

Entry array_entry(const std::string& path, const std::string& key, const DataColumn& column,
                  Index matrix_columns) {
  Entry entry = entry_at(Entry::Kind::list, path, key);
  entry.column = std::make_shared<DataColumn>(column);
  entry.matrix_columns = matrix_columns;
  return entry;
}

Entry frame_entry(const std::string& path, const std::string& key, Names headers,
                  std::vector<DataColumn> columns) {
  Entry entry = entry_at(Entry::Kind::table, path, key);
  entry.frame = std::make_shared<DataFile>(path, std::move(headers), std::move(columns));
  return entry;
}

}  // namespace

void bind_entries(py::module_& module) {
  py::class_<DataColumn>(module, "Column").def(py::init([](const Points& values, Names groups) {
    return DataColumn{Array::Map(values.data(), values.size()), std::move(groups)};
  }));

  using Kind = Entry::Kind;
  py::class_<Entry>(module, "Entry")
      .def_static("boolean", &with_value<Kind::boolean>)
      .def_static("number", &with_value<Kind::number>)
      .def_static("text", &text_entry)
      .def_static("items", &with_children<Kind::list>)
      .def_static("table", &with_children<Kind::table>)
      .def_static("array", &array_entry)
      .def_static("frame", &frame_entry);
}

}  // namespace ritzkit::python
