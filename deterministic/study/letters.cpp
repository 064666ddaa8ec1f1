#include <ritzkit/deterministic/study/letters.hpp>

#include <algorithm>

namespace ritzkit::dirichlet {

Letters::Letters(const PosedProblem& problem, const AsTyped& typed)
    : unknown_(display_name(problem.unknown)) {
  std::set<std::string> taken{unknown_};
  for (const std::string& name : typed.names) taken.insert(display_name(name));

  // `data` is what the letter stands for. If that was typed as the letter itself, they agree.
  const auto choose = [&](char role, const std::vector<std::string>& choices, const Formula& data) {
    const auto is_free = [&](const std::string& letter) {
      return !taken.contains(letter) || display_name(data.text()) == letter;
    };
    const auto found = std::ranges::find_if(choices, is_free);
    letters_[role] = found == choices.end() ? choices.front() + "̂" : *found;
    taken.insert(letters_[role]);
  };
  const Formula density = problem.eigenproblem ? problem.eigenproblem->density : 1;
  choose('k', {"k", "κ", "p"}, problem.conductivity);
  choose('c', {"c", "q", "γ"}, problem.reaction);
  choose('f', {"f", "s", "g"}, problem.source);
  choose('r', {"ρ", "m", "w"}, density);
  choose('a', {"a", "α", "β"}, {});
  choose('h', {"h", "g", "η"}, {});
  choose('P', {"P", "Q", "W"}, {});
  if (is_plainly(problem.conductivity, 1)) letters_['k'].clear();
  if (is_plainly(density, 1)) letters_['r'].clear();
}

std::string Letters::text(std::string_view pattern) const {
  constexpr std::string_view phi = "φ";
  std::string result;
  while (!pattern.empty()) {
    if (pattern.starts_with('$')) {
      const std::string& letter = letters_.at(pattern[1]);
      result += letter;
      pattern.remove_prefix(2);
      if (letter.empty() && pattern.starts_with(' ')) pattern.remove_prefix(1);
    } else if (pattern.starts_with(phi)) {
      result += unknown_;
      pattern.remove_prefix(phi.size());
    } else {
      result += pattern.front();
      pattern.remove_prefix(1);
    }
  }
  return result;
}

bool is_plainly(const Formula& f, double value) { return f.is(value) && !has_names(f.syntax()); }

bool is_manufactured(const AsTyped& typed) {
  const Entry* manufactured = typed.entries.find("manufactured");
  return manufactured && manufactured->boolean();
}

bool has_manufactured_source(const PosedProblem& problem, const AsTyped& typed) {
  return is_manufactured(typed) && !typed.entries.find("source") && !problem.typed &&
         !problem.equation;
}

bool has_source(const PosedProblem& problem, const AsTyped& typed) {
  const bool may_vary = has_manufactured_source(problem, typed) && !typed.symbols.meanings.empty();
  return may_vary || !is_plainly(problem.source, 0);
}

}  // namespace ritzkit::dirichlet
