#pragma once

#include <ritzkit/common/formula/typeset.hpp>
#include <ritzkit/common/report/appearance.hpp>
#include <ritzkit/common/report/drawing/figure.hpp>
#include <ritzkit/common/variational/row.hpp>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

/// All that a run found, as plain data. The sides fill it in, and the report only writes it out.
namespace ritzkit {

struct Column {
  enum class Notation {
    automatic,   ///< Whole numbers as they are, and others with aligned points where they allow it.
    scientific,  ///< For an error.
    individual,  ///< For unlike quantities: each has its own decimals.
    fixed,       ///< For an order: `digits` counts the decimals.
  };

  std::string heading;
  int digits = 6;  ///< Significant, where people read it; a CSV file has them all.
  Notation notation = Notation::automatic;

  /// Of each row, NaN where it is not known. A cell gets the digits that its error supports.
  std::vector<double> errors;
  std::string unit_of;  ///< The quantity whose unit it has, if the heading is not its name.
};

struct Table {
  std::string name;  ///< Of its files, like a figure's.
  std::string caption;
  std::vector<Column> columns;
  std::vector<std::vector<Value>> rows;  ///< Numbers, strings, or nothing.
  bool data_only = false;  ///< Too long to read: written as CSV and shown nowhere else.
};

/// A column of a side's own in the table of each series, left out where no row has it.
struct Detail {
  Column column;
  std::function<Value(const Row&)> value;
  bool data_only = false;  ///< One of too many to read: it is in the CSV file alone.
  std::function<double(const Row&)> error;  ///< Of the value, NaN if not known. May be empty.
};

/// Trial function → stationarity system → solve, for one method.
struct Derivation {
  std::string method;  ///< In words: "Ritz".
  std::vector<Math> trial_function;
  std::vector<Math> system;
  std::string solve;  ///< A sentence on how the system is solved.
};

/// A small system written out in full. Entries are fractions such as "-53/18", or decimals.
struct WorkedSolution {
  std::string name;  ///< Of its file, like a figure's.
  std::string caption;
  std::vector<Math> setting;  ///< The functional and the trial function.
  std::vector<std::vector<std::string>> matrix;
  std::vector<std::string> rhs;
  std::vector<std::string> coefficients;
  std::vector<Math> conclusion;                ///< The values of F and Π = F/2.
  std::vector<std::vector<std::string>> mass;  ///< M of K A = λ M A, in place of `rhs`.
};

/// One stop of the report's slider: the approximation at one basis size.
struct Frame {
  std::string label;  ///< "degree 4, 25 unknowns"
  Panel panel;
  bool converged = true;  ///< The report marks a frame whose solve stopped short.
};

inline constexpr std::size_t most_frames = 13;

/// A file in a format of a side's own, such as VTU.
struct Attachment {
  std::filesystem::path name;  ///< Ours, relative to the results folder.
  std::function<void(const std::filesystem::path&)> write;
};

/// One number of an answer. The report gives it the digits that its error supports.
struct AnswerValue {
  std::string name;
  std::optional<double> value;
  std::optional<double> error;  ///< Of the computation; nothing if it is not known.
  std::string error_kind;       ///< "estimated", "bound", "Monte Carlo"
  std::optional<double> sd;     ///< Of the posterior whose mean is `value`.
  std::string text;             ///< In place of a value: the name of the most probable model.

  /// The start of `name`, or a word of it, whose label and unit it takes: "w" of "w(0.5)".
  std::string quantity;
  std::string predictor;  ///< "t", if `name` goes on with " at t = 7".
};

/// What the page begins with and the terminal ends with. Any part may be empty; without a verdict
/// nothing is said of trust.
struct SectionAnswer {
  enum class Trust {
    checked,    ///< It passed checks by other means.
    rough,      ///< It is coarse, as a hand calculation is, and its error is known.
    unchecked,  ///< Nothing speaks against it, and nothing independent confirms it.
    doubtful,   ///< It failed a check, or its solve did not converge, or there is none.
  };

  std::string source;  ///< "By Ritz, degree 12, at c = 4."
  std::vector<AnswerValue> values;
  std::string figure;  ///< The `name` of the main one among the section's figures, if it has one.
  Trust trust = Trust::unchecked;
  std::string verdict;  ///< Why to trust it or not, in a sentence or two.
};

/// An entry of the glossary, in plain text. The report shows an entry that repeats only once.
struct GlossaryEntry {
  std::string symbol;
  std::string meaning;
};

/// One problem of a study. The report adds the table of each series and the convergence figures.
struct Section {
  std::string key;              ///< "dirichlet"
  std::string title;            ///< "Dirichlet problem"
  std::string gap_meaning;      ///< "squared energy-norm error"
  std::vector<Math> statement;  ///< The problem as it was understood, line by line.
  std::vector<Derivation> derivations;

  std::vector<Series> series;  ///< Under a sweep, each holds its rows at every value.
  Value summary;
  bool unanswered = false;        ///< Whether a comparison was so, at any swept value.
  std::optional<double> minimum;  ///< F* or −ln Z at the first shown value, where it is known.

  std::vector<std::string> findings;  ///< Sentences printed under the tables.
  std::vector<Detail> details;
  std::vector<Table> tables;
  std::vector<WorkedSolution> worked;
  std::vector<Figure> figures;
  std::vector<Frame> frames;
  std::vector<Attachment> attachments;

  /// If it compares other sections: their keys. Its `summary` is then a list with a record for
  /// each, and results.json has their results there.
  std::vector<std::string> members;

  SectionAnswer answer;
  std::vector<GlossaryEntry> glossary;  ///< The symbols of its formulas and its tables' headings.
  Value::Record more;                   ///< Further members of its object in results.json.

  /// A study's own names for what is shown under another, as "omega2" for "λ".
  std::map<std::string, std::string> shown_as;
};

struct Sweep {
  std::string name;
  std::vector<double> values;
  std::vector<double> shown;  ///< Those of the values that get figures of their own.
};

struct Results {
  std::string title;
  std::string description;  ///< What to notice; paragraphs are separated by blank lines.
  std::optional<Sweep> sweep;
  std::vector<Section> sections;
  std::vector<std::string> notes;
  Appearance appearance;
};

/// Whether a section compares others. They are then too many to stand side by side.
[[nodiscard]] inline bool compares_sections(const Results& results) {
  return std::ranges::any_of(results.sections, [](const Section& s) { return !s.members.empty(); });
}

}  // namespace ritzkit
