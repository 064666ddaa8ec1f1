#include <ritzkit/deterministic/forward/routines.hpp>

#include <map>
#include <set>
#include <utility>

namespace ritzkit::forward {
namespace {

/// 0 where the seed is, even if the derivative is not finite there.
Formula seeded(const Formula& seed, const Formula& slope) {
  return slope.constant() ? seed * slope : select(seed, seed * slope, 0);
}

bool is_within(const Input& input, Reach reach) {
  if (reach == Reach::test) return input.is_test();
  if (reach == Reach::parameters) return !input.is_jet();
  return input.kind != Input::test_jet;
}

class RoutineCompiler {
 public:
  RoutineCompiler(const Pattern& pattern, Layout& layout) : layout_(layout) {
    for (const auto& [name, input] : pattern.inputs) ports_[name] = {input};
  }

  Formula variable(const std::string& name, const Port& port) {
    ports_[name] = port;
    return Formula::variable(name);
  }

  void output(const Formula& f, const Port& port) {
    if (f.is(0)) return;
    formulas_.push_back(f);
    outputs_.push_back(port);
  }

  /// Of the outputs since the last one. It reads only what they need.
  Routine compile() {
    Routine routine{.outputs = std::exchange(outputs_, {}), .number = layout_.programs++};
    std::set<std::string> names;
    for (const Formula& node : nodes(formulas_)) {
      if (node.op() == Op::variable) names.insert(node.name());
    }
    for (const std::string& name : names) routine.inputs.push_back(ports_.at(name));
    routine.program = Program(std::exchange(formulas_, {}), {names.begin(), names.end()});
    return routine;
  }

 private:
  Layout& layout_;
  std::map<std::string, Port> ports_;
  std::vector<Formula> formulas_;
  std::vector<Port> outputs_;
};

}  // namespace

Routines::Routines(const Pattern& pattern, Layout& layout) {
  RoutineCompiler compiler(pattern, layout);
  const Input result{Input::result};
  const auto varies = [&](const std::string& name) {
    const auto found = pattern.inputs.find(name);
    return found != pattern.inputs.end() && found->second.kind != Input::datum;
  };
  compiler.output(pattern.f, {result});
  value = compiler.compile();

  const std::map<std::string, Formula> slopes = reverse_gradient(pattern.f, varies);
  std::vector<Formula> changes;
  for (const auto& [name, slope] : slopes) {
    const Input& input = pattern.inputs.at(name);
    if (input.kind == Input::test_jet) continue;  // A direction never moves V.
    changes.push_back(compiler.variable(name + "'", {input, &Workspace::tangent}) * slope);
  }
  const Formula change = balanced_sum(changes);
  compiler.output(change, {result, &Workspace::tangent});
  tangent = compiler.compile();

  const Formula seed = compiler.variable("seed", {result, &Workspace::adjoint});
  const Formula seed_change = compiler.variable("seed'", {result, &Workspace::second});
  std::map<std::string, Formula> slope_changes = reverse_gradient(change, varies);
  for (const Reach reach : {Reach::test, Reach::parameters, Reach::unknowns}) {
    for (const auto& [name, slope] : slopes) {
      const Input& input = pattern.inputs.at(name);
      if (is_within(input, reach))
        compiler.output(seeded(seed, slope), {input, &Workspace::adjoint});
    }
    adjoints_[static_cast<int>(reach)] = compiler.compile();
    for (const auto& [name, slope] : slopes) {
      const Input& input = pattern.inputs.at(name);
      if (!is_within(input, reach)) continue;
      compiler.output(seeded(seed_change, slope) + seeded(seed, slope_changes[name]),
                      {input, &Workspace::second});
    }
    seconds_[static_cast<int>(reach)] = compiler.compile();
  }

  for (const auto& [row_name, slope] : slopes) {
    const Input& row = pattern.inputs.at(row_name);
    if (row.kind != Input::test_jet) continue;
    for (const auto& [name, column] : pattern.inputs) {
      if (column.kind != Input::trial_jet) continue;
      const Formula entry = derivative(slope, name);
      if (entry.is(0)) continue;
      compiler.output(seed * entry, {column});
      matrix_rows.push_back(row.index);
    }
  }
  matrix = compiler.compile();
}

}  // namespace ritzkit::forward
