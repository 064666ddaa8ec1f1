#include <ritzkit/common/core/limits.hpp>
#include <ritzkit/common/study/method.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace ritzkit {

std::vector<const Entry*> method_tables(const Entry& problem,
                                        const std::vector<std::string>& names) {
  std::vector<const Entry*> tables;
  std::set<std::string> labels;
  for (const Entry& member : problem.members()) {
    if (std::ranges::count(names, member.key.value) == 0) continue;
    for (const Entry& table : member.one_or_more()) {
      tables.push_back(&table);
      const Entry* label = table.find("label");
      if (!label || labels.insert(label->text().value).second) continue;
      label->fail(
          fmt::format("the label \"{}\" is used twice. Give each series its own.", label->string));
    }
  }
  return tables;
}

SolverOptions read_solver(const Entry& method, const Scope& scope) {
  SolverOptions options;
  if (const Entry* solver = method.find("solver")) {
    options.solver =
        solver->choice({"newton", "descent"}) == "newton" ? Solver::newton : Solver::descent;
    options.keep_iterates = true;
  }
  if (const Entry* iterations = method.find("iterations")) {
    options.iterations = iterations->integer(scope, 0, limits::iterations);
    options.keep_iterates = true;
  }
  if (const Entry* step = method.find("step")) {
    options.step = step->positive(scope);
    options.keep_iterates = true;
  }
  return options;
}

std::vector<Formula> read_functions(const Entry& entry, const Scope& scope,
                                    const std::vector<int>& terms) {
  std::vector<Formula> functions;
  if (entry.is(Entry::Kind::list)) {
    for (const Entry& item : entry.items()) functions.push_back(item.formula(scope));
    if (functions.empty()) entry.fail("the list of functions is empty. Give one, or remove it.");
    return functions;
  }
  Scope with_index = scope;
  with_index.declare({"i", {}}, Formula::variable("i"), "the number of the function");
  const Formula general = entry.formula(with_index);
  if (!variables(general).contains("i")) return {general};
  if (terms.empty()) entry.fail("say how many of these functions to use, as in terms = \"1..4\".");
  const std::function<void(Syntax&, int)> number = [&](Syntax& syntax, int i) {
    if (syntax.kind == Syntax::Kind::name && syntax.text == "i") syntax = Formula(i).syntax();
    for (Syntax& argument : syntax.arguments) number(argument, i);
  };
  for (int i = 1; i <= terms.back(); ++i) {
    Syntax written = general.syntax();
    number(written, i);
    functions.push_back(substitute(general, {{"i", i}}).typed_as(written, entry.location));
  }
  return functions;
}

}  // namespace ritzkit
