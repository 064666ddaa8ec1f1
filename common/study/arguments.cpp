#include <ritzkit/common/core/error.hpp>
#include <ritzkit/common/study/arguments.hpp>

#include <CLI/CLI.hpp>

namespace ritzkit {
namespace {

/// A cure for the first word that the command did not understand.
std::string cure(const CLI::App& app) {
  const bool has_verb = !app.get_subcommands().empty();
  const CLI::App& reader = has_verb ? *app.get_subcommands()[0] : app;
  const std::vector<std::string> left = app.remaining(true);
  if (left.empty() || (has_verb && !left[0].starts_with('-'))) return " See \"ritzkit --help\".";
  if (left[0].ends_with(".toml")) return " Write \"ritzkit run " + left[0] + "\".";
  std::vector<std::string> known;
  if (!has_verb) known = {"run", "check", "examples"};
  for (const CLI::Option* option : reader.get_options()) {
    if (option->nonpositional()) known.push_back(option->get_name());
  }
  return suggestion(left[0], known);
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  CLI::App app("The Ritz method for the Dirichlet problem and for variational Bayes.", "ritzkit");
  app.set_version_flag("--version", "ritzkit " RITZKIT_VERSION);
  app.set_help_flag();
  app.set_help_all_flag("-h,--help", "Print this help and exit");
  app.require_subcommand(0, 1);
  app.footer("Exit status: 0 done, 1 a solve failed or did not converge, 2 the input is wrong.");

  CLI::App* run = app.add_subcommand("run", "Solve a study; write its tables, figures and report");
  CLI::App* check = app.add_subcommand("check", "Read and validate a study, and solve nothing");
  CLI::App* examples = app.add_subcommand("examples", "List the built-in studies, or print one");
  const std::string study = "A .toml study, a built-in one, or the paper's .dat input";
  run->add_option("STUDY", arguments.study, study + " (default: paired)")->type_name("");
  check->add_option("STUDY", arguments.study, study)->type_name("")->required();
  examples->add_option("NAME", arguments.study, "The one to print")->type_name("");

  run->add_option("--out", arguments.out, "The folder for the results (default: NAME-results)")
      ->type_name("DIR");
  run->add_option("--figures", arguments.formats, "Their formats (default: all three), or none")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"svg", "pdf", "png", "none"}).description(""))
      ->type_name("svg,pdf,png|none");
  run->add_flag("--fields", arguments.fields, "Also write VTU files for ParaView");
  for (CLI::App* verb : {run, check}) {
    verb->add_option("--set", arguments.settings,
                     "Override a name in [define], or a number in data")
        ->allow_extra_args(false)
        ->type_name("NAME=VALUE");
  }
  run->add_option("--threads", arguments.threads, "The most threads to use (default: all cores)")
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N");
  run->add_option("--seed", arguments.seed, "The seed for MCMC (default: 1)")->type_name("N");
  CLI::Option* tables =
      run->add_flag("--tables", arguments.tables, "Print every table and the worked solutions");
  run->add_flag("--quiet", arguments.quiet, "Print only notes and errors")->excludes(tables);

  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw CLI::CallForAllHelp();
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError({}, error.what() + ("." + cure(app)));
  }
  using Verb = Arguments::Verb;
  arguments.verb = Verb::run;
  if (*check) arguments.verb = Verb::check;
  if (*examples) arguments.verb = Verb::examples;
  std::erase(arguments.formats, "none");
  return arguments;
}

}  // namespace ritzkit
