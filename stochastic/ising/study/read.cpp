#include <ritzkit/common/data/data_file.hpp>
#include <ritzkit/common/study/method.hpp>
#include <ritzkit/stochastic/ising/study/read.hpp>
#include <ritzkit/stochastic/ising/study/side.hpp>

#include <fmt/format.h>

#include <limits>

namespace ritzkit::ising {
namespace {

constexpr int no_limit = std::numeric_limits<int>::max();  // The library states the real ones.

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

/// `file` is the matrix, if it has been read at an earlier value of a sweep.
void read_coupling(const Entry& coupling, const Scope& scope, Matrix& file, Problem& problem) {
  if (names_file(coupling)) {
    if (file.size() == 0) file = read_matrix(coupling.file(), coupling.location);
    problem.couplings = file;
  } else if (coupling.is(Entry::Kind::list)) {
    problem.couplings = read_rows(coupling, scope);
  } else {
    problem.coupling = coupling.number(scope);
    return;
  }
  problem.location = coupling.location;
}

/// The problem is checked as it grows, so that a message points at the key that spoilt it.
Problem read_problem(const Entry& table, const Scope& scope, Matrix& file) {
  table.allow({"lattice", "periodic", "beta", "coupling", "field", "mean_field", "exact"});
  Problem problem{.beta = 0, .location = table.key.location};
  if (const Entry* lattice = table.find("lattice")) {
    for (const Entry& side : lattice->one_or_more())
      problem.lattice.push_back(side.integer(scope, 1, no_limit));
    problem.location = lattice->location;
  }
  if (const Entry* periodic = table.find("periodic")) problem.periodic = periodic->boolean();
  if (const Entry* coupling = table.find("coupling"))
    read_coupling(*coupling, scope, file, problem);
  check(problem);
  const Entry& beta = table.at("beta");
  problem.beta = beta.number(scope);
  problem.location = beta.location;
  check(problem);
  if (const Entry* field = table.find("field")) {
    problem.field = field->numbers(scope);
    problem.location = field->location;
  }
  return problem;
}

Method read_method(const Entry& table, const Scope& scope) {
  if (table.key.value == "exact") {
    table.allow({"label"});
    return with_common_keys(Exact{}, table, scope);
  }
  table.allow({"block", "solver", "iterations", "step", "label"});
  MeanField method = with_common_keys(MeanField{}, table, scope);
  if (const Entry* block = table.find("block")) {
    method.block = block->sizes(scope, 1, no_limit);
    method.location = block->location;
  }
  return method;
}

}  // namespace

ProblemKind kind() {
  return {"ising", [](const Reader& read) {
            return side([read, file = Matrix()](double at) mutable {
              const auto [table, scope, symbols] = read(at);
              Setup setup{.problem = read_problem(table, scope, file),
                          .typed = AsTyped(table, scope, symbols,
                                           {"lattice", "beta", "coupling", "field"})};
              for (const Entry* entry : method_tables(table, {"mean_field", "exact"}))
                setup.methods.push_back(read_method(*entry, scope));
              return setup;
            });
          }};
}

}  // namespace ritzkit::ising
