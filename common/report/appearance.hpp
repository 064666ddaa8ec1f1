#pragma once

#include <ritzkit/common/core/error.hpp>
#include <ritzkit/common/report/drawing/figure.hpp>

#include <optional>
#include <string>
#include <vector>

/// What a user asks of the figures and tables: [figures], [tables], [units] and [labels] of a
/// study.
namespace ritzkit {

/// A range that was asked for, and where.
struct AskedRange {
  Range range;
  Location location;
};

struct FigureSettings {
  Text name;  ///< Of the figure's files, without an extension.
  std::optional<std::string> title, xlabel, ylabel;
  std::optional<AskedRange> xrange, yrange;
  std::optional<double> width, height;  ///< In cm.
};

/// For the tables that people read. A CSV file keeps every column and every digit.
struct TableSettings {
  std::optional<int> digits;  ///< Significant ones.
  std::vector<Text> columns;  ///< The headings to keep, in order; empty for all.
};

/// How a coordinate, the unknown, a parameter or an output is shown on axes and in headings.
struct NamedQuantity {
  Text name;          ///< As in the study: "theta".
  std::string label;  ///< "angle"; empty to keep the name.
  std::string unit;   ///< "rad"; empty for none.
};

struct Appearance {
  std::vector<FigureSettings> figures;
  TableSettings tables;
  std::vector<NamedQuantity> quantities;

  /// "angle (rad)" for "theta" or "θ". Any other text comes back as it is, followed by the unit of
  /// the quantity `unit_of`, if that has one.
  [[nodiscard]] std::string labelled(const std::string& text,
                                     const std::string& unit_of = "") const;

  /// The label of the quantity with this name, or else the name as it is.
  [[nodiscard]] std::string label(const std::string& name) const;

  /// "angle = 0.5 rad" for "theta" and "0.5".
  [[nodiscard]] std::string equated(const std::string& name, const std::string& value) const;

  /// The unit of the quantity with this name; empty if none is stated.
  [[nodiscard]] std::string unit(const std::string& name) const;
};

}  // namespace ritzkit
