#include "readers.hpp"

#include <ritzkit/common/data/data_file.hpp>
#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/common/formula/typeset.hpp>
#include <ritzkit/common/study/entry.hpp>
#include <ritzkit/deterministic/equation/equation.hpp>
#include <ritzkit/deterministic/typed/conditions.hpp>
#include <ritzkit/deterministic/typed/read.hpp>
#include <ritzkit/stochastic/model/model.hpp>

#include <algorithm>
#include <stdexcept>

namespace ritzkit::fuzz {
namespace {

Text part_of(const Text& text, std::size_t from, std::size_t to) {
  return {text.value.substr(from, to - from), text.location.advanced(from)};
}

std::vector<Text> split(const Text& text, char mark) {
  std::vector<Text> parts;
  for (std::size_t from = 0; from <= text.value.size();) {
    const std::size_t to = std::min(text.value.find(mark, from), text.value.size());
    parts.push_back(part_of(text, from, to));
    from = to + 1;
  }
  return parts;
}

bool is_indented(const Text& text) { return text.value.starts_with(' '); }

/// On the unit interval or square, with a number `q` and a field `k` defined.
dirichlet::Problem problem_in(int dimension) {
  static const Syntax number = parse("2"), field = parse("1 + x");
  dirichlet::Problem problem{.domain = dirichlet::Box{{std::size_t(dimension), {0, 1}}}};
  for (const std::string& name : coordinates(problem.domain))
    problem.definitions.declare({name, {}}, Formula::variable(name), "a coordinate");
  problem.definitions.define({"q", {}}, number);
  problem.definitions.define({"k", {}}, field);
  return problem;
}

/// The first steps of `dirichlet::pose`.
dirichlet::PosedProblem with_unknown(const dirichlet::Problem& problem) {
  dirichlet::PosedProblem posed;
  posed.domain = problem.domain;
  posed.conductivity = problem.conductivity;
  posed.unknown = unknown_name(problem);
  return posed;
}

/// What a model can refer to: measurements, counts, groups, a number, weights and a matrix.
const std::vector<bayes::Observed>& observations() {
  using bayes::Observed;
  static const std::vector<Observed> all{
      {"x", {0.5, -1, 2}}, {"y", {1.5, 0.25, 3}},
      {"k", {1, 2, 1}},    Observed::groups("g", {"a", "b", "a"}),
      {"n", 4.0},          Observed::matrix("S", Matrix::Identity(3, 3))};
  return all;
}

}  // namespace

void formula(const Text& text) {
  const Syntax syntax = parse(text);
  (void)typeset(syntax);
  const std::string printed = to_text(syntax);
  try {
    if (to_text(parse(printed)) != printed) throw std::logic_error("it reads back as another");
  } catch (const InputError& error) {
    throw std::logic_error(error.what());
  }
  const Formula f = text.value;
  (void)Program({f, derivative(f, "x")}, {"x", "y"})(Points::Constant(1, 2, 0.5));
}

void functional(const Text& text) {
  dirichlet::Problem problem = problem_in(is_indented(text) ? 2 : 1);
  problem.functional = text;
  (void)typeset(read_typed(problem, with_unknown(problem)).syntax);
}

void equation(const Text& text) {
  dirichlet::Problem problem = problem_in(is_indented(text) ? 2 : 1);
  problem.equation = text;
  if (text.value.find("lambda") != std::string::npos) problem.eigenvalue = "lambda";
  dirichlet::PosedProblem posed = with_unknown(problem);
  read_equation(problem, posed);
  (void)typeset(posed.equation->left);
}

void conditions(const Text& text) {
  dirichlet::Problem problem = problem_in(1);
  problem.conditions = split(text, '\n');
  dirichlet::PosedProblem posed = with_unknown(problem);
  if (is_indented(text)) posed.equation = {.order = 4};
  posed.stated = read_conditions(problem, posed);
  posed.conditions = end_conditions(posed);
  restrain(posed);
}

void model(const Text& text) {
  const std::size_t end = std::min(text.value.find('\n'), text.value.size());
  (void)bayes::pose({.parameters = split(part_of(text, 0, end), ';'),
                     .data = observations(),
                     .model = part_of(text, end, text.value.size())});
}

void data(const Text& text) {
  if (text.value.find('\n') == std::string::npos) {
    (void)Entry{Entry::Kind::text, "degree", text.location, 0, text.value}.sizes({}, 0, 100'000);
    return;
  }
  const DataFile file(text.location.source);
  for (const std::string& header : file.headers()) {
    if (const std::optional<int> index = file.find(header)) (void)file.column(*index);
  }
}

}  // namespace ritzkit::fuzz
