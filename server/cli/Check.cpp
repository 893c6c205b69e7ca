#include "core/query/FinalFindings.h"
#include "core/source/Spelling.h"
#include "server/cli/Commands.h"
#include "server/cli/Fixer.h"
#include "server/cli/Progress.h"
#include "server/cli/ReplaceFile.h"
#include "server/cli/Report.h"
#include "server/cli/Reproducers.h"
#include "server/cli/Session.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <filesystem>

namespace tlsp::cli {
namespace {

namespace fs = std::filesystem;

class Checker {
public:
  explicit Checker(const Options &options)
      : options(options), session(options), executor(session.jobs),
        reproducers(options.reproducerFolder) {}

  ExitStatus run() {
    findFiles();
    // All are fixed before any is reported, since one may be another's library.
    if (options.fix)
      forEachFile("Fixing", &Checker::startFixing);
    report = Report(paths);
    forEachFile("Checking", &Checker::startChecking);

    if (options.format == Format::Json)
      session.out.write(asJson(report));
    else if (options.format == Format::Sarif)
      session.out.write(asSarif(report, complaints));
    else
      session.out.write(summaryOfRuns(report, options) +
                        (options.verify ? summaryOfVerification(report) : "") +
                        summaryOf(report, options, session.out));

    if (!complaints.empty())
      return kCannotProceed;
    bool fails = report.count(Severity::Error) > 0 ||
                 (options.warningsAreErrors && report.count(Severity::Warning) > 0);
    return fails ? kInputErrors : kClean;
  }

private:
  /// A file that is started and not yet reported.
  struct Work {
    Task task;
    bool done = false;
    /// Runs when all files before it are reported, so that the output does not depend on timing.
    std::function<void()> whenItsTurn;
  };
  using Analysed = std::function<void(const std::shared_ptr<const Project> &, const Analysis &)>;

  void complain(const std::string &message) {
    Progress::clear();
    if (complaints.insert(message).second)
      session.err.complain(message);
  }

  /// Hidden folders and links to folders are left out.
  void walk(const fs::path &folder, std::vector<std::string> &found) {
    // Entered afterwards, so that a deep tree needs one descriptor.
    std::vector<fs::path> subfolders;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      std::error_code ignored;
      if (entry->path().filename().native().starts_with('.'))
        continue;
      if (!entry->is_directory(ignored) && entry->path().extension() == ".mlir")
        found.push_back(entry->path());
      else if (entry->is_directory(ignored) && !entry->is_symlink(ignored))
        subfolders.push_back(entry->path());
    }
    if (error)
      complain("cannot read " + folder.string() + ": " + error.message());
    for (const fs::path &subfolder : subfolders)
      walk(subfolder, found);
  }

  void findFiles() {
    std::set<std::string> seen;
    for (const std::string &operand : options.operands) {
      std::vector<std::string> found;
      if (std::error_code ignored; operand != "-" && fs::is_directory(operand, ignored))
        walk(operand, found);
      else
        found.push_back(operand);
      std::ranges::sort(found);
      for (std::string &path : found)
        if (seen.insert(absolutePath(path)).second)
          paths.push_back(std::move(path));
    }
    if (paths.empty())
      throw Failure("there is no .mlir file in " + options.operands.front() +
                    (options.operands.size() > 1 ? " or the other folders" : ""));
  }

  void forEachFile(const std::string &verb, void (Checker::*start)(const std::string &, Work &)) {
    std::map<std::size_t, Work> started;
    std::size_t next = 0;
    Progress progress(session.loop, session.err, [&] {
      std::size_t first = started.empty() ? 0 : started.begin()->first;
      return verb + " " + std::to_string(next - running) + "/" + std::to_string(paths.size()) +
             ": " + paths[first];
    });

    while (next < paths.size() || !started.empty()) {
      // Twice as many as can run, so that no job waits while the front reads the next file.
      for (; next < paths.size() && running < 2 * std::size_t{options.jobs}; ++next) {
        ++running;
        Work &work = started[next];
        guard(work, [&] { (this->*start)(paths[next], work); });
      }
      std::size_t before = running;
      if (!started.begin()->second.done) {
        session.loop.runUntil([&] { return running < before || toolFault; });
        if (running == before || toolFault)
          throw Failure(toolFault.value_or("the analysis ended without an answer"));
      }
      for (; !started.empty() && started.begin()->second.done; started.erase(started.begin()))
        started.begin()->second.whenItsTurn();
    }
  }

  void finish(Work &work, std::function<void()> whenItsTurn) {
    work.done = true;
    work.whenItsTurn = std::move(whenItsTurn);
    --running;
  }

  /// One file that cannot be read or written does not stop the others.
  void guard(Work &work, const std::function<void()> &action) {
    try {
      action();
    } catch (const Failure &failure) {
      finish(work, [this, message = std::string(failure.what())] { complain(message); });
    }
  }

  void analyse(SourceFile file, Work &work, Analysed then) {
    std::shared_ptr<const Project> project = session.open(std::move(file));
    work.task = session.jobs.analyse(
        project, {.run = !options.staticOnly, .trace = false},
        [this, project, &work, then = std::move(then)](JobResult<Analysis> result) {
          // Copies, since `then` may replace the task that owns this callback.
          guard(work, [this, &result, project, then] {
            if (const auto *error = std::get_if<JobError>(&result))
              toolFault = error->message;
            else
              then(project, std::get<Analysis>(result));
          });
        });
  }

  void startChecking(const std::string &path, Work &work) {
    analyse(session.readScript(path), work,
            [this, &work](const auto &project, const Analysis &analysis) {
              if (options.verify)
                startVerifying(project, analysis, work);
              else
                finish(work, [this, project, analysis] { add(*project, analysis, nullptr); });
            });
  }

  void startVerifying(const ProjectRef &project, const Analysis &analysis, Work &work) {
    work.task = whenDone<JobResult<Verification>>(
        session.loop,
        verify(executor, project, analysis, {.withReproducers = !options.reproducerFolder.empty()}),
        [this, project, analysis, &work](JobResult<Verification> result) {
          if (const auto *error = std::get_if<JobError>(&result))
            toolFault = error->message;
          else
            finish(work, [this, project, analysis,
                          verification = std::get<Verification>(std::move(result))] {
              add(*project, analysis, &verification);
              writeReproducers(*project, verification);
            });
        });
  }

  void add(const Project &project, Analysis analysis, const Verification *verification) {
    if (verification)
      llvm::append_range(analysis.findings, verification->findings);
    report.addRuns(project, analysis, verification);
    print(report.add(project, finalFindings(project, analysis)));
  }

  void writeReproducers(const Project &project, const Verification &verification) {
    for (const std::vector<VerifiedFunction> &functions : verification.sections) {
      for (const VerifiedFunction &function : functions) {
        if (!function.reproducer)
          continue;
        try {
          std::string path = reproducers.write(project.inputs.main().path(), function);
          Progress::clear();
          session.err.write("Wrote " + printable(path) + ".\n");
        } catch (const Failure &failure) {
          complain(failure.what());
        }
      }
    }
  }

  void print(const std::vector<Reported> &findings) {
    if (findings.empty() || options.format == Format::Json || options.format == Format::Sarif)
      return;
    std::string text;
    for (const Reported &reported : findings)
      text += options.format == Format::Text ? asText(reported, session.out)
                                             : asGithubAnnotation(reported);
    Progress::clear();
    session.out.write(text);
  }

  void startFixing(const std::string &path, Work &work) {
    DecodedFile original = Session::read(path);
    if (isBytecode(original.source.text()))
      throw Failure(path + " is MLIR bytecode, which --fix cannot rewrite");

    fixRound(original.source, original,
             std::make_shared<Fixer>(original.source, options.unsafeFixes), work);
  }

  void fixRound(SourceFile text, const DecodedFile &original, const std::shared_ptr<Fixer> &fixer,
                Work &work) {
    analyse(std::move(text), work,
            [this, original, fixer, &work](const auto &project, const Analysis &analysis) {
              if (std::optional<SourceFile> next =
                      fixer->advance(finalFindings(*project, analysis))) {
                fixRound(*next, original, fixer, work);
                return;
              }
              // Through a link, the same file may have been fixed already.
              if (fixer->appliedCount() > 0 &&
                  Session::read(original.source.path()).source.text() != fixer->text().text())
                replaceFile(original, fixer->text().text());
              finish(work, [this, fixer] { printFixed(*fixer); });
            });
  }

  void printFixed(const Fixer &fixer) const {
    std::string where = " in " + printable(fixer.text().path());
    Progress::clear();
    if (std::size_t count = fixer.appliedCount())
      session.err.write("Fixed " + countOf(count, "finding") + where + ".\n");
    if (std::size_t count = fixer.declinedCount())
      session.err.write("Left " + countOf(count, "finding") + where +
                        ": fixing led to a syntax error, or did not come to an end.\n");
  }

  const Options &options;
  Session session;
  Executor executor;
  ReproducerFolder reproducers;
  std::vector<std::string> paths;
  Report report;
  std::size_t running = 0;
  std::set<std::string> complaints;
  std::optional<std::string> toolFault;
};

} // namespace

ExitStatus runCheck(const Options &options) { return Checker(options).run(); }

} // namespace tlsp::cli
