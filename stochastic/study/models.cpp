#include <ritzkit/common/report/digits.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/terms.hpp>
#include <ritzkit/stochastic/study/models.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

Value value_of(const std::optional<Measured>& x) { return x ? Value(x->value) : Value(); }
Value error_of(const std::optional<Measured>& x) { return x ? Value(x->error) : Value(); }

/// For each model, a line from `from` to `to` and a mark.
struct Bar {
  double from, to, mark;
};

Panel bars(const std::vector<Standing>& standings, Axis axis, Bar (*bar)(const Standing&)) {
  const Index count = std::ssize(standings);
  Panel panel{.x = std::move(axis)};
  Curve lines{"", Array::Constant(3 * count, NAN), Array::Constant(3 * count, NAN),
              Curve::Style::interval, 0};
  Curve marks{"", Array(count), Array(count), Curve::Style::points, 0};
  for (Index i = 0; i < count; ++i) {
    const auto [from, to, mark] = bar(standings[i]);
    panel.y.names.push_back(standings[i].label);
    marks.x(i) = mark;
    lines.y.segment(3 * i, 2) = marks.y(i) = place_of_name(i);
    lines.x.segment(3 * i, 2) << from, to;
  }
  panel.curves = {lines, marks};
  return panel;
}

Figure standings_figure(const std::vector<Standing>& standings) {
  const auto evidence = [](const Standing& s) {
    const auto [value, error] = *s.log_evidence;
    return Bar{value - error, value + error, value};
  };
  const auto probability = [](const Standing& s) {
    return Bar{0, s.probability->value, s.probability->value};
  };
  return {"evidence",
          "The evidence of each model, with its error on either side, and the probability that "
          "this gives it.",
          {bars(standings, {"ln Z"}, evidence),
           bars(standings, {"probability", false, Range{0, 1}}, probability)}};
}

std::string verdict(std::vector<Standing> standings) {
  std::ranges::stable_sort(standings, {}, [](const Standing& s) { return -s.log_evidence->value; });
  const Standing &first = standings[0], &second = standings[1];
  const auto [log_factor, error] = *second.log_bayes_factor;
  if (-log_factor <= error) {
    return fmt::format("The evidence of \"{}\" and of \"{}\" is the same to within its error.",
                       first.label, second.label);
  }
  constexpr double largest_written_out = 30;
  const std::string factor = -log_factor < largest_written_out
                                 ? significant_digits(std::exp(-log_factor), 3)
                                 : fmt::format("exp({:.4g})", -log_factor);
  return fmt::format(
      "With these priors the data favour \"{}\", by a Bayes factor of {} over \"{}\".", first.label,
      factor, second.label);
}

SectionAnswer answer_of_models(const std::vector<Standing>& standings) {
  if (!standings[0].probability) {
    return {.trust = SectionAnswer::Trust::doubtful,
            .verdict = "The evidence of some model is not known, so none has a probability."};
  }
  const auto evidence = [](const Standing& s) { return s.log_evidence->value; };
  const Standing& best = *std::ranges::max_element(standings, {}, evidence);
  SectionAnswer stated{
      .source = "By the evidence of each model, if all are equally probable beforehand.",
      .values = {{.name = "most probable model", .text = best.label}},
      .figure = "evidence",
      .trust = SectionAnswer::Trust::checked};
  for (const Standing& s : standings) {
    stated.values.push_back(
        {"P(" + s.label + ")", s.probability->value, s.probability->error, "estimated"});
  }
  if (standings.size() > 1)
    stated.verdict =
        verdict(standings) + " The errors follow from the estimated error of each ln Z.";
  return stated;
}

void define_model_terms(Section& section) {
  define_term(section, "Z",
              "The evidence: the integral of prior × likelihood over the parameters θ. Here each "
              "prior is scaled to have the integral 1.");
  define_term(section, "Bayes factor", "A model's evidence divided by that of the best model.");
  define_term(section, "probability",
              "Pᵢ or P(…), the probability of a model after the data, if one of these is true.");
}

}  // namespace

Value standings_record(const std::vector<Standing>& standings) {
  Value::List list;
  for (const Standing& s : standings) {
    list.emplace_back(Value::Record{{"label", s.label},
                                    {"log_evidence", value_of(s.log_evidence)},
                                    {"log_evidence_error", error_of(s.log_evidence)},
                                    {"log_bayes_factor", value_of(s.log_bayes_factor)},
                                    {"log_bayes_factor_error", error_of(s.log_bayes_factor)},
                                    {"probability", value_of(s.probability)},
                                    {"probability_error", error_of(s.probability)}});
  }
  return list;
}

void add_compared_evidence(const Standing& standing, SectionAnswer& stated) {
  constexpr double unnoticed = 1e-9;  // The integral of a whole prior is 1 but for round-off.
  const auto own = std::ranges::find(stated.values, "ln Z", &AnswerValue::name);
  if (own == stated.values.end() || !own->value || !standing.log_evidence) return;
  const auto [compared, error] = *standing.log_evidence;
  const double log_mass = *own->value - compared;
  if (std::abs(log_mass) <= unnoticed) return;
  own->name = "ln Z, prior as written";
  stated.values.push_back({"ln Z, as compared", compared, error, "estimated"});
  stated.source += fmt::format(
      " Where the model is defined, its prior as written has the integral {:.4g}; the comparison "
      "divides Z by that.",
      std::exp(log_mass));
}

Section present(const std::vector<Standing>& standings, bool figures) {
  constexpr auto scientific = Column::Notation::scientific;
  Section section{.title = "Comparison of the models",
                  .statement = {notation("Z = ∫ p(\"data\" | θ) p(θ) dθ,  P_i = Z_i / Σ_j Z_j")}};
  section.answer = answer_of_models(standings);
  define_model_terms(section);
  Table table{"evidence",
              "The evidence of each model. A difference of 3 in ln Z is a Bayes factor of 20",
              {{"model"},
               {"ln Z", 7},
               {"error of ln Z", 2, scientific},
               {"ln Bayes factor", 4},
               {"Bayes factor", 4},
               {"probability", 4},
               {"error of probability", 2, scientific}}};
  for (const Standing& s : standings) {
    const Value factor = s.log_bayes_factor ? Value(std::exp(s.log_bayes_factor->value)) : Value();
    table.rows.push_back({s.label, value_of(s.log_evidence), error_of(s.log_evidence),
                          value_of(s.log_bayes_factor), factor, value_of(s.probability),
                          error_of(s.probability)});
    table.columns[1].errors.push_back(error_of(s.log_evidence).number());
  }
  section.tables = {table};
  if (standings.size() == 1 || !standings[0].probability) return section;
  section.findings = {verdict(standings)};
  if (figures) section.figures = {standings_figure(standings)};
  return section;
}

void add_sweep_of_models(const Sweep& sweep,
                         const std::map<double, std::vector<Standing>>& standings, bool figures,
                         Section& section) {
  Table table{"sweep",
              "The models against " + sweep.name,
              {{sweep.name}, {"model"}, {"ln Z", 7}, {"probability", 4}}};
  Panel panel{.x = sweep_axis(sweep), .y = {"probability", false, Range{0, 1}}};
  const Array blank(standings.size());
  for (const Standing& s : standings.begin()->second)
    panel.curves.push_back({s.label, blank, blank, Curve::Style::marked});
  for (Index i = 0; const auto& [at, there] : standings) {
    for (auto curve = panel.curves.begin(); const Standing& s : there) {
      table.rows.push_back({at, s.label, value_of(s.log_evidence), value_of(s.probability)});
      curve->x(i) = at;
      curve->y(i) = value_of(s.probability).number();
      ++curve;
    }
    ++i;
  }
  section.tables.push_back(std::move(table));
  if (figures)
    section.figures.push_back(
        {"sweep", "The probability of each model." + sweep_axis_remark(sweep), {panel}});
  choose_picture(section, {"sweep"});
}

}  // namespace ritzkit::bayes
