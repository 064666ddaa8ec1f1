#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/terms.hpp>
#include <ritzkit/stochastic/families/diagnostics.hpp>
#include <ritzkit/stochastic/study/estimates.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace ritzkit::bayes {
namespace {

constexpr std::size_t most_estimate_rows = 48;  ///< About a page.

/// One method's estimates, by name.
struct Opinion {
  std::string method;  ///< As the study names it, which programs look for in the files.
  std::string title;   ///< For a legend.
  int look = 0;
  std::map<std::string_view, const Estimate*> estimates;
  const Row* row = nullptr;
  bool best = false;

  Opinion(const Series& series, const Estimates& all, const Row& source)
      : method(series.label + (source.converged ? "" : " (not converged)")),
        title(title_with_state(series, source)),
        row(&source) {
    for (const Estimate& estimate : all) estimates.emplace(estimate.name, &estimate);
  }
};

std::vector<Opinion> opinions_of(const Comparison& comparison) {
  std::vector<Opinion> opinions;
  for (std::size_t i = 0; i < comparison.series.size(); ++i) {
    const Series& series = comparison.series[i];
    if (series.rows.empty()) continue;
    const Row& row = series.rows.back();
    opinions.emplace_back(series, diagnostics(row).estimates, row);
    opinions.back().look = static_cast<int>(i);
    opinions.back().best = i == comparison.best->series;
  }
  return opinions;
}

Table estimate_table(std::string name, std::string caption, const Model& model,
                     const std::vector<std::string>& quantities,
                     const std::vector<Opinion>& opinions) {
  constexpr std::size_t first_number = 2;
  Table table{std::move(name),
              std::move(caption),
              {{"quantity"}, {"method"}, {"mean"}, {"sd"}, {"5%", 4}, {"50%", 4}, {"95%", 4}}};
  for (const std::string& quantity : quantities) {
    for (const Opinion& opinion : opinions) {
      const Estimate& e = *opinion.estimates.at(quantity);
      std::vector<Value>& cells = table.rows.emplace_back();
      cells = {model.label(quantity), opinion.method,
               e.mean ? Value(without_round_off(*e.mean, e)) : Value(), e.sd};
      for (const double quantile : e.quantiles) cells.emplace_back(without_round_off(quantile, e));
      cells.resize(table.columns.size());
      for (Column& column : std::span(table.columns).subspan(first_number))
        column.errors.push_back(monte_carlo_error(e, *opinion.row).value_or(NAN));
    }
  }
  for (const Opinion& opinion : opinions) {
    for (const auto& [action, value] : opinion.row->details["actions"].members())
      table.rows.push_back({model.label(action), opinion.method, value, {}, {}, {}, {}});
  }
  for (Column& column : std::span(table.columns).subspan(first_number))
    column.errors.resize(table.rows.size(), NAN);
  return table;
}

/// The median, or the place of a point mass.
double centre(const Estimate& estimate) {
  return estimate.quantiles.empty() ? estimate.mean.value_or(NAN) : estimate.quantiles[1];
}

Panel forest_panel(const Model& model, const std::string& vector, std::vector<std::string> elements,
                   std::vector<Opinion> opinions) {
  constexpr std::size_t most_elements = 30, most_lines = 64;
  const Opinion best = *std::ranges::find_if(opinions, &Opinion::best);
  Panel panel{.x = {display_name(vector)}};
  if (elements.size() > most_elements) {
    std::ranges::stable_sort(elements, {}, [&](const std::string& name) {
      const double median = centre(*best.estimates.at(name));
      return std::isnan(median) ? infinity : -median;
    });
    std::vector<std::string> some;
    for (const std::size_t i : spaced(elements.size(), most_elements)) some.push_back(elements[i]);
    panel.title = fmt::format("{} of {}, evenly spaced by rank", some.size(), elements.size());
    elements = std::move(some);
  }
  if (elements.size() * opinions.size() > most_lines) opinions = {best};

  const Index count = std::ssize(elements);
  for (const std::string& name : elements) panel.y.names.push_back(display_name(model.label(name)));
  const double lanes = static_cast<double>(opinions.size());
  for (double lane = 0; const Opinion& opinion : opinions) {
    const double offset = 0.7 * ((lanes - 1) / 2 - lane++) / lanes;
    Curve intervals{"", Array::Constant(3 * count, NAN), Array::Constant(3 * count, NAN),
                    Curve::Style::interval, opinion.look};
    Curve centres{opinion.title, Array(count), Array(count), Curve::Style::points, opinion.look};
    for (Index i = 0; i < count; ++i) {
      const Estimate& estimate = *opinion.estimates.at(elements[i]);
      centres.x(i) = centre(estimate);
      centres.y(i) = place_of_name(i) + offset;
      if (estimate.quantiles.empty()) continue;
      intervals.x.segment(3 * i, 2) << estimate.quantiles.front(), estimate.quantiles.back();
      intervals.y.segment(3 * i, 2) = centres.y(i);
    }
    panel.curves.insert(panel.curves.end(), {intervals, centres});
  }
  return panel;
}

}  // namespace

double without_round_off(double value, const Estimate& estimate) {
  constexpr double round_off = 1e-12;  // Of the sd: a sum over many points loses some digits.
  return std::abs(value) < round_off * estimate.sd.value_or(0) ? 0 : value;
}

std::optional<double> monte_carlo_error(const Estimate& estimate, const Row& row) {
  const std::optional<ChainCheck>& chains = diagnostics(row).chains;
  if (!chains || !estimate.sd || !row.converged) return std::nullopt;
  return *estimate.sd / std::sqrt(chains->ess);
}

std::vector<std::string> leading(const std::vector<Reported>& quantities, std::size_t most) {
  const auto element = [&](std::size_t i) {
    const std::string& name = quantities[i].name;
    const std::size_t bracket = name.find('[');
    return bracket == std::string::npos ? 0 : std::strtol(name.c_str() + bracket + 1, nullptr, 10);
  };
  std::vector<std::size_t> order(quantities.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, element);
  order.resize(std::min(most, order.size()));
  std::ranges::sort(order);
  std::vector<std::string> names;
  for (const std::size_t i : order) names.push_back(quantities[i].name);
  return names;
}

std::vector<Table> estimate_tables(const Model& model, const Comparison& comparison) {
  const std::vector<Reported> reported = model.reported();
  const std::vector<std::string> every = leading(reported, reported.size());
  const std::vector<Opinion> opinions = opinions_of(comparison);
  Table all = estimate_table("estimates", "Estimates by each method", model, every, opinions);
  if (opinions.size() > 1 && comparison.trustworthy())
    all.caption += ". One whose sd is smaller than the answer's is too sure of itself";

  const Series& from = comparison.series[comparison.best->series];
  const Row& best = from.rows[comparison.best->row];
  Table summary = estimate_table("summary", "The posterior, by the method that gives the answer",
                                 model, every, {{from, diagnostics(best).summary, best}});
  summary.data_only = true;
  if (all.rows.size() <= most_estimate_rows) return {all, summary};

  all.data_only = true;
  const std::vector<std::string> some =
      leading(reported, std::max<std::size_t>(most_estimate_rows / 2 / opinions.size(), 6));
  const std::string caption = fmt::format(
      "Estimates by each method ({} of {} quantities; all are in the file of estimates)",
      some.size(), every.size());
  summary.data_only = every.size() > 2 * most_estimate_rows || opinions.size() == 1;
  return {estimate_table("leading-estimates", caption, model, some, opinions), summary, all};
}

Figure forest(const Model& model, const Comparison& comparison) {
  constexpr std::size_t most_vectors = 8;
  std::vector<std::pair<std::string, std::vector<std::string>>> vectors;
  for (const Reported& quantity : model.reported()) {
    const std::string whole = quantity.name.substr(0, quantity.name.find('['));
    if (vectors.empty() || vectors.back().first != whole) vectors.push_back({whole, {}});
    vectors.back().second.push_back(quantity.name);
  }
  std::erase_if(vectors, [](const auto& vector) { return vector.second.size() == 1; });

  Figure figure{"forest",
                "The median and the 90% interval of each element of a vector. A method whose bars "
                "are shorter than the others' is too sure of itself."};
  if (vectors.size() > most_vectors) {
    figure.caption +=
        fmt::format(" These are the first {} of {} vectors.", most_vectors, vectors.size());
    vectors.resize(most_vectors);
  }
  const std::vector<Opinion> opinions = opinions_of(comparison);
  for (const auto& [name, elements] : vectors)
    figure.panels.push_back(forest_panel(model, name, elements, opinions));
  return figure;
}

}  // namespace ritzkit::bayes
