#pragma once

#include <ritzkit/common/core/error.hpp>

/// The parsers that we wrote, each taken as far as it goes without integrating or solving. Whatever
/// the text, each must return or throw InputError. `tests/fuzz/run` feeds them.
namespace ritzkit::fuzz {

/// It is also printed and read again, typeset, differentiated and evaluated.
void formula(const Text& text);

/// On an interval; or on a square, if the text starts with a space.
void functional(const Text& text);
void equation(const Text& text);

/// One a line. Those of a string; or of a beam, if the text starts with a space.
void conditions(const Text& text);

/// The first line declares the parameters, with semicolons between them.
void model(const Text& text);

/// As a CSV file, and as a range of sizes.
void data(const Text& text);

}  // namespace ritzkit::fuzz
