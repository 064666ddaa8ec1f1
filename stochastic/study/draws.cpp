#include <ritzkit/common/core/files.hpp>
#include <ritzkit/common/data/cell.hpp>
#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/families/diagnostics.hpp>
#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/study/draws.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <future>

namespace ritzkit::bayes {
namespace {

/// In all files together, which makes some 40 MB. Longer chains are thinned.
constexpr Index most_numbers_written = 4'000'000;

/// Readers take the version for that of the layout, and need each of these keys. Files without the
/// columns of a sampler's own state are marked fixed_param, for which num_warmup has no meaning.
constexpr std::string_view cmdstan_header = R"(# stan_version_major = 2
# stan_version_minor = 35
# stan_version_patch = 0
# model = ritzkit_model
# method = sample
#   sample
#     num_samples = {}
#     num_warmup = 1000 (Default)
#     save_warmup = false
#     thin = {}
#     algorithm = fixed_param
# id = {}
# output
#   sig_figs = 9
)";

/// Readers find the end of the draws by it. The time is that of all chains, with their tuning.
constexpr std::string_view cmdstan_footer = R"(
#  Elapsed Time: 0 seconds (Warm-up)
#                {0:.3f} seconds (Sampling)
#                {0:.3f} seconds (Total)
)";

/// "a[2]" is "a.2".
std::string stan_name(std::string name) {
  std::ranges::replace(name, '[', '.');
  std::erase(name, ']');
  return csv_text(name);
}

void append_number(char separator, double value, std::string& text) {
  constexpr int digits = 9;  // As the header says.
  std::array<char, 32> buffer{separator};
  text.append(buffer.data(), std::to_chars(buffer.data() + 1, buffer.data() + buffer.size(), value,
                                           std::chars_format::general, digits)
                                 .ptr);
}

std::string chain_csv(const Draws& draws, const Energy& energy, const Vector& own_actions,
                      Index chain, double seconds) {
  const Model& model = draws.model();
  const Points& all = draws.draws().points;
  const std::vector<Reported> reported = model.reported();
  const Index thin = 1 + all.rows() * std::ssize(reported) / most_numbers_written;
  const Index count = std::max<Index>(all.rows() / Draws::chains / thin, 1);
  const Points u = all(Eigen::seqN(chain, count, Draws::chains * thin), Eigen::all);

  const Vector actions = model.free_actions(own_actions);
  const Array log_density = -energy.at(actions)(u);
  const Points own = model.own(u, actions);
  std::vector<Formula> formulas;
  for (const Derived& derived : model.derived) formulas.push_back(derived.formula);
  const Points derived = formulas.empty() ? Points() : Quantities(model, formulas)(own);

  std::string text = fmt::format(cmdstan_header, count * thin, thin, chain + 1) + "lp__";
  for (const Reported& quantity : reported) text += ',' + stan_name(quantity.name);
  constexpr Index numbers_per_task = 16'384;  // About a millisecond.
  text += sum_chunks<std::string>(
      count, 1 + numbers_per_task / (1 + std::ssize(reported)), [&](Index begin, Index end) {
        std::string lines;
        for (Index i = begin; i < end; ++i) {
          append_number('\n', log_density(i), lines);
          for (const auto& [name, j] : reported)
            append_number(',', j < model.dimension ? own(i, j) : derived(i, j - model.dimension),
                          lines);
        }
        return lines;
      });
  return text + fmt::format(cmdstan_footer, seconds);
}

}  // namespace

std::vector<Attachment> draw_files(const Row& row, const std::string& stem) {
  const auto draws = std::dynamic_pointer_cast<const Draws>(row.trial);
  if (!draws) return {};
  // Its set-up goes through all the data: once for all chains, and only if they are written.
  const std::shared_future<Energy> energy =
      std::async(std::launch::deferred, [draws] { return Energy(draws->model()); });
  std::vector<Attachment> files;
  for (Index chain = 0; chain < Draws::chains; ++chain) {
    files.push_back({fmt::format("draws/{}-{}.csv", stem, chain + 1),
                     [draws, energy, chain, seconds = row.seconds,
                      actions = diagnostics(row).actions](const std::filesystem::path& file) {
                       write_text(file, chain_csv(*draws, energy.get(), actions, chain, seconds));
                     }});
  }
  return files;
}

}  // namespace ritzkit::bayes
