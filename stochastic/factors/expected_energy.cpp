#include <ritzkit/stochastic/factors/expected_energy.hpp>
#include <ritzkit/stochastic/factors/products.hpp>
#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/model/structure.hpp>

#include <algorithm>
#include <numeric>

namespace ritzkit::bayes {

ExpectedEnergy::ExpectedEnergy(const Model& model, const std::stop_token& stop)
    : model_(model), lines_(plain_lines(model)), occurrences_(model.coordinates.size()) {
  for (const Rows& line : lines_) add(line);
  if (model.forward) add_forward_lines(stop);
}

void ExpectedEnergy::add_forward_lines(const std::stop_token& stop) {
  Model part = model_;
  std::vector<Formula> terms;
  if (may_lack_a_solution(part)) terms = part.forward->theta;
  for (std::vector<Line>* lines : {&part.prior, &part.likelihood}) {
    std::erase_if(*lines, [&](const Line& line) { return !uses_observables(model_, line.term); });
    for (const Line& line : *lines) terms.push_back(line.term);
  }
  if (terms.empty()) return;
  for (const int j : coordinates_behind(part, terms)) forward_line_.inputs.push_back({j});
  const std::vector<int>& only_row = row_lists_.emplace_back(1, 0);
  Term& term = terms_.emplace_back(Term{only_row});
  const Piece& piece = term.pieces.emplace_back(Energy(part, {.jacobian = false}, stop),
                                                gaussian_parameters(part), forward_line_);
  for (const int axis : piece.unknowns())
    occurrences_[forward_line_.input(axis, 0)].push_back({&term, &piece, axis, only_row});
}

void ExpectedEnergy::add(const Rows& line) {
  std::vector<int>& all = row_lists_.emplace_back(line.count);
  std::iota(all.begin(), all.end(), 0);

  // For each unknown, its rows by coordinate.
  std::vector<std::map<int, std::span<const int>>> rows_of(line.inputs.size());
  for (std::size_t k = 0; k < line.inputs.size(); ++k) {
    const std::vector<int>& inputs = line.inputs[k];
    if (inputs.size() == 1) {
      rows_of[k][inputs[0]] = all;
      continue;
    }
    std::map<int, std::vector<int>> lists;
    for (const int row : all) lists[inputs[row]].push_back(row);
    for (auto& [j, list] : lists) rows_of[k][j] = row_lists_.emplace_back(std::move(list));
  }

  const std::set unknowns(line.names.begin(), line.names.begin() + std::ssize(line.inputs));
  for (const Product& product : as_products(line.term, unknowns)) {
    Term& term = terms_.emplace_back(Term{all});
    for (const Formula& f : product) term.pieces.emplace_back(f, line);
    for (const Piece& piece : term.pieces) {
      for (int axis = 0; axis < std::ssize(piece.unknowns()); ++axis) {
        for (const auto& [j, rows] : rows_of[piece.unknowns()[axis]])
          occurrences_[j].push_back({&term, &piece, axis, rows});
      }
    }
  }
}

double ExpectedEnergy::operator()(const Factors& factors, Accuracy accuracy) const {
  double sum = 0;
  for (const Term& term : terms_) {
    Array product = Array::Ones(std::ssize(term.rows));
    for (const Piece& piece : term.pieces) product *= piece.means(factors, term.rows, accuracy);
    sum += product.sum();
  }
  for (int j = 0; j < model_.dimension; ++j) {
    const Rule& masses = factors[j].masses();
    sum -= (masses.weights * model_.coordinates[j].bounds.log_slope(masses.points.col(0))).sum();
  }
  return std::isnan(sum) ? infinity : sum;
}

Factor::Function ExpectedEnergy::given(int coordinate, const Factors& factors) const {
  std::vector<Array> weights;  // The means of the other pieces of each term.
  for (const Occurrence& in : occurrences_[coordinate]) {
    Array& product = weights.emplace_back(Array::Ones(std::ssize(in.rows)));
    for (const Piece& other : in.term->pieces) {
      if (&other != in.piece) product *= other.means(factors, in.rows, Accuracy::working);
    }
  }
  return [this, coordinate, &factors, weights = std::move(weights)](const Array& u) {
    Array sum = -model_.coordinates[coordinate].bounds.log_slope(u);
    for (std::size_t i = 0; const Occurrence& in : occurrences_[coordinate])
      sum += in.piece->given(in.axis, u, factors, in.rows, weights[i++]);
    return sum;
  };
}

double ExpectedEnergy::cost_given(int coordinate) const {
  double cost = 0;
  for (const Occurrence& in : occurrences_[coordinate])
    cost += in.piece->cost_given(in.axis, std::ssize(in.rows));
  return cost;
}

bool ExpectedEnergy::is_exact() const {
  return std::ranges::all_of(
      terms_, [](const Term& term) { return std::ranges::all_of(term.pieces, &Piece::is_exact); });
}

}  // namespace ritzkit::bayes
