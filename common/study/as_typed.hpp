#pragma once

#include <ritzkit/common/formula/typeset.hpp>
#include <ritzkit/common/study/entry.hpp>

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

/// Posing a problem puts numbers in the place of names. This keeps the names for its statement.
namespace ritzkit {

/// The names that have one value in this solve and others in the rest of the run.
struct Symbols {
  std::map<std::string, std::string> meanings;  ///< Each completes "c is": "swept".
  std::string where;                            ///< Completes "at": "c = 2".
};

/// What a report needs of a problem's table. It is empty for a problem that a program made.
struct AsTyped {
  AsTyped() = default;

  /// `keys` are those whose entries are kept, since the problem has only their numbers.
  AsTyped(const Entry& table, const Scope& scope, const Symbols& all_symbols,
          const std::vector<std::string>& keys = {});

  struct Definition {
    std::string name;
    Syntax formula;
  };

  std::set<std::string> names;          ///< In the table's formulas, and in their definitions.
  std::vector<Definition> definitions;  ///< Of those names, each before the ones that it uses.
  Symbols symbols;                      ///< Among those names.
  Entry entries;

  /// "w = 1 − x²" for each definition, and "c is swept" for each symbol.
  [[nodiscard]] std::vector<Math> definition_lines() const;
};

/// Whether a formula has a name in it, other than π and e.
[[nodiscard]] bool has_names(const Syntax& formula);

/// Whether any formula in an entry has. All its texts must be formulas.
[[nodiscard]] bool has_names(const Entry& entry);

/// A number or a formula; a list as (a, b); a table as (key a, key b).
[[nodiscard]] Math typeset_entry(const Entry& entry);

/// (a, b, c). Of a long list only the first few items and the last are asked for.
[[nodiscard]] Math typeset_list(std::size_t length, const std::function<Syntax(std::size_t)>& item);

[[nodiscard]] Math typeset_name(const std::string& name);

}  // namespace ritzkit
