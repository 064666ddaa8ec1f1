// Inputs on which the fuzzers have broken a parser, and their kin.

#include <ritzkit/stochastic/model/model.hpp>

#include "readers.hpp"

#include <gmock/gmock.h>

namespace ritzkit::fuzz {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

void expect_refusal(void (*reader)(const Text&), const std::string& text, const char* reason) {
  EXPECT_THAT([&] { reader(text); }, ThrowsMessage<InputError>(HasSubstr(reason))) << text;
}

TEST(Findings, ADeclarationJoinsOnlyBoundsOfOneName) {
  for (const std::string declaration : {"b and c > d > e", "b and c > 0", "0 < b and n < 1"})
    expect_refusal(model, declaration + "\n y ~ normal(b, 1)", "does not declare");

  const bayes::Model posed = bayes::pose({.parameters = {"p > 0 and p < 2"}, .energy = "p"});
  EXPECT_EQ(posed.coordinates[0].bounds.lower, 0);
  EXPECT_EQ(posed.coordinates[0].bounds.upper, 2);
}

}  // namespace
}  // namespace ritzkit::fuzz
