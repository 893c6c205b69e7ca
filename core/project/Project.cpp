#include "core/project/Project.h"

#include "core/findings/RuleIds.h"
#include "core/project/Driver.h"
#include "core/project/Files.h"
#include "core/project/Knobs.h"
#include "core/project/PayloadSearch.h"
#include "core/project/Placeholders.h"
#include "core/project/ProjectFile.h"
#include "core/project/RunLines.h"
#include "core/project/SequenceNames.h"
#include "core/project/SettingsComments.h"
#include "core/project/Splitting.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace tlsp {
namespace {

namespace fs = std::filesystem;

/// Neighbours are looked for on every edit, so the search is bounded.
constexpr std::size_t kMaxNeighbourCandidates = 256;
constexpr std::uintmax_t kMaxNeighbourBytes = 1U << 20U;

SettingsLayer layerOf(const Overrides &overrides) {
  SettingsLayer layer;
  if (!overrides.payload.empty())
    layer.payload = NamedPath{absolutePath(overrides.payload)};
  if (!overrides.libraries.empty()) {
    std::vector<NamedPath> &libraries = layer.libraries.emplace();
    for (const std::string &path : overrides.libraries)
      libraries.push_back({absolutePath(path)});
  }
  if (const std::string &name = overrides.entryPoint; !name.empty())
    layer.entryPoint = name.substr(name.starts_with('@') ? 1 : 0);
  if (!overrides.bindings.empty())
    layer.bindings = overrides.bindings;
  layer.defines = overrides.defines;
  if (overrides.alwaysRun)
    layer.run = true;
  layer.timeoutSeconds = overrides.timeoutSeconds;
  layer.memoryMegabytes = overrides.memoryMegabytes;
  layer.execution = overrides.execution;
  layer.severities = overrides.severities;
  return layer;
}

class ProjectOpener {
public:
  ProjectOpener(std::shared_ptr<const Outline> mainOutline, const Overlay &overlay)
      : outline(*mainOutline), mainPath(outline.file.path()), overlay(overlay) {
    project.outline = std::move(mainOutline);
    add(outline.file);
  }

  Project open(const Overrides &overrides) && {
    DriverArguments driverArguments =
        readDriverArguments(overrides.driver.empty() ? "" : overrides.driverArguments);
    SettingsLayer layer =
        mergeLayers(overrides, driverArguments.kind != DriverArguments::Kind::Additions);
    copyValues(layer);
    report(checkSplitMarkers(outline));

    if (layer.payload)
      addPayload(*layer.payload);
    for (const NamedPath &library : layer.libraries.value_or(std::vector<NamedPath>{}))
      addLibrary(library);
    if ((settings().selectsFirstOptions = overrides.selectsFirstOptions))
      for (const Knob &knob : findKnobs(outline))
        if (knob.selected.empty())
          report({knob.describeMissingSelection()});
    if (!overrides.driver.empty())
      addDriver(overrides.driver, driverArguments);
    checkTopLevelOps();
    settings().tablegenFiles = existing(layer.tablegenFiles, /*folders=*/false);
    settings().tablegenIncludes = existing(layer.tablegenIncludes, /*folders=*/true);
    if (!mainPath.empty())
      addNeighbours();
    placeProjectFileFindings();
    return std::move(project);
  }

private:
  Settings &settings() { return project.inputs.settings; }

  FileId add(SourceFile file) {
    loaded.insert(resolvedPath(file.path()));
    project.inputs.files.push_back(std::move(file));
    return static_cast<FileId>(project.inputs.files.size() - 1);
  }

  void depend(const std::string &path) {
    // A change is reported under either name of a file that lies behind a symbolic link.
    for (const std::string &name : {path, resolvedPath(path)})
      if (std::ranges::count(project.dependencies, name) == 0)
        project.dependencies.push_back(name);
  }

  void report(std::vector<Finding> findings) {
    std::ranges::move(findings, std::back_inserter(project.findings));
  }

  std::optional<SourceFile> buffer(const std::string &path) const {
    std::optional<SourceFile> open = overlay ? overlay(path) : std::nullopt;
    return open && open->path() != path ? SourceFile(open->sharedText(), path) : open;
  }

  ReadResult read(const std::string &path) const {
    if (std::optional<SourceFile> open = buffer(path))
      return DecodedFile{*open};
    return readSourceFile(path);
  }

  /// A run without the file would only give false errors.
  std::optional<SourceFile> require(const NamedPath &named, const std::string &role) {
    depend(named.path);
    ReadResult result = read(named.path);
    if (const auto *decoded = std::get_if<DecodedFile>(&result))
      return decoded->source;
    std::string message =
        "cannot read the " + role + " " + named.path + ": " + std::get<ReadError>(result).reason;
    report({badSettings(named.at, message, named.ifMissing)});
    forbidRun(Obstacle::MissingFile, std::move(message));
    project.verifiesDiagnostics = false;
    return std::nullopt;
  }

  void forbidRun(Obstacle obstacle, std::string reason) {
    settings().obstacle = obstacle;
    settings().noRunReason = std::move(reason);
    project.inputs.runLine.isFollowed = false;
  }

  SettingsLayer readNearestProjectFile() {
    for (fs::path folder = folderOf(mainPath);; folder = folder.parent_path()) {
      std::string path = folder / kProjectFileName;
      depend(path);
      std::error_code ignored;
      if (buffer(path) || fs::exists(path, ignored)) {
        projectFile = require({path}, "project file");
        break;
      }
      if (folder == folder.parent_path())
        break;
    }
    if (!projectFile)
      return {};
    ProjectFileSettings found = readProjectFile(*projectFile, absolutePath(mainPath));
    report(std::move(found.findings));
    return std::move(found.layer);
  }

  /// Takes the RUN line of a payload in place of the file's own. `named` is the payload that the
  /// settings name, if any.
  void borrowRunLine(const RunLineReading &reading, const std::optional<NamedPath> &named) {
    if (!named)
      for (const std::string &folder : payloadFolders(mainPath))
        depend(folder);
    std::vector<RunLineSettings> found = findPayloads(
        outline, named ? std::vector{named->path} : filesNaming(mainPath), reading, overlay);
    if (found.empty() || (named && found.front().layer.payload->path != named->path))
      return;
    if (found.size() > 1 && found.front().noRunReason.empty())
      report({offerOtherPayloads(outline, found)});
    runLines = std::move(found.front());
    runLines.facts.isBorrowed = !named;
  }

  /// `hasOwnCommand` says that the user's arguments for the driver take the RUN line's place.
  SettingsLayer mergeLayers(const Overrides &overrides, bool hasOwnCommand) {
    SettingsLayer merged = mainPath.empty() ? SettingsLayer{} : readNearestProjectFile();
    RunLineReading reading{merged.drivers.value_or(std::vector<std::string>{}),
                           programName(overrides.driver)};
    runLines = readRunLines(outline, reading);
    SettingsComments comments = readSettingsComments(outline);
    report(std::move(comments.findings));
    project.links = std::move(runLines.links);
    std::ranges::move(comments.links, std::back_inserter(project.links));

    SettingsLayer stated = comments.layer;
    stated.overrideWith(layerOf(overrides));
    // Whoever names a payload wants a run, whatever the RUN line does.
    bool namesPayload = merged.payload || stated.payload;
    if (!runLines.interprets && !mainPath.empty() && lacksPayload(outline))
      borrowRunLine(reading, stated.payload ? stated.payload : merged.payload);
    if (hasOwnCommand) {
      runLines.noRunReason.clear();
      runLines.layer.passesBefore.reset();
      runLines.verifiesDiagnostics = runLines.facts.isFollowed = false;
    }
    if (!runLines.noRunReason.empty() && !stated.run.value_or(merged.run.value_or(false)) &&
        !namesPayload)
      runLines.layer.payload.reset();
    project.otherDriver = runLines.otherDriver;
    project.verifiesDiagnostics = runLines.verifiesDiagnostics && !stated.shapesRun();
    project.onlyExpected = runLines.onlyExpected && !stated.shapesRun();
    project.runDemand = comments.runDemand;
    project.inputs.runLine = runLines.facts;
    project.inputs.runLine.isFollowed &= !stated.shapesRun();
    project.inputs.runLine.replacesScript &= !stated.libraries;
    if (runLines.layer.payload &&
        (!stated.payload || stated.payload->path == runLines.layer.payload->path))
      payloadMarker = runLines.splitMarker;
    merged.overrideWith(runLines.layer);
    merged.overrideWith(stated);

    std::optional<Range> placeholder =
        findUnfilledPlaceholder(outline, {0, outline.file.size()}, merged.defines);
    settings().isTemplate = merged.isTemplate.value_or(placeholder.has_value()) &&
                            (placeholder || merged.defines.empty());
    if (merged.run == false)
      forbidRun(Obstacle::TurnedOff, "the settings turn running off");
    else if (merged.run == true)
      return merged;
    else if (settings().isTemplate)
      forbidRun(
          Obstacle::Template,
          "the file is a template" +
              (placeholder ? ": it holds " + std::string(outline.file.slice(*placeholder)) : ""));
    else if (!runLines.noRunReason.empty() && !namesPayload)
      forbidRun(Obstacle::RunLine, runLines.noRunReason);
    return merged;
  }

  void copyValues(const SettingsLayer &layer) {
    Settings &to = settings();
    to.entryPoint = layer.entryPoint.value_or(to.entryPoint);
    to.rootTag = layer.rootTag.value_or(to.rootTag);
    to.bindings = layer.bindings.value_or(to.bindings);
    to.passesBefore = layer.passesBefore.value_or(to.passesBefore);
    to.allowUnregisteredDialects =
        layer.allowUnregisteredDialects.value_or(to.allowUnregisteredDialects);
    to.defines = layer.defines;
    to.consumedOperands = layer.consumedOperands;
    to.severities = layer.severities;
    to.workgroupKilobytes = layer.workgroupKilobytes.value_or(to.workgroupKilobytes);
    to.execution = layer.execution;
    to.limits.timeoutSeconds = layer.timeoutSeconds.value_or(to.limits.timeoutSeconds);
    to.limits.memoryMegabytes = layer.memoryMegabytes.value_or(to.limits.memoryMegabytes);
  }

  void addDriver(const std::string &driver, const DriverArguments &arguments) {
    DriverPlan plan = planDriver(driver, arguments, runLines, project.inputs);
    project.inputs.driver = std::move(plan.command);
    project.inputs.runLine = plan.facts;
    project.verifiesDiagnostics &= plan.dropped.empty();
    for (const std::string &pass : plan.dropped)
      report({badSettings({kMainFile, outline.file.lineRange(0)},
                          "the driver runs without " + pass +
                              ", since no document may have it load code or write files",
                          Severity::Info)});
    if (!plan.problem.empty() && settings().obstacle == Obstacle::None)
      forbidRun(Obstacle::Preparation, std::move(plan.problem));
  }

  /// Unlike `mlir-opt`, `mlir-transform-opt` puts no module around its input.
  void checkTopLevelOps() {
    const RunLineFacts &line = project.inputs.runLine;
    if (!line.isFollowed || !line.copiesScript || project.inputs.payload)
      return;
    std::size_t count = 0;
    for (StatementId id : outline.sections.front().statements)
      if (const Statement &op = outline.statements[id];
          op.kind == Statement::Kind::Op && ++count == 2)
        report(
            {{rule::kSyntaxError,
              Severity::Error,
              {kMainFile, outline.nameRange(op)},
              "mlir-transform-opt on the RUN line takes one top-level op; put all in one module"}});
  }

  bool isLoaded(const std::string &path) const { return loaded.contains(resolvedPath(path)); }

  void addPayload(const NamedPath &payload) {
    // `%s` in a file without a path resolves to nothing.
    if (payload.path.empty() || isLoaded(payload.path))
      return;
    if (std::optional<SourceFile> file = require(payload, "payload")) {
      project.inputs.payload = add(*file);
      project.inputs.payloadSections = splitPayload(*file, payloadMarker);
    }
  }

  void addLibrary(const NamedPath &library) {
    std::error_code ignored;
    std::vector<std::string> paths{library.path};
    if (fs::is_directory(library.path, ignored)) {
      depend(library.path);
      paths = mlirFilesIn(library.path);
    }
    for (const std::string &path : paths) {
      if (path.empty() || isLoaded(path))
        continue;
      if (auto file = require({path, library.at, library.ifMissing}, "library"))
        project.inputs.libraries.push_back(add(*file));
    }
  }

  std::vector<std::string> existing(const std::optional<std::vector<NamedPath>> &paths,
                                    bool folders) {
    std::vector<std::string> found;
    for (const NamedPath &named : paths.value_or(std::vector<NamedPath>{})) {
      if (!folders)
        depend(named.path);
      std::error_code ignored;
      if (folders ? fs::is_directory(named.path, ignored)
                  : fs::is_regular_file(named.path, ignored))
        found.push_back(named.path);
      else
        report({badSettings(named.at, std::string("there is no ") +
                                          (folders ? "include folder " : "TableGen file ") +
                                          named.path)});
    }
    return found;
  }

  /// Drops the names that `file` defines, and returns whether there were any.
  static bool dropDefined(std::set<std::string> &missing, const SourceFile &file) {
    auto isMentioned = [&](const std::string &name) { return file.contains(name); };
    if (std::ranges::none_of(missing, isMentioned))
      return false;
    std::set<std::string> defined = sequenceNamesOf(Outline(file)).defined;
    return std::erase_if(missing, [&](const auto &name) { return defined.contains(name); }) > 0;
  }

  void addNeighbours() {
    SequenceNames own = sequenceNamesOf(outline);
    std::set<std::string> &missing = own.used;
    std::erase_if(missing, [&](const auto &name) { return own.defined.contains(name); });
    for (FileId library : project.inputs.libraries)
      dropDefined(missing, project.inputs.files[library]);
    if (missing.empty())
      return;

    depend(folderOf(mainPath));
    std::vector<std::string> candidates = mlirFilesIn(folderOf(mainPath));
    candidates.resize(std::min(candidates.size(), kMaxNeighbourCandidates));
    for (const std::string &path : candidates) {
      std::error_code ignored;
      if (missing.empty() || fs::file_size(path, ignored) > kMaxNeighbourBytes || isLoaded(path))
        continue;
      ReadResult result = read(path);
      const auto *decoded = std::get_if<DecodedFile>(&result);
      if (decoded && dropDefined(missing, decoded->source))
        project.inputs.neighbours.push_back(add(decoded->source));
    }
  }

  void placeProjectFileFindings() {
    std::optional<FileId> id;
    for (Finding &finding : project.findings) {
      if (finding.span.file != kProjectFileId || !projectFile)
        continue;
      if (!id)
        id = add(*projectFile);
      finding.span.file = *id;
    }
  }

  const Outline &outline;
  const std::string &mainPath;
  const Overlay &overlay;
  std::optional<SourceFile> projectFile;
  RunLineSettings runLines;
  /// Set if the RUN line names the payload.
  std::optional<std::string> payloadMarker;

  std::set<std::string> loaded;
  Project project;
};

} // namespace

bool Project::dependsOn(const std::string &path) const {
  auto isListed = [&](const std::string &name) {
    return std::ranges::count(dependencies, name) > 0 ||
           (name.ends_with(".mlir") && std::ranges::count(dependencies, folderOf(name)) > 0);
  };
  return isListed(path) || isListed(resolvedPath(path));
}

Project openProject(std::shared_ptr<const Outline> outline, const Overrides &overrides,
                    const Overlay &overlay) {
  return ProjectOpener(std::move(outline), overlay).open(overrides);
}

} // namespace tlsp
