#include <ritzkit/common/formula/lexer.hpp>
#include <ritzkit/common/study/forward_side.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace ritzkit {
namespace {

struct SolutionSearch {
  const Scope& definitions;
  const SolutionNames& names;
  std::set<std::string> expanded;

  bool finds_in(const Syntax& node) {
    const bool is_call = node.kind == Syntax::Kind::call;
    if (is_call ? is_in_jet_of(names.unknown, node.text)
                : std::ranges::count(names.numbers, node.text) > 0)
      return true;
    const Syntax* definition = is_call ? nullptr : definitions.definition(node.text);
    if (definition && expanded.insert(node.text).second && finds_in(*definition)) return true;
    return std::ranges::any_of(node.arguments, [&](const Syntax& a) { return finds_in(a); });
  }
};

void refuse_unused_problem(const Entry& table, const SolutionNames& names) {
  const Entry* parameters = table.find("parameters");
  if (!parameters || names.undefined.empty()) return;
  for (const Entry& declaration : parameters->one_or_more()) {
    const std::vector<Token> tokens = tokenize(declaration.text());
    for (const Text& name : names.undefined) {
      if (std::ranges::count(tokens, name.value, &Token::text) == 0) continue;
      throw InputError(name.location,
                       fmt::format("\"{0}\" is a parameter of the model, but the model never uses "
                                   "the solution, which is called {1}. Add a line such as "
                                   "y ~ normal({1}(…), 0.01).",
                                   name.value, names.unknown));
    }
  }
}

}  // namespace

bool asks_for_solution(const Entry& tables, const Scope& definitions, const SolutionNames& names) {
  SolutionSearch search{definitions, names};
  for (const Entry& table : tables.one_or_more()) {
    const Entry *model = table.find("model"), *energy = table.find("energy");
    if (energy && search.finds_in(energy->syntax())) return true;
    if (!model) continue;
    for (const Statement& line : parse_statements(model->text())) {
      if (search.finds_in(line.right) || (line.random && search.finds_in(line.left))) return true;
    }
  }
  for (const Entry& table : tables.one_or_more()) refuse_unused_problem(table, names);
  return false;
}

}  // namespace ritzkit
