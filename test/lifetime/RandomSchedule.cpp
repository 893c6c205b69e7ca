#include "test/lifetime/RandomSchedule.h"

#include "test/lifetime/Shorthand.h"

#include <algorithm>
#include <random>

namespace tlsp::test {
namespace {

const std::string kPayload = R"(
func.func @layer(%x: tensor<32x32xf32>, %w: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<32x32xf32>
  %acc = linalg.fill ins(%zero : f32) outs(%e : tensor<32x32xf32>) -> tensor<32x32xf32>
  %y = linalg.matmul ins(%x, %w : tensor<32x32xf32>, tensor<32x32xf32>)
                     outs(%acc : tensor<32x32xf32>) -> tensor<32x32xf32>
  return %y : tensor<32x32xf32>
}
func.func @repeat(%x: tensor<32x32xf32>, %n: index) -> tensor<32x32xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<32x32xf32> {
    %s = linalg.add ins(%a, %x : tensor<32x32xf32>, tensor<32x32xf32>)
                    outs(%a : tensor<32x32xf32>) -> tensor<32x32xf32>
    scf.yield %s : tensor<32x32xf32>
  }
  return %r : tensor<32x32xf32>
}
)";

const std::string kHelpers =
    sequence("@same", "readonly", "", "%h") +
    sequence("@tile", "consumed", tile("%t", "%l", "%h"), "%t") +
    sequence("@tile_twice", "consumed",
             step("%t", "include @tile failures(propagate) (%h)") + tile("%u", "%l", "%t"), "%l") +
    sequence("@is_matmul", "readonly",
             "transform.match.operation_name %h [\"linalg.matmul\"] : !op\n", "%h") +
    sequence("@tile_fills", "readonly", match("%f", "linalg.fill", "%h") + tile("%t", "%l", "%f")) +
    sequence("@clean_around", "readonly", parent("%f", "%h", "func.func") + cse("%g", "%f"));

enum class Kind : std::uint8_t { Root, Function, Loop, Linalg, Value, Other };

class Maker {
public:
  explicit Maker(std::uint32_t seed) : random(seed) {}

  /// Empty if there is no handle of the kind that the chosen step needs.
  std::string statement(int depth) {
    const std::uint32_t move = below(depth < 2 ? 30 : 26);
    std::string text;
    if (move < 11)
      text = navigate(move);
    else if (move < 23)
      text = transform(move - 11);
    else if (move < 26)
      text = rewrite();
    else
      text = region(move - 26, depth);
    if (std::exchange(lacksHandle, false)) {
      fresh.clear();
      return "";
    }
    handles.insert(handles.end(), fresh.begin(), fresh.end());
    fresh.clear();
    std::ranges::replace(text, '\n', ' ');
    return text;
  }

private:
  struct Named {
    std::string name;
    Kind kind = Kind::Root;
  };

  /// The standard's distributions differ between libraries; this gives the same scripts on all.
  std::uint32_t below(std::size_t bound) { return random() % bound; }

  Named pick(std::initializer_list<Kind> kinds) {
    std::vector<Named> fitting;
    for (const Named &handle : handles)
      if (std::ranges::find(kinds, handle.kind) != kinds.end())
        fitting.push_back(handle);
    lacksHandle = lacksHandle || fitting.empty();
    return fitting.empty() ? Named() : fitting[below(fitting.size())];
  }

  /// Picks a handle to consume, which is as a rule not used again.
  std::string take(Kind kind) {
    const std::string name = pick({kind}).name;
    if (below(10) != 0)
      std::erase_if(handles, [&](const Named &handle) { return handle.name == name; });
    return name;
  }

  /// Names end in a dot, so that none is the start of another.
  std::string define(Kind kind) {
    return fresh.emplace_back(Named{"%h" + std::to_string(count++) + ".", kind}).name;
  }

  std::string navigate(std::uint32_t move) {
    static const std::vector<Named> kOps = {
        {"linalg.matmul", Kind::Linalg}, {"linalg.fill", Kind::Linalg},
        {"linalg.add", Kind::Linalg},    {"linalg.generic", Kind::Linalg},
        {"scf.for", Kind::Loop},         {"func.func", Kind::Function}};
    if (move < 3) {
      const Named scope = pick({Kind::Root, Kind::Function, Kind::Loop});
      const Named &op = kOps[below(kOps.size())];
      return match(define(op.kind), op.name, scope.name);
    }
    if (move == 3) {
      const std::string scope = pick({Kind::Root, Kind::Function}).name;
      const char *how =
          below(2) ? "structured.match interface{LinalgOp}" : "collect_matching @is_matmul";
      return step(define(Kind::Linalg), how + (" in " + scope));
    }
    if (move == 4) {
      const Named from = pick({Kind::Function, Kind::Loop, Kind::Linalg});
      const std::string to = define(from.kind);
      return below(2) ? copy(to, from.name)
                      : step(to, "include @same failures(propagate) (" + from.name + ")");
    }
    if (move == 5) {
      const Named from = pick({Kind::Function, Kind::Linalg});
      const std::string first = define(from.kind);
      if (below(2))
        return step(first, "split_handle " + from.name + " {pass_through_empty_handle = false}");
      return first + ", " + define(from.kind) + " = transform.split_handle " + from.name +
             " {overflow_result = 1} : (!op) -> (!op, !op)";
    }
    if (move == 10 && below(2)) {
      const std::string value = pick({Kind::Value}).name;
      return define(Kind::Linalg) + " = transform.get_defining_op " + value + " : (!value) -> !op";
    }
    const std::string op = pick({Kind::Linalg}).name;
    if (move == 6) {
      const std::string other = pick({Kind::Linalg}).name;
      return define(Kind::Linalg) + " = transform.merge_handles deduplicate " + op + ", " + other +
             " : !op";
    }
    if (move == 7)
      return step(define(Kind::Linalg), "select \"" + kOps[below(4)].name + "\" in " + op);
    if (move == 8)
      return parent(define(Kind::Function), op, "func.func");
    if (move == 9)
      return parent(define(Kind::Loop), op, "scf.for");
    return define(Kind::Value) + " = transform.get_result " + op + "[0] : (!op) -> !value";
  }

  std::string transform(std::uint32_t move) {
    if (move < 4)
      return use(pick({Kind::Function, Kind::Loop, Kind::Linalg, Kind::Other}).name);
    if (move < 6) {
      const std::string target = take(Kind::Linalg);
      const std::string tiled = define(Kind::Linalg);
      return tile(tiled, define(Kind::Loop), target);
    }
    if (move == 6) {
      const std::string target = take(Kind::Linalg);
      if (below(2))
        return generalize(define(Kind::Linalg), target);
      return step(define(Kind::Loop), "include @tile_twice failures(propagate) (" + target + ")");
    }
    if (move == 7)
      return unroll(take(Kind::Loop));
    if (move == 8) {
      const std::string function = take(Kind::Function);
      if (below(2))
        return cse(define(Kind::Function), function);
      const std::string root = define(Kind::Function);
      return root + ", " + define(Kind::Linalg) + " = transform.foreach_match in " + function +
             " @is_matmul -> @tile : (!op) -> (!op, !op)";
    }
    if (move == 9)
      return below(2) ? include("@tile_fills", pick({Kind::Root, Kind::Function}).name)
                      : include("@clean_around", pick({Kind::Linalg}).name);
    const std::string loop = pick({Kind::Loop}).name;
    const std::string target = take(Kind::Linalg);
    const std::string made = define(Kind::Linalg);
    if (move == 10)
      return made + ", " + define(Kind::Loop) + " = transform.structured.fuse_into_containing_op " +
             target + " into " + loop + " : (!op, !op) -> (!op, !op)";
    return made + ", %unused" + std::to_string(count) +
           " = transform.structured.tile_using_forall " + target +
           " tile_sizes [16] : (!op) -> (!op, !op)";
  }

  /// One of the less common transformations.
  std::string rewrite() {
    struct Rewrite {
      /// With `$` for the target.
      std::string text;
      Kind target;
      std::vector<Kind> results;
    };
    constexpr Kind kOp = Kind::Linalg;
    constexpr Kind kLoop = Kind::Loop;
    static const std::vector<Rewrite> kRewrites = {
        {"structured.tile_using_for $ tile_sizes [12, 12]", kOp, {kOp, kLoop, kLoop}},
        {"structured.fuse $ tile_sizes [8]", kOp, {kOp, kLoop}},
        {"structured.tile_reduction_using_for $ by tile_sizes = [0, 0, 4]",
         kOp,
         {kOp, kOp, kOp, kLoop}},
        {"structured.split_reduction $ {split_factor = 4}", kOp, {Kind::Other, kOp, kOp, kOp}},
        {"structured.pad $ {padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32]}",
         kOp,
         {kOp, Kind::Other, Kind::Other}},
        {"structured.specialize $", kOp, {kOp}},
        {"loop.outline $ {func_name = \"outlined\"}", kLoop, {Kind::Function, Kind::Other}},
        {"structured.hoist_redundant_vector_transfers $", Kind::Function, {Kind::Function}},
    };
    const Rewrite &chosen = kRewrites[below(kRewrites.size())];
    std::string text = chosen.text;
    text.replace(text.find('$'), 1, take(chosen.target));
    std::string names;
    std::string types;
    for (const Kind kind : chosen.results) {
      names += (names.empty() ? "" : ", ") + define(kind);
      types += types.empty() ? "!op" : ", !op";
    }
    if (chosen.results.size() > 1)
      types = "(" + types + ")";
    return names + " = transform." + text + " : (!op) -> " + types;
  }

  std::string region(std::uint32_t move, int depth) {
    const bool isolated = move == 3;
    const Named target =
        isolated ? pick({Kind::Function}) : pick({Kind::Function, Kind::Loop, Kind::Linalg});
    if (lacksHandle)
      return "";
    const std::vector<Named> outer = handles;
    if (isolated)
      handles.clear();
    handles.push_back({"%arg" + std::to_string(count++) + ".", target.kind});
    std::string body = " { ^bb0(" + handles.back().name + ": !op): ";
    for (std::uint32_t left = 2 + below(5); left > 0; --left)
      body += statement(isolated ? 2 : depth + 1) + " ";
    const Named yielded = pick({Kind::Function, Kind::Loop, Kind::Linalg});
    handles = outer;

    const std::string operand = target.name + " : !op -> !op";
    body += "transform.yield " + yielded.name + " : !op }";
    const std::string result = define(yielded.kind) + " = transform.";
    if (isolated)
      return result + "alternatives " + operand + body;
    if (move == 2)
      return result + "sequence " + operand +
             (below(2) ? " failures(propagate)" : " failures(suppress)") + body;
    return result + "foreach " + operand + body;
  }

  std::mt19937 random;
  std::vector<Named> handles = {{"%root", Kind::Root}};
  std::vector<Named> fresh;
  bool lacksHandle = false;
  int count = 0;
};

/// The names before the statement's first `=`, if it starts with one.
std::vector<std::string> resultsOf(const std::string &statement) {
  std::vector<std::string> names;
  if (statement.starts_with('%'))
    for (std::size_t at = 0; at < statement.find('='); at = statement.find('%', at + 1))
      names.push_back(statement.substr(at, statement.find_first_of(", ", at) - at));
  return names;
}

} // namespace

RandomSchedule::RandomSchedule(std::uint32_t seed) {
  constexpr std::size_t kLength = 24;
  Maker maker(seed);
  while (statements.size() < kLength)
    if (std::string statement = maker.statement(0); !statement.empty())
      statements.push_back(std::move(statement));
}

std::string RandomSchedule::text() const {
  std::string body;
  for (const std::string &statement : statements)
    body += statement + "\n";
  return script(body, kPayload, kHelpers);
}

bool RandomSchedule::dropLine(unsigned line) {
  const std::size_t firstLine = std::ranges::count(kHelpers, '\n') + 3;
  if (line < firstLine || line >= firstLine + statements.size())
    return false;
  std::vector<std::string> kept;
  std::vector<std::string> gone;
  for (std::size_t i = 0; i < statements.size(); ++i) {
    const auto isUsed = [&](const std::string &name) {
      return statements[i].find(name) != std::string::npos;
    };
    if (firstLine + i == line || std::ranges::any_of(gone, isUsed))
      std::ranges::copy(resultsOf(statements[i]), std::back_inserter(gone));
    else
      kept.push_back(statements[i]);
  }
  statements = std::move(kept);
  return true;
}

} // namespace tlsp::test
