#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/problem/parameters.hpp>
#include <ritzkit/deterministic/study/inverse.hpp>
#include <ritzkit/deterministic/study/seams.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace ritzkit::dirichlet {
namespace {

/// What is known at one swept value.
struct Stage {
  Setup setup;
  bool has_parameters = false;
  std::optional<Inferred> inferred;
};
using Stages = std::map<double, Stage>;

/// The bases that were named have been checked against the noise, so this solve needs no reference.
Setup at_posterior_mean(const Stage& stage) {
  if (!stage.has_parameters) return stage.setup;
  const std::vector<std::string>& names = stage.inferred->problem->parameters;
  Setup setup{at_parameters(stage.setup.problem, names, stage.inferred->centre),
              at_parameters(stage.setup.methods, names, stage.inferred->centre), stage.setup.typed};
  if (!setup.methods.empty()) setup.problem.reference = false;
  return setup;
}

const TrialFunction* best_solution(const Comparison& comparison) {
  if (!comparison.best) return nullptr;
  return comparison.best_row()->trial.get();
}

void outline_materials(const Stage& stage, std::vector<Figure>& figures) {
  if (dimension(stage.setup.problem.domain) == 1) return;
  const Curve seams = seam_lines(pose(at_posterior_mean(stage).problem));
  for (Figure& figure : figures) {
    for (Panel& panel : figure.panels) panel.curves.insert(panel.curves.begin(), seams);
  }
}

/// The outputs alone. The solver's errors are left out: they would pass for the posterior's spread.
SectionAnswer outputs_at_mean(const Problem& problem, const SectionAnswer& whole) {
  SectionAnswer stated;
  for (const Output& output : problem.outputs) {
    const auto found = std::ranges::find(whole.values, output.name, &AnswerValue::name);
    if (found == whole.values.end()) continue;
    stated.values.push_back(
        found->value ? AnswerValue{found->name, found->value, {}, "not estimated"} : *found);
  }
  if (stated.values.empty()) return stated;
  stated.source = fmt::format(
      "The outputs at the posterior mean of the parameters. For an output's own posterior mean and "
      "sd, add a line such as \"posterior_{0} = {0}\" to the model.",
      stated.values[0].name);
  return stated;
}

void add_fields_of(const Stage& stage, const Comparison& comparison, const Request& request,
                   Section& section) {
  section.title = "Forward problem, at the posterior mean";
  section.answer = outputs_at_mean(stage.setup.problem, section.answer);
  if (!request.figures) return;
  std::vector<Figure> fields =
      field_figures(stage.setup.problem, *stage.inferred, best_solution(comparison));
  outline_materials(stage, fields);
  if (!fields.empty()) section.answer.figure = fields[0].name;
  section.figures.insert(section.figures.begin(), fields.begin(), fields.end());
}

/// It can be posed only when the model has been solved.
Case late_case(const std::shared_ptr<Stages>& stages, const Side& plain, double at,
               const Request& request) {
  const auto posed = std::make_shared<std::optional<Case>>();
  return {.solve =
              [=](const Monitor& monitor) {
                const Stage& stage = stages->at(at);
                if (stage.has_parameters && !stage.inferred) return Comparison();
                *posed = plain.pose(at, request);
                return (*posed)->solve(monitor);
              },
          .present =
              [=](const Comparison& comparison) {
                if (!*posed) {
                  return Section{.title = "Forward problem",
                                 .findings = {"There is no posterior at which to show it."}};
                }
                Section section = (*posed)->present(comparison);
                if (const Stage& stage = stages->at(at); stage.has_parameters)
                  add_fields_of(stage, comparison, request, section);
                return section;
              },
          .remember =
              [=](const Comparison& comparison, const std::string& where) {
                if (*posed) (*posed)->remember(comparison, where);
              },
          .arrays = [=](const Row& row) { return (*posed)->arrays(row); }};
}

}  // namespace

ForwardSide forward_side(std::function<Setup(double, const std::vector<std::string>&)> setup) {
  const auto stages = std::make_shared<Stages>();
  const Side plain = side([stages](double at) { return at_posterior_mean(stages->at(at)); });
  const auto pose = [stages, setup = std::move(setup)](double at,
                                                       const std::vector<std::string>& names) {
    Setup given = setup(at, names);
    auto forward = forward_problem(given.problem, names, given.methods);
    // Of several models, the first one's is shown.
    stages->try_emplace(at, Stage{std::move(given), !forward->parameters.empty()});
    return forward;
  };
  const auto learn = [stages](double at, Inferred inferred) {
    stages->at(at).inferred = std::move(inferred);
  };
  const auto pose_late = [stages, plain](double at, const Request& request) {
    return late_case(stages, plain, at, request);
  };
  return {pose, learn, {plain.key, pose_late, plain.conclude}};
}

}  // namespace ritzkit::dirichlet
