#include <ritzkit/common/study/data_file.hpp>
#include <ritzkit/stochastic/ising/study/kind.hpp>
#include <ritzkit/stochastic/ising/study/present.hpp>

#include <fmt/core.h>

#include <limits>
#include <numeric>

namespace ritzkit::ising {
namespace {

constexpr int no_limit = std::numeric_limits<int>::max();  // The library states the real ones.
constexpr int most_spins_with_iterates = 64 * 64;

/// A string is a file unless it is a formula; "J.csv" is none.
bool names_file(const Entry& entry) {
  if (!entry.is(Entry::Kind::text)) return false;
  const std::string extension = std::filesystem::path(entry.string).extension().string();
  return extension.size() > 3 && extension.find_first_of("0123456789") == std::string::npos;
}

Matrix read_rows(const Entry& list, const Scope& scope) {
  const Index size = std::ssize(list.items());
  Matrix matrix(size, size);
  for (Index i = 0; i < size; ++i) {
    const std::vector<double> row = list.items()[i].numbers(scope);
    if (std::ssize(row) != size) {
      list.items()[i].fail(fmt::format(
          "this row has {} numbers, but the matrix has {} rows. It must be square, like "
          "[[0, 1], [1, 0]].",
          row.size(), size));
    }
    matrix.row(i) = Eigen::Map<const Vector>(row.data(), size);
  }
  return matrix;
}

Method read_method(const Entry& table, const Scope& scope) {
  const Entry* named = table.find("label");
  const std::string label = named ? named->text().value : "";
  if (table.key.value == "exact") {
    table.allow({"label"});
    return Exact{label, table.key.location};
  }
  table.allow({"block", "solver", "iterations", "step", "label"});
  MeanField method{.solver = read_solver(table, scope), .label = label};
  if (const Entry* block = table.find("block")) {
    method.block = block->sizes(scope, 1, no_limit);
    method.location = block->location;
  }
  return method;
}

class IsingSide : public Side {
 public:
  explicit IsingSide(Request request) : request_(std::move(request)) {}

  void read(const Entry& table, const Scope& scope) override {
    table.allow({"lattice", "periodic", "beta", "coupling", "field", "mean_field", "exact"});
    read_problem(table, scope);
    methods_.clear();
    for (const Entry& member : table.members()) {
      if (member.key.value != "mean_field" && member.key.value != "exact") continue;
      for (const Entry& each : member.one_or_more()) methods_.push_back(read_method(each, scope));
    }
    check(problem_, methods_);
  }

  Comparison solve(const Monitor& monitor) override {
    if (methods_.empty()) methods_ = {MeanField{}};
    for (Method& method : methods_) {
      auto* mean_field = std::get_if<MeanField>(&method);
      if (!mean_field) continue;
      mean_field->start = before_;
      if (std::reduce(problem_.lattice.begin(), problem_.lattice.end(), 1, std::multiplies()) >
          most_spins_with_iterates)
        mean_field->solver.keep_iterates = false;
    }
    Comparison comparison = ising::solve(problem_, methods_, monitor);
    for (const Series& series : comparison.series) {
      if (const Array* m = series.rows.empty() ? nullptr : magnetisations(series.rows.back())) {
        before_ = *m;
      }
    }
    const Setting setting{problem_.lattice, problem_.coupling, problem_.field};
    only_beta_swept_ = only_beta_swept_ && setting == setting_.value_or(setting);
    setting_ = setting;
    return comparison;
  }

  Section present(const Comparison& comparison) override {
    return ising::present(problem_, comparison, request_.figures);
  }

  void conclude(Section& section) override {
    if (!request_.sweep || !request_.figures) return;
    add_sweep_figures(section, *request_.sweep, only_beta_swept_ ? &problem_ : nullptr);
  }

 private:
  struct Setting {
    std::vector<int> lattice;
    double coupling;
    std::vector<double> field;
    bool operator==(const Setting&) const = default;
  };

  /// The problem is checked as it grows, so that a message points at the key that spoilt it.
  void read_problem(const Entry& table, const Scope& scope) {
    problem_ = {.beta = 0, .location = table.key.location};
    if (const Entry* lattice = table.find("lattice")) {
      for (const Entry& side : lattice->one_or_more()) {
        problem_.lattice.push_back(side.integer(scope, 1, no_limit));
      }
      problem_.location = lattice->location;
    }
    if (const Entry* periodic = table.find("periodic")) problem_.periodic = periodic->boolean();
    if (const Entry* coupling = table.find("coupling")) read_coupling(*coupling, scope);
    check(problem_);
    const Entry& beta = table.at("beta");
    problem_.beta = beta.number(scope);
    problem_.location = beta.location;
    check(problem_);
    if (const Entry* field = table.find("field")) {
      problem_.field = field->numbers(scope);
      problem_.location = field->location;
    }
  }

  void read_coupling(const Entry& coupling, const Scope& scope) {
    if (names_file(coupling)) {
      if (file_.size() == 0) file_ = read_matrix(coupling.file(), coupling.location);
      problem_.couplings = file_;
    } else if (coupling.is(Entry::Kind::list)) {
      problem_.couplings = read_rows(coupling, scope);
    } else {
      problem_.coupling = coupling.number(scope);
      return;
    }
    problem_.location = coupling.location;
  }

  Request request_;
  Problem problem_;
  std::vector<Method> methods_;
  Matrix file_;   ///< Read once for a whole sweep.
  Array before_;  ///< The magnetisations at the swept value before.
  std::optional<Setting> setting_;
  bool only_beta_swept_ = true;
};

}  // namespace

ProblemKind kind() {
  return {"ising", [](const Request& request) { return std::make_unique<IsingSide>(request); }};
}

}  // namespace ritzkit::ising
