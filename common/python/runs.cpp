#include <ritzkit/common/core/files.hpp>
#include <ritzkit/common/python/binding.hpp>
#include <ritzkit/common/report/illustrations.hpp>
#include <ritzkit/common/report/report.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/study/keep.hpp>
#include <ritzkit/common/study/run.hpp>

#include <pybind11/stl.h>

#include <algorithm>

namespace py = pybind11;

namespace ritzkit::python {
namespace {

using Strings = std::vector<std::string>;

struct ReadStudy {
  Study study;
  std::shared_ptr<const TemporaryFolder> unpacked;
};

struct Solved {
  Results results;
  std::shared_ptr<const std::vector<KeptCase>> cases;
  std::vector<InputError> mistakes;  ///< The settings that fit no figure or table.
};

std::vector<InputError> unfit_settings(const Results& results, bool figures) {
  std::vector<InputError> all;
  if (figures && !results.appearance.figures.empty())
    all = illustrate(results, TemporaryFolder().path(), {}).mistakes;
  for (const InputError& mistake : unknown_columns(results, results.appearance))
    all.push_back(mistake);
  return all;
}

std::vector<Side> stoppable_sides(const ReadStudy& read, const std::stop_source& stop) {
  std::vector<Side> sides = read.study.sides();
  for (Side& side : sides) side = stoppable(std::move(side), stop.get_token());
  return sides;
}

void check_study(const ReadStudy& read, const std::stop_source& stop) {
  const Run posed(read.study.outline(), stoppable_sides(read, stop));
}

Solved solve_study(const ReadStudy& read, const std::stop_source& stop, bool figures, bool fields,
                   std::uint64_t seed, bool keep) {
  const auto cases = std::make_shared<std::vector<KeptCase>>();
  std::vector<Side> sides = stoppable_sides(read, stop);
  if (keep) {
    for (Side& side : sides) side = keeping(std::move(side), cases);
  }
  const Request request{.figures = figures, .fields = fields, .seed = seed};
  Solved solved{Run(read.study.outline(), std::move(sides), request).solve(), cases};
  solved.mistakes = unfit_settings(solved.results, figures);
  return solved;
}

std::vector<py::bytes> mistakes_of(const Solved& solved) {
  std::vector<py::bytes> messages;
  for (const InputError& mistake : solved.mistakes) messages.emplace_back(message_of(mistake));
  return messages;
}

/// Returns the notes that writing has added.
Strings write_solved(const Solved& solved, const std::string& folder, const Strings& formats) {
  Results results = solved.results;
  const Written written = write_report(results, folder, formats);
  if (!written.mistakes.empty()) {
    const InputError& first = written.mistakes.front();
    throw InputError(first.location(),
                     first.message() + " The results are written, without this setting.");
  }
  return {results.notes.begin() + std::ssize(solved.results.notes), results.notes.end()};
}

const KeptCase* find_case(const Solved& solved, const std::string& key, double at) {
  const auto found = std::ranges::find_if(
      *solved.cases, [&](const KeptCase& kept) { return kept.key == key && kept.at == at; });
  return found == solved.cases->end() ? nullptr : &*found;
}

/// The label of its series, and its place there.
std::optional<std::pair<std::string, std::size_t>> best_row(const KeptCase& kept) {
  if (!kept.best) return std::nullopt;
  return std::pair(kept.series[kept.best->series].label, kept.best->row);
}

/// pybind11 holds nothing as const, but every member that Python can call is.
std::shared_ptr<RowArrays> row_arrays(const KeptCase& kept, const std::string& label,
                                      std::size_t row) {
  const auto series = std::ranges::find(kept.series, label, &KeptCase::Rows::label);
  if (series == kept.series.end()) return nullptr;
  return std::const_pointer_cast<RowArrays>(series->arrays.at(row));
}

/// For each section that compares others, their keys.
std::map<std::string, Strings> compared(const Solved& solved) {
  std::map<std::string, Strings> members;
  for (const Section& section : solved.results.sections) {
    if (!section.members.empty()) members[section.key] = section.members;
  }
  return members;
}

std::string in_brief(const Results& results) {
  return work_to_terminal(results, Length::brief) + '\n' + answers_to_terminal(results);
}

template <class Render>
auto rendered_by(Render render) {
  return [render](const Solved& solved) {
    std::string text;
    {
      const py::gil_scoped_release others_may_run;
      text = render(solved.results);
    }
    return py::bytes(text);
  };
}

void bind_solved(py::module_& module) {
  py::class_<KeptCase>(module, "Case").def("best", &best_row).def("arrays", &row_arrays);
  py::class_<Solved>(module, "Solved")
      .def("json", rendered_by([](const Results& r) { return to_json(r); }))
      .def("tables", rendered_by([](const Results& r) { return to_terminal(r); }))
      .def("brief", rendered_by(in_brief))
      .def("html", rendered_by([](const Results& r) { return to_notebook(r); }))
      .def("succeeded", [](const Solved& solved) { return succeeded(solved.results); })
      .def("mistakes", &mistakes_of)
      .def("compared", &compared)
      .def("case", &find_case, py::return_value_policy::reference_internal)
      .def("write", &write_solved, WithoutLock());
}

void bind_examples(py::module_& module, const Examples& examples) {
  module.def("example_names", [examples] { return examples.names(); });
  module.def("example_title", [examples](const std::string& name) { return examples.title(name); });
  module.def("example_text",
             [examples](const std::string& name) { return std::string(examples.at(name).text); });
}

}  // namespace

void bind_runs(py::module_& module, const Kinds& kinds, const Examples& examples) {
  const auto open = [kinds, examples](const std::string& name, const Strings& settings) {
    const OpenStudy opened = examples.open(name);
    return ReadStudy{Study(opened.source, kinds(), settings), opened.unpacked};
  };
  const auto from_text = [kinds](const std::string& text, const Strings& settings) {
    return ReadStudy{Study(std::make_shared<Source>(Source{"study", text}), kinds(), settings)};
  };
  const auto from_entry = [kinds](const Entry& root, const Strings& settings) {
    return ReadStudy{Study(root, "study", kinds(), settings)};
  };

  py::class_<std::stop_source>(module, "Stop", py::module_local())
      .def(py::init<>())
      .def("request", [](std::stop_source& stop) { stop.request_stop(); });
  py::class_<ReadStudy>(module, "Study")
      .def_static("open", open, WithoutLock())
      .def_static("from_text", from_text, WithoutLock())
      .def_static("from_entry", from_entry, WithoutLock())
      .def("check", &check_study, WithoutLock())
      .def("solve", &solve_study, WithoutLock());
  bind_solved(module);
  bind_examples(module, examples);
  module.def("limit_threads", &limit_threads);
  module.attr("version") = RITZKIT_VERSION;
}

}  // namespace ritzkit::python
