#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ritzkit {

/// A text that a user wrote: a study, a data file, or a formula given in a program.
struct Source {
  std::string name;
  std::string text;
};

/// A place in a source. Input built by a program has no place, and `source` is then null.
struct Location {
  std::shared_ptr<const Source> source;
  std::size_t offset = 0;  ///< In bytes from the start of the text.

  [[nodiscard]] Location advanced(std::size_t bytes) const { return {source, offset + bytes}; }
  [[nodiscard]] int line() const;    ///< From 1.
  [[nodiscard]] int column() const;  ///< From 1, in characters.
};

/// A string with the place of its first character, so that an error can point inside it.
struct Text {
  std::string value;
  Location location;

  Text() = default;
  Text(std::string text, Location place) : value(std::move(text)), location(std::move(place)) {}
  Text(std::string text);  ///< A program's string, which is its own source.
  Text(const char* text) : Text(std::string(text)) {}
};

/// The input is wrong. `what()` reads "FILE:LINE:COLUMN: message" and then shows the spot.
/// A message gives the value, the reason and the cure, in the user's terms.
class InputError : public std::runtime_error {
 public:
  InputError(const Location& location, const std::string& message);

  [[nodiscard]] const Location& location() const { return location_; }
  [[nodiscard]] const std::string& message() const { return message_; }

 private:
  Location location_;
  std::string message_;
};

/// The input was fine, but a method could not finish. Other methods may go on.
class SolveError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller has asked the work to stop.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

/// ` Did you mean "source"?` if a candidate is close to `word`, else ` Choose from a, b, c.`
[[nodiscard]] std::string suggestion(std::string_view word,
                                     const std::vector<std::string>& candidates);

}  // namespace ritzkit
