#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/ising/transfer.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace ritzkit::ising {
namespace {

constexpr int widest_front = 40;
constexpr Index batch = 256;  // Entries that go through the vector instructions together.
using Batch = Eigen::Array<double, Eigen::Dynamic, 1, 0, batch, 1>;

}  // namespace

/// For each entry of each table in turn: the mean of the spin just summed out, given the front,
/// and the derivative of that mean along v.
struct Transfer::Kept {
  Array mean, response;
};

Transfer::Transfer(int spins, std::vector<Bond> bonds) {
  std::ranges::sort(bonds);
  auto bond = bonds.begin();
  std::vector<int> front;
  for (int spin = 0; spin < spins; ++spin) {
    Stage& stage = stages_.emplace_back();
    if (const auto found = std::ranges::find(front, spin); found != front.end()) {
      stage.position = static_cast<int>(found - front.begin());
      front.erase(found);
    }
    stage.kept = static_cast<int>(front.size());
    for (; bond != bonds.end() && bond->i == spin && front.size() <= widest_front; ++bond) {
      const auto position = std::ranges::find(front, bond->j) - front.begin();
      if (position == std::ssize(front)) front.push_back(bond->j);
      stage.bonds.emplace_back(position, bond->strength);
    }
    stage.width = static_cast<int>(front.size());
    if (stage.width > widest_front) {
      entries_ = largest_table_ = std::numeric_limits<double>::infinity();
      return;
    }
    entries_ += std::ldexp(1, stage.width);
    largest_table_ = std::max(largest_table_, std::ldexp(1, stage.width));
  }
}

std::pair<Index, Index> Transfer::Stage::sources(Index entry) const {
  const Index others = entry & ((Index{1} << kept) - 1);
  if (position < 0) return {others, others};
  const Index bit = Index{1} << position;
  const Index down = others + (others & -bit);  // The bits from `position` on move up by one.
  return {down, down + bit};
}

Transfer::Sums Transfer::sum_out(const Array& fields, const Array& v, const std::stop_token& stop,
                                 Kept* kept) const {
  // Per entry: the logarithm of the sum so far, and the mean of Σ vᵢsᵢ over the spins gone.
  Points before(static_cast<Index>(largest_table_), 2), after(before.rows(), 2);
  before.row(0) = 0;
  Index offset = 0;
  for (Index spin = 0; spin < fields.size(); ++spin) {
    if (stop.stop_requested()) throw Cancelled();
    const Stage& stage = stages_[spin];
    const auto sum_batch = [&](Index first, Index count) {
      Batch down(count), up(count), mean_down(count), mean_up(count);
      Batch field = Batch::Constant(count, fields[spin]);
      for (const auto& [position, strength] : stage.bonds) {
        for (Index k = 0; k < count; ++k) {
          field[k] += (first + k) >> position & 1 ? strength : -strength;
        }
      }
      for (Index k = 0; k < count; ++k) {
        const auto [d, u] = stage.sources(first + k);
        down[k] = before(d, 0) - field[k];
        mean_down[k] = before(d, 1) - v[spin];
        up[k] = before(u, 0) + field[k];
        mean_up[k] = before(u, 1) + v[spin];
      }
      const Batch ratio = (-(up - down).abs().min(200)).exp();  // The lesser over the greater.
      const Batch mean = (up - down).sign() * (1 - ratio) / (1 + ratio);
      const Batch half_difference = (mean_up - mean_down) / 2;
      after.col(0).segment(first, count) = up.max(down) + (1 + ratio).log();
      after.col(1).segment(first, count) = (mean_up + mean_down) / 2 + mean * half_difference;
      if (!kept) return;
      kept->mean.segment(offset + first, count) = mean;
      kept->response.segment(offset + first, count) =
          4 * ratio / (1 + ratio).square() * half_difference;
    };
    const Index size = Index{1} << stage.width;
    if (size <= batch) {
      sum_batch(0, size);
    } else {
      for_chunks(size, 32 * batch, [&](Index begin, Index end) {
        for (Index first = begin; first < end; first += batch) sum_batch(first, batch);
      });
    }
    before.swap(after);
    offset += size;
  }
  return {.log_sum = before(0, 0), .slope = before(0, 1)};
}

Transfer::Sums Transfer::total(const Array& fields, const Array& v,
                               const std::stop_token& stop) const {
  return sum_out(fields, v, stop, nullptr);
}

Transfer::Sums Transfer::moments(const Array& fields, const Array& v) const {
  auto offset = static_cast<Index>(entries_);
  Kept kept{Array(offset), Array(offset)};
  Sums sums = sum_out(fields, v, {}, &kept);
  sums.means = sums.responses = Array::Zero(fields.size());

  // Per entry: the probability of that state of the front, and its derivative along v.
  Points after(static_cast<Index>(largest_table_), 2), before(after.rows(), 2);
  after.row(0) << 1, 0;
  for (Index spin = fields.size() - 1; spin >= 0; --spin) {
    const Stage& stage = stages_[spin];
    const Index size = Index{1} << stage.width;
    offset -= size;
    const int width_before = stage.position >= 0 ? stage.kept + 1 : stage.kept;
    before.topRows(Index{1} << width_before) = 0;
    for (Index entry = 0; entry < size; ++entry) {
      const double p = after(entry, 0), dp = after(entry, 1);
      const double excess = p * kept.mean[offset + entry];  // Of up over down.
      const double d_excess = dp * kept.mean[offset + entry] + p * kept.response[offset + entry];
      sums.means[spin] += excess;
      sums.responses[spin] += d_excess;
      const auto [down, up] = stage.sources(entry);
      before(down, 0) += (p - excess) / 2;
      before(down, 1) += (dp - d_excess) / 2;
      before(up, 0) += (p + excess) / 2;
      before(up, 1) += (dp + d_excess) / 2;
    }
    before.swap(after);
  }
  return sums;
}

}  // namespace ritzkit::ising
