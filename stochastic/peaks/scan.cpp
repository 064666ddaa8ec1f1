#include <ritzkit/stochastic/peaks/scan.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace ritzkit::bayes {
namespace {

/// Turning points this few cells apart may hide others between them.
constexpr int closest_turns = 2;

/// A cell with less of the prior's mass than this is not worth halving.
constexpr double no_prior_mass = 1e-8;

struct Turn {
  int at;
  bool dip;
};

/// Where the energies stop falling or rising, by more than their round-off.
std::vector<Turn> turning_points(const Array& energy) {
  std::vector<Turn> turns;
  int extreme = 0;
  bool falling = true;
  for (int i = 1; i < energy.size(); ++i) {
    const double beyond = falling ? energy(extreme) - energy(i) : energy(i) - energy(extreme);
    const double noise =
        same_height + energy_round_off * std::min(std::abs(energy(extreme)), std::abs(energy(i)));
    if (beyond > 0) {
      extreme = i;
    } else if (-beyond > noise) {
      if (extreme > 0) turns.push_back({extreme, falling});
      falling = !falling;
      extreme = i;
    }
  }
  return turns;
}

/// By their left ends: the cells between close turning points, and one to either side.
std::vector<int> rough_cells(const std::vector<Turn>& turns) {
  std::vector<int> cells;
  for (std::size_t k = 1; k < turns.size(); ++k) {
    if (turns[k].at - turns[k - 1].at > closest_turns) continue;
    const int first = std::max(turns[k - 1].at - 1, cells.empty() ? 0 : cells.back() + 1);
    for (int i = first; i <= turns[k].at; ++i) cells.push_back(i);
  }
  return cells;
}

/// Three points of a line, the middle one lowest.
struct Bracket {
  std::array<double, 3> t, e;

  [[nodiscard]] double slope(int i) const { return (e[i + 1] - e[i]) / (t[i + 1] - t[i]); }
  [[nodiscard]] double curvature() const { return 2 * (slope(1) - slope(0)) / (t[2] - t[0]); }

  /// The bottom of the parabola; or halfway into the longer side, if there is none.
  [[nodiscard]] double next() const {
    const double bottom = (t[0] + t[1]) / 2 - slope(0) / curvature();
    if (bottom > t[0] && bottom < t[2] && bottom != t[1]) return bottom;
    return (t[1] + (t[1] - t[0] > t[2] - t[1] ? t[0] : t[2])) / 2;
  }

  void insert(double at, double energy) {
    const int side = at < t[1] ? 0 : 2;
    if (energy < e[1]) {
      t[2 - side] = std::exchange(t[1], at);
      e[2 - side] = std::exchange(e[1], energy);
    } else {
      t[side] = at;
      e[side] = energy;
    }
  }
};

/// Among the many dips of a wave, the samples' own heights say little of which have the mass. So
/// the lowest are taken to their bottoms, and ranked by their widths too.
Scan ranked_dips(Profile& profile, const Candidates& line, std::vector<int> rows, int axis) {
  constexpr std::size_t most_dips = 2000;
  constexpr int refinements = 5;
  std::ranges::stable_sort(rows, {}, [&](int i) { return line.energy(i); });
  rows.resize(std::min(rows.size(), most_dips));
  Scan scan{line.pick(rows), line.energy(rows)};
  if (rows.size() < 2) return scan;
  std::vector<Bracket> brackets;
  for (const int i : rows) {
    brackets.push_back({{line.u(i - 1, axis), line.u(i, axis), line.u(i + 1, axis)},
                        {line.energy(i - 1), line.energy(i), line.energy(i + 1)}});
  }
  for (int k = 0; k < refinements; ++k) {
    Points u = scan.dips.u;
    std::ranges::transform(brackets, u.col(axis).begin(), &Bracket::next);
    const Candidates trial = profile(std::move(u), axis);
    for (Index i = 0; i < trial.size(); ++i) brackets[i].insert(trial.u(i, axis), trial.energy(i));
    scan.dips.keep_lower(trial);
  }
  Array narrowness(rows.size());
  std::ranges::transform(brackets, narrowness.begin(),
                         [](const Bracket& b) { return std::log(b.curvature()) / 2; });
  Index best = 0;
  scan.dips.energy.minCoeff(&best);
  narrowness -= double{narrowness(best)};
  scan.ranks = scan.dips.energy + narrowness.isFinite().select(narrowness, 0);
  return scan;
}

}  // namespace

Scan scan_axis(Profile& profile, const Starts& starts, const Vector& x, int axis,
               std::vector<double> values, Index most_points) {
  constexpr int most_passes = 60;
  const bool has_prior = starts.prior_cdf(axis, 0).has_value();
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  Candidates line;
  const auto t = [&](int i) { return line.u(i, axis); };
  const auto mass = [&](int cell) {
    if (!has_prior) return t(cell + 1) - t(cell);
    return starts.prior_cdf(axis, t(cell + 1)).value() - starts.prior_cdf(axis, t(cell)).value();
  };

  std::vector<Turn> turns;
  std::vector<int> cells;
  for (int pass = 0; !values.empty(); ++pass) {
    Points u = x.transpose().array().replicate(std::ssize(values), 1);
    u.col(axis) = Array::Map(values.data(), u.rows());
    const Index before = line.size();
    line.append(profile(std::move(u), axis));
    std::vector<int> order(line.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::inplace_merge(order, order.begin() + before, {}, t);
    line = line.pick(order);

    turns = turning_points(line.energy);
    cells = rough_cells(turns);
    if (has_prior) std::erase_if(cells, [&](int cell) { return mass(cell) < no_prior_mass; });
    values.clear();
    if (pass == most_passes) break;

    // The heaviest cells first. With a flat prior, a frequency needs the narrowest in turn.
    std::vector<std::pair<double, int>> queue;
    for (const int cell : cells)
      queue.emplace_back(has_prior || pass % 2 == 0 ? -mass(cell) : mass(cell), cell);
    std::ranges::sort(queue);
    const Index room = std::clamp<Index>(most_points - line.size(), 0, line.size() / 3);
    queue.resize(std::min<std::size_t>(queue.size(), room));
    // Off the middle, or the points could keep in step with a wave.
    for (const auto& [rank, cell] : queue) values.push_back(std::lerp(t(cell), t(cell + 1), 0.45));
    std::ranges::sort(values);
  }

  std::vector<int> dips;
  for (const Turn& turn : turns) {
    if (turn.dip) dips.push_back(turn.at);
  }
  Scan scan = ranked_dips(profile, line, std::move(dips), axis);
  for (const int cell : cells) scan.unresolved += has_prior ? mass(cell) : 0;
  return scan;
}

}  // namespace ritzkit::bayes
