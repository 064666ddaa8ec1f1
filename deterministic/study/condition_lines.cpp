#include <ritzkit/deterministic/study/condition_lines.hpp>
#include <ritzkit/deterministic/study/domain_line.hpp>
#include <ritzkit/deterministic/study/equation_lines.hpp>
#include <ritzkit/deterministic/study/letters.hpp>
#include <ritzkit/deterministic/study/statement.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace ritzkit::dirichlet {
namespace {

/// What was typed for this part under a key such as "flux"; null if nothing was.
const Entry* typed_datum(const PosedProblem& problem, const AsTyped& typed, std::size_t part,
                         std::string_view key) {
  const Entry* boundary = typed.entries.find("boundary");
  if (!boundary || !boundary->is(Entry::Kind::table)) return nullptr;
  const auto names_the_part = [&](const Entry& each) {
    return find_part(problem.domain, each.key.value) == static_cast<int>(part);
  };
  const auto own = std::ranges::find_if(boundary->children, names_the_part);
  const Entry* condition = own == boundary->children.end() ? boundary->find("rest") : &*own;
  if (!condition) condition = boundary;
  return condition->is(Entry::Kind::table) ? condition->find(key) : nullptr;
}

Math standard_condition(const PosedProblem& problem, const AsTyped& typed, std::size_t part) {
  const Letters letters(problem, typed);
  if (const Entry* slope = typed_datum(problem, typed, part, "slope"))
    return letters.math("φ′ = ") + typeset_entry(*slope);
  const Condition& condition = problem.conditions[part];
  std::string left = "$k ∂φ/∂n";
  if (dimension(problem.domain) == 1) left = part == 0 ? "−$kφ′" : "$kφ′";
  const Math flux = or_too_long(readable(condition.value));
  const Math right =
      is_plainly(condition.value, 0) ? notation(" = 0") : letters.math(" = $h = ") + flux;
  if (is_plainly(condition.transfer, 0)) return letters.math(left) + right;
  return letters.math(left + " + $aφ") + right + letters.math("  with $a = ") +
         or_too_long(readable(condition.transfer));
}

/// Beside an equation or a functional, where k has no meaning yet.
Math condition_in_words(const PosedProblem& problem, const AsTyped& typed, std::size_t part) {
  const Entry* flux = typed_datum(problem, typed, part, "flux");
  const Entry* transfer = typed_datum(problem, typed, part, "transfer");
  const Letters letters(problem, typed);
  if (!flux && !transfer) return letters.math("φ") + words(" is free");
  const Math given = notation(" = ") + (flux ? typeset_entry(*flux) : notation("0"));
  if (!transfer) return words("flux") + given;
  return words("flux") + letters.math(" + $aφ") + given + letters.math("  with $a = ") +
         typeset_entry(*transfer);
}

/// Manufactured values that are 0 are shown as 0, unless a symbol may make them something else.
bool takes_exact_values(const PosedProblem& problem, const AsTyped& typed, const Formula& value) {
  if (!problem.exact) return false;
  if (is_manufactured(typed) && !typed.symbols.meanings.empty() && !value.location().source)
    return true;
  return value.id() == problem.exact->id() && !value.constant();
}

Math given_condition(const PosedProblem& problem, const AsTyped& typed, std::size_t part) {
  const Condition& condition = problem.conditions[part];
  const Math unknown = notation(renamed(problem, "φ"));
  if (condition.periodic) return unknown + words(" is periodic");
  if (condition.natural && !condition.clamped && !condition.supported) {
    return problem.typed || problem.equation ? condition_in_words(problem, typed, part)
                                             : standard_condition(problem, typed, part);
  }
  const bool manufactured = takes_exact_values(problem, typed, condition.value);
  const Math value =
      unknown + notation(" = ") +
      (manufactured ? notation(renamed(problem, "φ*")) : or_too_long(readable(condition.value)));
  if (condition.clamped) return value + words(" and no slope (clamped)");
  if (condition.supported) return value + words(" and no moment (supported)");
  return value;
}

Math place_of_parts(const PosedProblem& problem, const AsTyped& typed,
                    const std::vector<std::size_t>& chosen) {
  constexpr std::size_t most_named = 8;
  const std::vector<std::string> all = parts(problem.domain);
  if (chosen.size() == all.size()) return notation("  on ") + words("the whole boundary");
  if (dimension(problem.domain) == 1)
    return notation("  at x = ") + end_of(problem.domain, typed, chosen[0]);
  std::vector<std::string> names;
  for (const std::size_t part : chosen) names.push_back(all[part]);
  return notation("  on ") +
         words(names.size() <= most_named
                   ? listed(names)
                   : fmt::format("{} and {} more parts", names[0], names.size() - 1));
}

/// Parts for which `condition` gives nothing are left out.
std::vector<Math> grouped_by_condition(
    const PosedProblem& problem, const AsTyped& typed,
    const std::function<std::optional<Math>(std::size_t part)>& condition) {
  std::vector<std::pair<Math, std::vector<std::size_t>>> groups;
  for (std::size_t part = 0; part < problem.conditions.size(); ++part) {
    const std::optional<Math> equation = condition(part);
    if (!equation) continue;
    auto group =
        std::ranges::find(groups, equation->text, [](const auto& g) { return g.first.text; });
    if (group == groups.end()) group = groups.insert(group, {*equation, {}});
    group->second.push_back(part);
  }
  std::vector<Math> lines;
  for (const auto& [equation, on] : groups)
    lines.push_back(equation + place_of_parts(problem, typed, on));
  return lines;
}

}  // namespace

std::vector<Math> given_condition_lines(const PosedProblem& problem, const AsTyped& typed) {
  if (!problem.stated.empty()) return sorted_condition_lines(problem, typed);
  return grouped_by_condition(
      problem, typed, [&](std::size_t part) { return given_condition(problem, typed, part); });
}

std::vector<Math> natural_condition_lines(const PosedProblem& problem, const AsTyped& typed) {
  return grouped_by_condition(problem, typed, [&](std::size_t part) -> std::optional<Math> {
    const Condition& condition = problem.conditions[part];
    if (!condition.natural || condition.periodic) return std::nullopt;
    return standard_condition(problem, typed, part);
  });
}

bool has_transfer(const PosedProblem& problem) {
  return std::ranges::any_of(problem.conditions,
                             [](const Condition& each) { return !is_plainly(each.transfer, 0); });
}

bool has_flux(const PosedProblem& problem, const AsTyped& typed) {
  for (std::size_t part = 0; part < problem.conditions.size(); ++part) {
    const Condition& condition = problem.conditions[part];
    if (!condition.natural) continue;
    const Entry* slope = typed_datum(problem, typed, part, "slope");
    if (!is_plainly(condition.value, 0) || (slope && has_names(*slope))) return true;
  }
  return false;
}

std::vector<Math> load_lines(const PosedProblem& problem, const AsTyped& typed) {
  constexpr std::array point_names{"x", "(x, y)", "(x, y, z)"};
  const Letters letters(problem, typed);
  std::vector<Math> lines;
  const auto add = [&](const Math& value, const Math& place) {
    lines.push_back(
        words("point load ") + letters.math(fmt::format("$P_{{{}}} = ", lines.size() + 1)) + value +
        notation(fmt::format("  at {} = ", point_names[dimension(problem.domain) - 1])) + place);
  };
  if (const Entry* loads = typed.entries.find("loads")) {
    for (const Entry& load : loads->one_or_more())
      add(typeset_entry(load.at("value")), typeset_entry(load.at("at")));
    return lines;
  }
  for (const PointLoad& load : problem.loads) add(*readable(load.value), *readable(load.at));
  for (const PointSource& load : problem.point_sources)
    add(*readable(load.value), typeset_point(load.at));
  return lines;
}

}  // namespace ritzkit::dirichlet
