#include <ritzkit/deterministic/forward/elimination.hpp>

#include <algorithm>
#include <iterator>
#include <utility>

namespace ritzkit::forward {
namespace {

std::vector<int> inverse_order(const std::vector<int>& order) {
  std::vector<int> inverse(order.size());
  for (int k = 0; k < std::ssize(order); ++k) inverse[order[k]] = k;
  return inverse;
}

/// The supernodes and their rows. A column of L has the rows of that of K, and those of each
/// earlier column whose first row below the diagonal it is.
Elimination with_order(const Sparsity& graph, std::vector<int> order) {
  const int n = graph.size();
  const std::vector<int> column_of = inverse_order(order);
  Elimination plan;
  std::vector<std::vector<int>> inherited(n);
  std::vector<int> rows, previous, own;
  const auto unite = [](const auto& a, const auto& b, std::vector<int>& both) {
    both.clear();
    std::ranges::set_union(a, b, std::back_inserter(both));
  };
  for (int j = 0; j < n; ++j) {
    own.clear();
    for (const int neighbour : graph.row(order[j])) {
      if (column_of[neighbour] >= j) own.push_back(column_of[neighbour]);
    }
    std::ranges::sort(own);
    unite(own, std::exchange(inherited[j], {}), rows);
    const std::span below = std::span(rows).subspan(1);
    if (!below.empty()) unite(below, std::exchange(inherited[below[0]], {}), inherited[below[0]]);

    if (rows == previous && plan.supernodes.back().width < Elimination::widest) {
      ++plan.supernodes.back().width;
    } else {
      plan.supernodes.push_back(
          {j, 1, static_cast<int>(rows.size()), plan.numbers, plan.rows.size()});
      plan.rows.insert(plan.rows.end(), rows.begin(), rows.end());
    }
    plan.numbers += plan.supernodes.back().height;
    plan.operations += 0.5 * static_cast<double>(rows.size() * (rows.size() + 1));
    previous.assign(below.begin(), below.end());
  }
  plan.order = std::move(order);
  return plan;
}

template <class Item>
Elimination::Lists<Item> joined(const std::vector<std::vector<Item>>& lists) {
  Elimination::Lists<Item> all;
  for (const std::vector<Item>& list : lists) {
    all.items.insert(all.items.end(), list.begin(), list.end());
    all.starts.push_back(all.items.size());
  }
  return all;
}

void plan_updates(Elimination& plan, const std::vector<int>& supernode_of) {
  std::vector<std::vector<Elimination::Update>> updates(plan.supernodes.size());
  for (int s = 0; const Elimination::Supernode& source : plan.supernodes) {
    for (int i = source.width; i < source.height; ++i) {
      std::vector<Elimination::Update>& list = updates[supernode_of[plan.rows[source.rows + i]]];
      if (list.empty() || list.back().source != s) list.push_back({s, i, 0});
      ++list.back().count;
    }
    ++s;
  }
  plan.updates = joined(updates);
}

void plan_entries(Elimination& plan, const std::vector<int>& supernode_of) {
  const std::vector<int> column_of = inverse_order(plan.order);
  std::vector<std::vector<Elimination::Entry>> lower(plan.supernodes.size()), upper(lower.size());
  for (int unknown = 0, value = 0; unknown < plan.sparsity.size(); ++unknown) {
    for (const int other : plan.sparsity.row(unknown)) {
      const int i = column_of[unknown], j = column_of[other];
      const int s = supernode_of[std::min(i, j)];
      const Elimination::Supernode& node = plan.supernodes[s];
      const std::span rows = std::span(plan.rows).subspan(node.rows, node.height);
      const auto row =
          static_cast<int>(std::ranges::lower_bound(rows, std::max(i, j)) - rows.begin());
      const bool is_lower = plan.sparsity.symmetric() || i >= j;
      (is_lower ? lower : upper)[s].push_back(
          {value++, row * node.width + std::min(i, j) - node.first});
    }
  }
  plan.lower_entries = joined(lower);
  plan.upper_entries = joined(upper);
}

}  // namespace

Elimination::Elimination(Sparsity of_matrix, const Points& centres) {
  const Sparsity graph = of_matrix.graph();
  *this = with_order(graph, minimum_degree(graph));
  if (centres.size() > 0) {
    Elimination dissected = with_order(graph, nested_dissection(graph, centres));
    if (dissected.operations < operations) *this = std::move(dissected);
  }
  sparsity = std::move(of_matrix);
  std::vector<int> supernode_of;
  for (int s = 0; const Supernode& node : supernodes)
    supernode_of.insert(supernode_of.end(), node.width, s++);
  plan_updates(*this, supernode_of);
  plan_entries(*this, supernode_of);
}

}  // namespace ritzkit::forward
