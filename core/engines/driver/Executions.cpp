#include "core/engines/driver/Executions.h"

#include "core/ir/MlirWording.h"
#include "core/ir/ScriptOps.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

class Executions::Reader {
public:
  Reader(Executions &run, const SourceIndex &source, const Instrumentation &probes,
         const Invocation &invocation)
      : run(run), running(run.unfinished), source(source), probes(probes),
        output(invocation.output) {
    for (const MlirDiagnostic &diagnostic : invocation.diagnostics) {
      llvm::StringRef text = diagnostic.message;
      if (std::size_t site = 0; text.consume_front(probes.mark) && !text.consumeInteger(10, site))
        remarks[site].push_back(text);
    }
  }

  void read() {
    const std::string start = wording::kPrintHeader.str() + probes.mark;
    llvm::StringRef all = output.out;
    for (std::size_t at = all.find(start); at != llvm::StringRef::npos;) {
      std::size_t next = all.find(start, at + 1);
      auto [header, body] = all.slice(at + start.size(), next).split('\n');
      advanceClock(at);
      at = next;
      std::size_t index = 0;
      if (header.consumeInteger(10, index) || index >= probes.sites.size())
        continue;
      const ProbeSite &site = probes.sites[index];
      bool printsPayload = site.kind == Kind::Before || site.kind == Kind::After;
      // A marker with no handle to print has printed the root, on one line.
      if (header.contains(wording::kTopLevel) && !printsPayload)
        body = body.split('\n').second;
      if (site.kind == Kind::BlockStart)
        startBlock(site);
      else if (BlockExecution *block = returnTo(site.block))
        take(index, *block, body);
    }
    if (output.end != DriverOutput::End::Exited)
      advanceClock(all.size());
  }

private:
  using Kind = ProbeSite::Kind;

  /// The time since the last marker goes to the step that it started, and to those around that.
  void advanceClock(std::size_t offset) {
    auto arrival = std::ranges::upper_bound(output.arrivals, offset, {},
                                            &std::pair<std::uint64_t, std::uint64_t>::first);
    std::uint64_t now = arrival == output.arrivals.end() ? clock : arrival->second;
    if (std::exchange(inStep, false))
      for (StepExecution *step : running)
        step->microseconds += now - clock;
    clock = now;
  }

  bool mayRun(const StepExecution &step, mlir::Operation *owner) {
    auto name = owner->getAttrOfType<mlir::StringAttr>("sym_name");
    auto [callees, isNew] = calleesOf.try_emplace(step.op);
    if (isNew)
      callees->second = symbolsNamedBy(source, step.op);
    return step.op == owner || (name && llvm::is_contained(callees->second, name.getValue()));
  }

  void startBlock(const ProbeSite &site) {
    auto caller = std::find_if(running.rbegin(), running.rend(),
                               [&](StepExecution *step) { return mayRun(*step, site.op); });
    if (caller != running.rend())
      running.erase(caller.base(), running.end());
    else if (running.empty())
      running.push_back(run.entries.emplace_back(&run.steps.emplace_back(StepExecution{site.op})));
    StepExecution *owner = running.back();
    BlockExecution &block = run.blocks.emplace_back(BlockExecution{site.block, owner});
    bool isAction = llvm::isa<transform::ForeachMatchOp>(owner->op) && !owner->blocks.empty() &&
                    owner->blocks.back()->matcher && owner->blocks.back()->finished;
    if (llvm::isa<transform::ForeachMatchOp, transform::CollectMatchingOp>(owner->op) &&
        !isAction && probes.isMatcher(site.op))
      block.matcher = site.op;
    owner->blocks.push_back(&block);
  }

  /// The run is back in this block, so its last step has ended; those inside that one, if they are
  /// still running, have failed. Null if the block is not running.
  BlockExecution *returnTo(mlir::Block *block) {
    for (std::size_t depth = running.size(); depth > 0; --depth) {
      const std::vector<BlockExecution *> &blocks = running[depth - 1]->blocks;
      if (blocks.empty() || blocks.back()->block != block)
        continue;
      returnedAt = depth;
      return blocks.back();
    }
    return nullptr;
  }

  void finishStep(BlockExecution &block) {
    running.resize(returnedAt);
    if (!block.steps.empty())
      block.steps.back()->finished = true;
  }

  void take(std::size_t index, BlockExecution &block, llvm::StringRef body) {
    const ProbeSite &site = probes.sites[index];
    StepExecution *printed =
        block.owner->op == site.op || block.steps.empty() ? block.owner : block.steps.back();
    if (site.kind == Kind::Before) {
      printed->before = body;
      return;
    }
    finishStep(block);
    if (site.kind == Kind::Step) {
      running.push_back(block.steps.emplace_back(
          &run.steps.emplace_back(StepExecution{.op = site.op, .within = &block, .output = body})));
      inStep = true;
    } else if (site.kind == Kind::BlockEnd) {
      block.finished = true;
      if (!block.owner->within && block.owner->op == site.op) {
        block.owner->finished = true;
        running.clear();
      }
    } else if (site.kind == Kind::After) {
      printed->after = body;
    } else if (site.kind == Kind::Items) {
      block.handles[site.handle].text = body;
    } else if (site.kind == Kind::Count) {
      ++block.handles[site.handle].count;
    } else if (std::deque<llvm::StringRef> &said = remarks[index]; !said.empty()) {
      block.handles[site.handle].text = said.front();
      said.pop_front();
    }
  }

  Executions &run;
  std::vector<StepExecution *> &running;
  const SourceIndex &source;
  const Instrumentation &probes;
  const DriverOutput &output;
  /// By site, in the order of its executions.
  std::map<std::size_t, std::deque<llvm::StringRef>> remarks;
  llvm::DenseMap<mlir::Operation *, std::vector<std::string>> calleesOf;
  /// How many steps run around the block that `returnTo` found.
  std::size_t returnedAt = 0;
  std::uint64_t clock = 0;
  bool inStep = false;
};

Executions::Executions(const SourceIndex &source, const Instrumentation &probes,
                       const Invocation &invocation, StepId base) {
  Reader(*this, source, probes, invocation).read();
  // A matcher that was still running has not said no, if the driver died in it.
  bool died = invocation.output.end != DriverOutput::End::Exited;
  for (StepExecution &step : steps)
    if (!step.within ||
        (step.within->owner->id != kNoStep &&
         (!step.within->isRejection() || (died && llvm::is_contained(unfinished, &step)))))
      step.id = ++base;
}

const StepExecution *Executions::find(StepId id) const {
  auto found = std::ranges::find(steps, id, &StepExecution::id);
  return found == steps.end() ? nullptr : &*found;
}

} // namespace tlsp
