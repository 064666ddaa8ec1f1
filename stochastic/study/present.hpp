#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/common/study/as_typed.hpp>
#include <ritzkit/stochastic/plan.hpp>

namespace ritzkit::bayes {

/// The answer, statement, derivations, findings, tables and glossary of one solve.
[[nodiscard]] Section present(const Problem& problem, const Model& model,
                              const std::vector<Task>& tasks, const Comparison& comparison,
                              const AsTyped& typed = {});

/// A quantity's name with its group, as far as a summary tells it: "a[Mech]" for "a[2]".
[[nodiscard]] std::string label_of(const std::string& name, const Value& summary);

/// Adds the table of means and variances against the swept value.
void add_sweep_table(const Sweep& sweep, Section& section);

/// The densities of one parameter on a grid, with a column for each swept value: the paper's
/// tables.
class GridTables {
 public:
  void add(const Array& grid, const Model& model, const Comparison& comparison,
           const std::string& heading);
  [[nodiscard]] const std::vector<Table>& tables() const { return tables_; }

 private:
  Table& table(const std::string& name, const std::string& caption);
  std::vector<Table> tables_;
};

}  // namespace ritzkit::bayes
