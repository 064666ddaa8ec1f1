#include <ritzkit/stochastic/study/read.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace ritzkit::bayes {
namespace {

/// A memo of one word, then a name and a value for each setting. The names are not looked at.
class PaperInput {
 public:
  explicit PaperInput(const std::shared_ptr<const Source>& source) : at_{source} {
    const std::string& text = source->text;
    constexpr const char* space = " \t\r\n";
    for (std::size_t from = text.find_first_not_of(space); from != std::string::npos;) {
      const std::size_t to = std::min(text.find_first_of(space, from), text.size());
      words_.emplace_back(text.substr(from, to - from), at_.advanced(from));
      from = text.find_first_not_of(space, to);
    }
    // The first value is the first number that follows a name, so a longer memo, or none, will do.
    while (next_ + 3 < words_.size() &&
           !(parsed(words_[next_ + 1]) && !parsed(words_[next_]) && parsed(words_[next_ + 3])))
      ++next_;
    if (next_ + 3 >= words_.size()) next_ = 1;
  }

  double number(const char* name) {
    next_ += 2;
    if (next_ > words_.size()) {
      throw InputError(
          words_.empty() ? at_ : words_.back().location,
          fmt::format("the file ends before the value of {}. After a memo, it must give "
                      "Ntht, Nphi, ITR, Tht, Phi, myub, Sphi, Stht, myu_ini, zeta_ini, "
                      "deltm, deltz, alp and prt_ctrl, each as a name and a number.",
                      name));
    }
    const std::optional<double> value = parsed(words_[next_ - 1]);
    if (!value) fail(name, "a number");
    return *value;
  }

  double positive(const char* name) {
    const double value = number(name);
    if (!(value > 0)) fail(name, "positive");
    return value;
  }

  int count(const char* name, int most) {
    const double value = number(name);
    if (value < 1 || value > most || value != std::round(value))
      fail(name, fmt::format("a whole number from 1 to {}", most));
    return static_cast<int>(value);
  }

 private:
  static std::optional<double> parsed(const Text& word) {
    const char* end = word.value.data() + word.value.size();
    double value = 0;
    const auto [stop, error] =
        std::from_chars(word.value.data() + (word.value[0] == '+' ? 1 : 0), end, value);
    return error == std::errc() && stop == end && std::isfinite(value) ? std::optional(value)
                                                                       : std::nullopt;
  }

  [[noreturn]] void fail(const char* name, const std::string& wanted) const {
    const Text& word = words_[next_ - 1];
    throw InputError(
        word.location,
        fmt::format("values are read by position, and \"{}\" stands in the place of {}, "
                    "which must be {}.",
                    word.value, name, wanted));
  }

  Location at_;
  std::vector<Text> words_;
  std::size_t next_ = 0;
};

/// The midpoints of n equal cells on [−reach, reach].
std::string midpoints(double reach, int n) {
  return fmt::format("{{ from = {:.17e}, to = {:.17e}, points = {} }}", reach / n - reach,
                     reach - reach / n, n);
}

}  // namespace

std::string translate_paper_input(const std::shared_ptr<const Source>& source,
                                  std::vector<std::string>& notes) {
  PaperInput input(source);
  const int thetas = input.count("Ntht", 10001), phis = input.count("Nphi", 1001);
  input.number("ITR");
  const double theta_reach = input.positive("Tht"), phi_reach = input.positive("Phi");
  const double prior_mean = input.number("myub");
  const double noise_variance = input.positive("Sphi"), prior_variance = input.positive("Stht");
  const double mean = input.number("myu_ini"), variance = input.positive("zeta_ini");
  for (const char* name : {"deltm", "deltz", "alp", "prt_ctrl"}) input.number(name);

  notes.emplace_back(
      "The iteration settings ITR, deltm, deltz, alp and prt_ctrl are not needed: the "
      "derivatives are exact, and Newton's method runs until it has converged.");
  return fmt::format(R"study(title = "A Gaussian posterior by the variational principle"

[define]
myub = {:.17e}
Sphi = {:.17e}
Stht = {:.17e}

[sweep]
phi = {}

[bayes]
parameters = ["theta"]
model = """
theta ~ normal(myub, sqrt(Stht))
phi   ~ normal(theta, sqrt(Sphi))
"""
start = {{ theta = {{ mean = {:.17e}, sd = {:.17e} }} }}
grid = {}

[bayes.gaussian]
)study",
                     prior_mean, noise_variance, prior_variance,
                     phis == 1 ? "[0]" : midpoints(phi_reach, phis), mean, std::sqrt(variance),
                     midpoints(theta_reach, thetas));
}

}  // namespace ritzkit::bayes
